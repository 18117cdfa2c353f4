/* Replaces texts in a constant pool. The rest of a class refers to them only by index. */
#include "pool.h"

static const char *replacement(const struct classfile_rename *renames, const char *text)
{
    for (; text && renames->from; renames++)
        if (strcmp(renames->from, text) == 0)
            return renames->to;
    return NULL;
}

bool classfile_rename(const uint8_t *data, size_t size, const struct classfile_rename *renames,
                      struct classfile_bytes *out)
{
    struct pool pool;
    struct buffer copy = {0};
    const uint8_t *copied = data;
    bool ok = !cf_pool_init(&pool, &(struct reader){.at = data, .left = size});

    for (uint32_t index = 1; ok && index < pool.count; index++) {
        const char *text = replacement(renames, cf_pool_text(&pool, index));
        if (!text)
            continue;
        const uint8_t *old_length = pool.constants[index] + 1;
        size_t length = strlen(text);
        put_bytes(&copy, copied, (size_t)(old_length - copied));
        put_u2(&copy, length);
        put_bytes(&copy, text, length);
        copied = old_length + 2 + load_u2(old_length);
        ok = length <= UINT16_MAX;
    }
    put_bytes(&copy, copied, size - (size_t)(copied - data));
    cf_pool_finish(&pool);

    if (!ok || copy.failed) {
        free(copy.data);
        return false;
    }
    *out = (struct classfile_bytes){copy.data, copy.size};
    return true;
}
