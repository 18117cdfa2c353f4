#include "pool.h"

/* A new constant, in its hash chain. */
struct link {
    size_t position; /* in pool->added */
    size_t size;
    uint16_t next;
};

/* The bytes that follow each tag; a text has its characters after those. */
static const uint8_t constant_sizes[256] = {
    [TAG_UTF8] = 2,           [TAG_INTEGER] = 4,
    [TAG_FLOAT] = 4,          [TAG_LONG] = 8,
    [TAG_DOUBLE] = 8,         [TAG_CLASS] = 2,
    [TAG_STRING] = 2,         [TAG_FIELD] = 4,
    [TAG_METHOD] = 4,         [TAG_INTERFACE_METHOD] = 4,
    [TAG_NAME_AND_TYPE] = 4,  [TAG_METHOD_HANDLE] = 3,
    [TAG_METHOD_TYPE] = 2,    [TAG_DYNAMIC] = 4,
    [TAG_INVOKE_DYNAMIC] = 4, [TAG_MODULE] = 2,
    [TAG_PACKAGE] = 2,
};

static const char *index_constants(struct pool *pool, struct reader *in)
{
    for (uint32_t index = 1; index < pool->count; index++) {
        pool->constants[index] = in->at;
        uint8_t tag = read_u1(in);
        struct reader body = read_part(in, tag == TAG_UTF8 ? read_u2(in) : constant_sizes[tag]);
        /* No text may hold a zero byte (JVMS 4.4.7), so each can serve as a C string. */
        if (in->failed || (tag == TAG_UTF8 && memchr(body.at, 0, body.left)))
            return BAD_CLASS;
        if (!constant_sizes[tag])
            return "unknown kind of constant";
        if ((tag == TAG_LONG || tag == TAG_DOUBLE) && ++index == pool->count)
            return BAD_CLASS;
    }
    return NULL;
}

const char *cf_pool_init(struct pool *pool, struct reader *in)
{
    *pool = (struct pool){0};
    uint32_t magic = read_u4(in);
    read_u4(in); /* version */
    pool->count = read_u2(in);
    if (magic != 0xCAFEBABE || pool->count == 0)
        return BAD_CLASS;

    pool->bytes = in->at;
    pool->constants = calloc(pool->count, sizeof *pool->constants);
    const char *error = pool->constants ? index_constants(pool, in) : NO_MEMORY;
    if (error)
        return error;
    pool->size = (size_t)(in->at - pool->bytes);
    pool->texts = malloc(pool->size + 1);
    if (!pool->texts)
        return NO_MEMORY;

    /* In the copy, a NUL in place of each tag ends the text before it. */
    memcpy(pool->texts, pool->bytes, pool->size);
    for (uint32_t index = 1; index < pool->count; index++)
        if (pool->constants[index])
            pool->texts[pool->constants[index] - pool->bytes] = '\0';
    pool->texts[pool->size] = '\0';
    return NULL;
}

void cf_pool_finish(struct pool *pool)
{
    free(pool->constants);
    free(pool->texts);
    free(pool->added.data);
    free(pool->links.data);
}

static uint32_t added_count(const struct pool *pool)
{
    return (uint32_t)(pool->links.size / sizeof(struct link));
}

void cf_pool_write(const struct pool *pool, struct buffer *out)
{
    put_u2(out, pool->count + added_count(pool));
    put_bytes(out, pool->bytes, pool->size);
    put_bytes(out, pool->added.data, pool->added.size);
}

uint8_t cf_pool_tag(const struct pool *pool, uint32_t index)
{
    return index < pool->count && pool->constants[index] ? *pool->constants[index] : 0;
}

const char *cf_pool_text(const struct pool *pool, uint32_t index)
{
    if (cf_pool_tag(pool, index) != TAG_UTF8)
        return NULL;
    return pool->texts + (pool->constants[index] - pool->bytes) + 3;
}

const char *cf_pool_class(const struct pool *pool, uint32_t index)
{
    if (cf_pool_tag(pool, index) != TAG_CLASS)
        return NULL;
    return cf_pool_text(pool, load_u2(pool->constants[index] + 1));
}

bool cf_pool_member(const struct pool *pool, uint32_t index, struct classfile_member *member)
{
    uint8_t tag = cf_pool_tag(pool, index);
    bool dynamic = tag == TAG_INVOKE_DYNAMIC;
    if (tag != TAG_FIELD && tag != TAG_METHOD && tag != TAG_INTERFACE_METHOD && !dynamic)
        return false;
    uint16_t pair = load_u2(pool->constants[index] + 3);
    if (cf_pool_tag(pool, pair) != TAG_NAME_AND_TYPE)
        return false;
    member->class_name = dynamic ? NULL : cf_pool_class(pool, load_u2(pool->constants[index] + 1));
    member->name = cf_pool_text(pool, load_u2(pool->constants[pair] + 1));
    member->descriptor = cf_pool_text(pool, load_u2(pool->constants[pair] + 3));
    return (dynamic || member->class_name) && member->name && member->descriptor;
}

static uint16_t *bucket_of(struct pool *pool, const uint8_t *constant, size_t size)
{
    uint32_t hash = 0;
    for (size_t i = 0; i < size; i++)
        hash = hash * 31 + constant[i];
    return &pool->buckets[hash % POOL_BUCKETS];
}

static uint16_t take_back(struct pool *pool, size_t position, const char *error)
{
    pool->added.size = position;
    pool->error = error;
    return 0;
}

/* The constant just put at `position` stays only if it is the first of its value. */
static uint16_t intern(struct pool *pool, size_t position)
{
    if (pool->added.failed)
        return take_back(pool, position, NO_MEMORY);
    const uint8_t *constant = pool->added.data + position;
    size_t size = pool->added.size - position;
    uint16_t *bucket = bucket_of(pool, constant, size);

    for (uint16_t number = *bucket; number;) {
        const struct link *link = (const struct link *)pool->links.data + number - 1;
        if (link->size == size && memcmp(pool->added.data + link->position, constant, size) == 0) {
            pool->added.size = position;
            return (uint16_t)(pool->count + number - 1);
        }
        number = link->next;
    }

    if (pool->count + added_count(pool) == UINT16_MAX)
        return take_back(pool, position, "the constant pool is full");
    struct link *link = put_space(&pool->links, sizeof *link);
    if (!link)
        return take_back(pool, position, NO_MEMORY);
    *link = (struct link){position, size, *bucket};
    *bucket = (uint16_t)added_count(pool);
    return (uint16_t)(pool->count + *bucket - 1);
}

uint16_t cf_pool_add_text(struct pool *pool, const char *text)
{
    size_t position = pool->added.size;
    size_t length = strlen(text);
    if (length > UINT16_MAX)
        return take_back(pool, position, "a probe's text is longer than 65535 bytes");
    put_u1(&pool->added, TAG_UTF8);
    put_u2(&pool->added, length);
    put_bytes(&pool->added, text, length);
    return intern(pool, position);
}

static uint16_t add_u4(struct pool *pool, enum constant_tag tag, uint32_t value)
{
    size_t position = pool->added.size;
    put_u1(&pool->added, tag);
    put_u4(&pool->added, value);
    return intern(pool, position);
}

uint16_t cf_pool_add_integer(struct pool *pool, int32_t value)
{
    return add_u4(pool, TAG_INTEGER, (uint32_t)value);
}

uint16_t cf_pool_add_named(struct pool *pool, enum constant_tag tag, const char *text)
{
    uint16_t name = cf_pool_add_text(pool, text);
    if (pool->error)
        return 0;
    size_t position = pool->added.size;
    put_u1(&pool->added, tag);
    put_u2(&pool->added, name);
    return intern(pool, position);
}

/* After an error an index may be 0, and a constant that held it would spoil the class. */
static uint16_t add_pair(struct pool *pool, enum constant_tag tag, uint32_t first, uint32_t second)
{
    return pool->error ? 0 : add_u4(pool, tag, first << 16 | second);
}

uint16_t cf_pool_add_method(struct pool *pool, const struct classfile_member *method)
{
    uint16_t owner = cf_pool_add_named(pool, TAG_CLASS, method->class_name);
    uint16_t name = cf_pool_add_text(pool, method->name);
    uint16_t descriptor = cf_pool_add_text(pool, method->descriptor);
    return add_pair(pool, TAG_METHOD, owner, add_pair(pool, TAG_NAME_AND_TYPE, name, descriptor));
}
