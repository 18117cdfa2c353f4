/* A hash table from bytes to a struct of the caller's. Start from {0}; locking is the caller's.
 * A value stays at its address until it is removed. */
#ifndef AGENT_TABLE_H
#define AGENT_TABLE_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

struct agent_table {
    struct agent_table_entry *entries;
};

/* Removes every value. */
void agent_table_finish(struct agent_table *table);

void *agent_table_find(const struct agent_table *table, const void *key, size_t key_size);
/* Finds a value, or adds one that is all zero. NULL if memory ran out, which is logged. */
void *agent_table_put(struct agent_table *table, const void *key, size_t key_size,
                      size_t value_size);
void agent_table_remove(struct agent_table *table, void *value);

/* The table's copy of a value's key, followed by a zero byte. */
const void *agent_table_key(const void *value);
size_t agent_table_count(const struct agent_table *table);

/* Values come in the order in which they were added, or last sorted. */
void *agent_table_first(const struct agent_table *table);
void *agent_table_next(const void *value);
void agent_table_sort(struct agent_table *table, int (*compare)(const void *a, const void *b));

/* For compare functions: negative if a is the larger, and so comes first. */
#define AGENT_DESCENDING(a, b) (((a) < (b)) - ((a) > (b)))

#ifdef __cplusplus
}
#endif

#endif
