/* A hash table to which entries are only ever added, at the head of a list, so readers need no
 * lock. */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "agent_jvm.h"
#include "agent_log.h"
#include "agent_output.h"
#include "agent_report.h"
#include "agent_stack_table.h"

struct entry {
    struct agent_stack stack; /* first, so that the two convert */
    struct entry *in_bucket, *older;
    uint64_t hash;
    jint count;
    jvmtiFrameInfo raw[]; /* then the named frames, then the label */
};

struct agent_stack_table {
    size_t limit;
    int bits;
    _Atomic size_t count;
    _Atomic int64_t bytes;
    _Atomic(struct entry *) newest, buckets[];
};

static const char cut[] = "[deeper frames left out]",
                  beyond[] = "[stacks beyond the table's limit]";

struct agent_stack_table *agent_stack_table_create(size_t limit)
{
    int bits = 4;
    while (bits < 18 && (size_t)2 << bits < limit)
        bits++;
    struct agent_stack_table *table = agent_calloc(1, sizeof *table + (sizeof(void *) << bits));
    if (table) {
        table->limit = limit;
        table->bits = bits;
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
            (!key->count || memcmp(entry->raw, key->frames, key->count * sizeof *entry->raw) == 0))
            break;
    }
    return entry;
}

struct agent_stack *agent_stack_find(const struct agent_stack_table *table,
                                     const struct agent_stack_key *key)
{
    uint64_t hash = hash_of(key);
    return (struct agent_stack *)search(table->buckets[hash >> (64 - table->bits)], key, hash);
}

struct agent_stack *agent_stack_add(struct agent_stack_table *table, jvmtiEnv *jvmti, JNIEnv *jni,
                                    const struct agent_stack_key *key, void *data)
{
    const char *label = key->label ? key->label : "";
    size_t count = key->count, room = jvmti ? count : 0, label_size = strlen(label) + 1;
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
    entry->stack = (struct agent_stack){
        .label = memcpy(named + room, label, label_size),
        .number = key->number,
        .remark = !key->is_cut               ? NULL
                  : key->number == INT64_MIN ? beyond
                                             : cut,
        .frames = named,
        .depth = agent_name_frames(jvmti, jni, key->frames, room, named),
        .data = data,
    };

    _Atomic(struct entry *) *bucket = &table->buckets[entry->hash >> (64 - table->bits)];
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
    table->bytes += (int64_t)size;
    return &entry->stack;
}

struct agent_stack *agent_stack_of(struct agent_stack_table *table, jvmtiEnv *jvmti, JNIEnv *jni,
                                   const struct agent_stack_key *key)
{
    static const struct agent_stack_key all_others = {.is_cut = true, .number = INT64_MIN};
    struct agent_stack *stack = agent_stack_find(table, key);
    if (!stack && table->count >= table->limit)
        stack = agent_stack_find(table, key = &all_others);
    return stack ? stack : agent_stack_add(table, jvmti, jni, key, NULL);
}

struct agent_stack *agent_stack_here(struct agent_stack_table *table, jvmtiEnv *jvmti, JNIEnv *jni,
                                     jint depth, const char *label)
{
    jvmtiFrameInfo frames[AGENT_MAX_DEPTH + 1]; /* one more tells that the stack was cut */
    jint count;
    if (!AGENT_OK((*jvmti)->GetStackTrace(jvmti, NULL, 0, depth + 1, frames, &count)))
        count = 0;
    struct agent_stack_key key = {frames, count > depth ? depth : count, count > depth, label, 0};
    return agent_stack_of(table, jvmti, jni, &key);
}

/* The header is also for C++, which has no _Atomic. */
void agent_stack_count(struct agent_stack *stack, int value, int64_t amount)
{
    if (stack)
        *(_Atomic int64_t *)&stack->private_values[value] += amount;
}

int64_t agent_stack_value(const struct agent_stack *stack, int value)
{
    return stack ? *(const _Atomic int64_t *)&stack->private_values[value] : 0;
}

int64_t agent_stack_take(struct agent_stack *stack, int value)
{
    int64_t sum = agent_stack_value(stack, value);
    if (agent_is_delta())
        agent_stack_count(stack, value, -sum);
    return sum;
}

struct agent_stack *agent_stack_next(const struct agent_stack_table *table,
                                     const struct agent_stack *stack)
{
    return (struct agent_stack *)(stack ? ((const struct entry *)stack)->older : table->newest);
}

void agent_write_stack(struct agent_text *out, const struct agent_stack *stack)
{
    static const struct agent_stack none;
    stack = stack ? stack : &none;
    if (agent_format() == AGENT_JSON) {
        agent_json_frames(out, "stack", stack->frames, stack->depth);
        agent_json_text(out, "remark", stack->remark);
        return;
    }
    agent_text_frames(out, stack->frames, stack->depth);
    if (stack->remark)
        agent_line(out, "      %s", stack->remark);
}

void agent_draw_stack(struct agent_profile *profile, const struct agent_stack *stack,
                      int64_t weight)
{
    agent_draw_stack_values(profile, stack, &weight);
}

void agent_draw_stack_values(struct agent_profile *profile, const struct agent_stack *stack,
                             const int64_t *values)
{
    size_t size = strlen(stack->label);
    bool is_type = size && (stack->label[0] == '[' || stack->label[size - 1] == ';');
    char *type = is_type ? agent_type_name(stack->label) : NULL;
    agent_profile_add_values(profile, stack->remark, stack->frames, stack->depth,
                             type   ? type
                             : size ? stack->label
                                    : NULL,
                             values);
    free(type);
}
