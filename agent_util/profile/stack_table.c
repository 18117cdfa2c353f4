/* A hash table to which entries are added at the head of a list, so readers need no lock. Only a
 * sweep removes entries, and the users of a table that is swept take its lock. */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "profile/internal.h"

struct entry {
    struct agent_stack stack; /* first, so that the two convert */
    struct entry *in_bucket, *older;
    uint64_t hash;
    size_t size;
    _Atomic long holds;
    jint count;
    jvmtiFrameInfo raw[]; /* then the named frames, then the label */
};

struct agent_stack_table {
    size_t limit;
    int bits;
    struct agent_mutex lock; /* keeps agent_stack_hold and the sweep apart */
    _Atomic size_t count;
    _Atomic int64_t bytes;
    _Atomic(struct entry *) newest, buckets[];
};

enum {
    BEYOND_LIMIT = -1 /* in place of a key's count of frames */
};

static const char beyond[] = "[stacks beyond the table's limit]";

struct agent_stack_table *agent_stack_table_create(size_t limit)
{
    int bits = 4;
    while (bits < 18 && (size_t)2 << bits < limit)
        bits++;
    struct agent_stack_table *table = agent_calloc(1, sizeof *table + (sizeof(void *) << bits));
    if (table) {
        table->limit = limit;
        table->bits = bits;
        table->lock = (struct agent_mutex)AGENT_MUTEX_INIT;
    }
    return table;
}

void agent_stack_table_destroy(struct agent_stack_table *table)
{
    for (struct entry *entry = table ? table->newest : NULL, *older; entry; entry = older) {
        older = entry->older;
        free(entry);
    }
    free(table);
}

int64_t agent_stack_table_bytes(const struct agent_stack_table *table)
{
    return table->bytes;
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    return (hash + (hash >> 29) + word) * UINT64_C(0x9E3779B97F4A7C15);
}

static uint64_t hash_of(const struct agent_stack_key *key)
{
    uint64_t hash = mix(0, key->number);
    for (jint i = 0; i < key->count; i++)
        hash =
            mix(hash, (uintptr_t)key->frames[i].method + ((uint64_t)key->frames[i].location << 32));
    for (const char *at = key->label; at && *at; at++)
        hash = hash * 31 + *at;
    return mix(hash, key->is_cut);
}

static struct entry *search(struct entry *entry, const struct agent_stack_key *key, uint64_t hash)
{
    for (; entry; entry = entry->in_bucket) {
        const struct agent_stack *stack = &entry->stack;
        if (entry->hash == hash && entry->count == key->count && stack->number == key->number &&
            (stack->remark != NULL) == key->is_cut &&
            (key->label && *key->label ? strcmp(stack->label, key->label) == 0 : !*stack->label) &&
            (key->count <= 0 ||
             memcmp(entry->raw, key->frames, key->count * sizeof *entry->raw) == 0))
            break;
    }
    return entry;
}

static size_t bucket_of(const struct agent_stack_table *table, uint64_t hash)
{
    return (size_t)(hash >> (64 - table->bits));
}

struct agent_stack *agent_stack_find(const struct agent_stack_table *table,
                                     const struct agent_stack_key *key)
{
    uint64_t hash = hash_of(key);
    return (struct agent_stack *)search(table->buckets[bucket_of(table, hash)], key, hash);
}

static struct entry *create_entry(jvmtiEnv *jvmti, JNIEnv *jni, const struct agent_stack_key *key,
                                  void *data)
{
    const char *label = key->label ? key->label : "";
    size_t count = key->count == BEYOND_LIMIT ? 0 : key->count;
    size_t room = jni ? count : 0, label_size = strlen(label) + 1;
    size_t size = sizeof(struct entry) + count * sizeof(jvmtiFrameInfo) +
                  room * sizeof(struct agent_frame) + label_size;
    struct entry *entry = agent_calloc(1, size);
    if (!entry)
        return NULL;
    struct agent_frame *named = (struct agent_frame *)(entry->raw + count);
    for (size_t i = 0; i < count; i++)
        entry->raw[i] = key->frames[i];
    entry->count = key->count;
    entry->hash = hash_of(key);
    entry->size = size;
    entry->stack = (struct agent_stack){
        .label = memcpy(named + room, label, label_size),
        .number = key->number,
        .remark = !key->is_cut                 ? NULL
                  : key->count == BEYOND_LIMIT ? beyond
                                               : AGENT_CUT_REMARK,
        .frames = named,
        .depth = agent_name_frames(jvmti, jni, key->frames, room, named),
        .private_data = data,
    };
    return entry;
}

/* Frees the entry if another thread has added the key meanwhile. */
static struct agent_stack *insert(struct agent_stack_table *table, struct entry *entry,
                                  const struct agent_stack_key *key)
{
    if (!entry)
        return NULL;
    _Atomic(struct entry *) *bucket = &table->buckets[bucket_of(table, entry->hash)];
    while (!atomic_compare_exchange_strong(bucket, &entry->in_bucket, entry)) {
        struct entry *rival = search(entry->in_bucket, key, entry->hash);
        if (rival) {
            free(entry);
            return &rival->stack;
        }
    }
    while (!atomic_compare_exchange_strong(&table->newest, &entry->older, entry))
        continue;
    table->count++;
    table->bytes += (int64_t)entry->size;
    return &entry->stack;
}

struct agent_stack *agent_stack_add(struct agent_stack_table *table,
                                    const struct agent_stack_key *key, void *data)
{
    return insert(table, create_entry(NULL, NULL, key, data), key);
}

/* What stands for a key that a full table has no room for. Calls no JVM. */
static struct agent_stack *stack_beyond_limit(struct agent_stack_table *table,
                                              const struct agent_stack_key *key)
{
    struct agent_stack_key rest = {NULL, BEYOND_LIMIT, true, key->label, key->number};
    struct agent_stack *stack = agent_stack_find(table, &rest);
    if (!stack && table->count > table->limit + table->limit / 10) {
        rest = (struct agent_stack_key){NULL, BEYOND_LIMIT, true, AGENT_OTHER_LABELS, 0};
        stack = agent_stack_find(table, &rest);
    }
    return stack ? stack : agent_stack_add(table, &rest, NULL);
}

/* A stack that fails comes here each time it occurs, so the slow look-up of lines is left out. */
static bool passes(jvmtiEnv *jvmti, JNIEnv *jni, const struct agent_stack_key *key,
                   agent_stack_test *test)
{
    struct agent_frame *frames = agent_calloc(key->count + 1, sizeof *frames);
    size_t count = 0;
    for (jint i = 0; frames && i < key->count; i++) {
        const struct agent_method *method = agent_method_of(jvmti, jni, key->frames[i].method);
        if (!method->is_hook)
            frames[count++] = (struct agent_frame){method, (int32_t)key->frames[i].location, 0};
    }
    bool has_passed = frames && test(frames, count);
    free(frames);
    return has_passed;
}

struct agent_stack *agent_stack_hold(struct agent_stack_table *table, jvmtiEnv *jvmti, JNIEnv *jni,
                                     const struct agent_stack_key *key, agent_stack_test *test)
{
    uint64_t hash = hash_of(key);
    agent_lock(&table->lock);
    struct agent_stack *stack = agent_stack_share(
        (struct agent_stack *)search(table->buckets[bucket_of(table, hash)], key, hash));
    agent_unlock(&table->lock);
    if (stack || (test && !passes(jvmti, jni, key, test)))
        return stack;

    bool is_full = table->count >= table->limit;
    struct entry *entry = is_full ? NULL : create_entry(jvmti, jni, key, NULL);
    agent_lock(&table->lock);
    stack = agent_stack_share(is_full ? stack_beyond_limit(table, key) : insert(table, entry, key));
    agent_unlock(&table->lock);
    return stack;
}

struct agent_stack *agent_stack_share(struct agent_stack *stack)
{
    if (stack)
        ((struct entry *)stack)->holds++;
    return stack;
}

void agent_stack_release(struct agent_stack *stack)
{
    if (stack)
        ((struct entry *)stack)->holds--;
}

/* The holds are read first: a thread adds to the sums before it releases the stack. */
static bool is_in_use(const struct entry *entry)
{
    bool is_used = entry->holds > 0;
    for (int i = 0; i < AGENT_STACK_VALUES; i++)
        is_used |= entry->stack.values[i] != 0;
    return is_used;
}

void agent_stack_table_sweep(struct agent_stack_table *table)
{
    struct entry *kept = NULL, **end_of_kept = &kept;
    agent_lock(&table->lock);
    for (struct entry *entry = table->newest; entry; entry = entry->older)
        table->buckets[bucket_of(table, entry->hash)] = NULL;
    for (struct entry *entry = table->newest, *older; entry; entry = older) {
        older = entry->older;
        if (is_in_use(entry)) {
            entry->in_bucket =
                atomic_exchange(&table->buckets[bucket_of(table, entry->hash)], entry);
            *end_of_kept = entry;
            end_of_kept = &entry->older;
        } else {
            table->count--;
            table->bytes -= (int64_t)entry->size;
            free(entry);
        }
    }
    *end_of_kept = NULL;
    table->newest = kept;
    agent_unlock(&table->lock);
}

void agent_stack_count(struct agent_stack *stack, int value, int64_t amount)
{
    if (stack)
        stack->values[value] += amount;
}

int64_t agent_stack_take(struct agent_stack *stack, int value)
{
    return agent_is_delta() ? atomic_exchange(&stack->values[value], 0) : stack->values[value];
}

struct agent_stack *agent_stack_next(const struct agent_stack_table *table,
                                     const struct agent_stack *stack)
{
    return (struct agent_stack *)(stack ? ((const struct entry *)stack)->older : table->newest);
}

bool agent_stack_is_beyond_limit(const struct agent_stack *stack)
{
    return stack->remark == beyond;
}
