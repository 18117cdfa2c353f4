/* In place of agent_util/base/table.c, so that the course can build jvmtiCheck without uthash. All
 * tables share one array of buckets, which is large enough for the programs of the exercises. */
#include <stdlib.h>

#include "agent_log.h"
#include "agent_os.h"
#include "agent_table.h"

enum {
    BUCKETS = 65521
};

/* A table's entries are in a list. The first one's `previous` is the last, and its `count` is the
 * table's. */
struct agent_table_entry {
    const struct agent_table *table;
    struct agent_table_entry *next, *previous, *next_in_bucket;
    size_t count, key_size;
    char *key;
    long long value[]; /* the value, then the key */
};

static struct agent_mutex lock = AGENT_MUTEX_INIT; /* guards the buckets */
static struct agent_table_entry *buckets[BUCKETS];

static void *value_of(struct agent_table_entry *entry)
{
    return entry ? entry->value : NULL;
}

static struct agent_table_entry *entry_of(const void *value)
{
    return (void *)((char *)value - offsetof(struct agent_table_entry, value));
}

/* The link that points to the key's entry, or the NULL link at the end of its bucket. */
static struct agent_table_entry **link_to(const struct agent_table *table, const void *key,
                                          size_t size)
{
    size_t hash = 0;
    for (size_t i = 0; i < size; i++)
        hash = hash * 257 + ((const unsigned char *)key)[i];
    struct agent_table_entry **link = &buckets[hash % BUCKETS];
    while (*link && ((*link)->table != table || (*link)->key_size != size ||
                     memcmp((*link)->key, key, size) != 0))
        link = &(*link)->next_in_bucket;
    return link;
}

void *agent_table_find(const struct agent_table *table, const void *key, size_t key_size)
{
    agent_lock(&lock);
    struct agent_table_entry *entry = *link_to(table, key, key_size);
    agent_unlock(&lock);
    return value_of(entry);
}

void *agent_table_put(struct agent_table *table, const void *key, size_t key_size,
                      size_t value_size)
{
    void *found = agent_table_find(table, key, key_size);
    size_t key_offset = (value_size + 7) / 8 * 8;
    struct agent_table_entry *entry =
        found ? NULL : agent_calloc(1, sizeof *entry + key_offset + key_size + 1);
    if (!entry)
        return found;
    entry->table = table;
    entry->key = memcpy((char *)entry->value + key_offset, key, key_size);
    entry->key_size = key_size;
    agent_lock(&lock);
    *link_to(table, key, key_size) = entry;
    agent_unlock(&lock);

    if (table->entries) {
        entry->previous = table->entries->previous;
        entry->previous->next = entry;
    } else {
        table->entries = entry;
    }
    table->entries->previous = entry;
    table->entries->count++;
    return entry->value;
}

void agent_table_remove(struct agent_table *table, void *value)
{
    struct agent_table_entry *entry = entry_of(value), *first = table->entries;
    agent_lock(&lock);
    *link_to(table, entry->key, entry->key_size) = entry->next_in_bucket;
    agent_unlock(&lock);

    size_t count = first->count - 1;
    (entry->next ? entry->next : first)->previous = entry->previous;
    if (entry == first)
        table->entries = entry->next;
    else
        entry->previous->next = entry->next;
    if (table->entries)
        table->entries->count = count;
    free(entry);
}

void agent_table_finish(struct agent_table *table)
{
    while (table->entries)
        agent_table_remove(table, table->entries->value);
}

const void *agent_table_key(const void *value)
{
    return entry_of(value)->key;
}

size_t agent_table_count(const struct agent_table *table)
{
    return table->entries ? table->entries->count : 0;
}

void *agent_table_first(const struct agent_table *table)
{
    return value_of(table->entries);
}

void *agent_table_next(const void *value)
{
    return value_of(entry_of(value)->next);
}
