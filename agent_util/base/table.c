/* uthash, behind plain functions. */
#define HASH_NONFATAL_OOM 1 /* or uthash would exit the host */
#include <uthash.h>

#include "agent_log.h"
#include "agent_table.h"

struct agent_table_entry {
    UT_hash_handle hh;
    long long value[]; /* the value, then the key */
};

static void *value_of(struct agent_table_entry *entry)
{
    return entry ? entry->value : NULL;
}

static struct agent_table_entry *entry_of(const void *value)
{
    return (void *)((char *)value - offsetof(struct agent_table_entry, value));
}

void agent_table_finish(struct agent_table *table)
{
    struct agent_table_entry *entry = table->entries;
    HASH_CLEAR(hh, table->entries);
    while (entry) {
        struct agent_table_entry *next = entry->hh.next;
        free(entry);
        entry = next;
    }
}

void *agent_table_find(const struct agent_table *table, const void *key, size_t key_size)
{
    struct agent_table_entry *entry;
    HASH_FIND(hh, table->entries, key, key_size, entry);
    return value_of(entry);
}

void *agent_table_put(struct agent_table *table, const void *key, size_t key_size,
                      size_t value_size)
{
    void *found = agent_table_find(table, key, key_size);
    if (found)
        return found;

    size_t key_offset = (value_size + 7) / 8 * 8; /* a key may be a struct too */
    struct agent_table_entry *entry = agent_calloc(1, sizeof *entry + key_offset + key_size + 1);
    if (!entry)
        return NULL;
    char *copy = memcpy((char *)entry->value + key_offset, key, key_size);
    HASH_ADD_KEYPTR(hh, table->entries, copy, key_size, entry);
    if (!entry->hh.tbl) {
        agent_out_of_memory();
        free(entry);
        return NULL;
    }
    return entry->value;
}

void agent_table_remove(struct agent_table *table, void *value)
{
    struct agent_table_entry *entry = entry_of(value);
    HASH_DEL(table->entries, entry);
    free(entry);
}

const void *agent_table_key(const void *value)
{
    return entry_of(value)->hh.key;
}

size_t agent_table_count(const struct agent_table *table)
{
    return HASH_COUNT(table->entries);
}

void *agent_table_first(const struct agent_table *table)
{
    return value_of(table->entries);
}

void *agent_table_next(const void *value)
{
    return value_of(entry_of(value)->hh.next);
}

void agent_table_sort(struct agent_table *table, int (*compare)(const void *a, const void *b))
{
#define COMPARE_ENTRIES(a, b) compare(value_of(a), value_of(b))
    HASH_SORT(table->entries, COMPARE_ENTRIES);
}
