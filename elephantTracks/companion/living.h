/* The living objects of a trace, by id. Ids mostly count up, so their low bits are a better hash
 * than agent_table computes, and a faster one. Start from {0}. */
#ifndef LIVING_H
#define LIVING_H

#include <stddef.h>
#include <stdint.h>

/* The first member of the caller's struct. */
struct living {
    uint64_t id;
    struct living *next;
};

struct living_table {
    struct living **buckets;
    size_t bucket_count, count;
};

void living_add(struct living_table *table, struct living *object);
void living_remove(struct living_table *table, const struct living *object);

static inline void *living_find(const struct living_table *table, uint64_t id)
{
    struct living *object = table->count ? table->buckets[id & (table->bucket_count - 1)] : NULL;
    while (object && object->id != id)
        object = object->next;
    return object;
}

#endif
