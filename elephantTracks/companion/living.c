#include "living.h"

#include <stdlib.h>

#include "etrace.h"

static void link_in(struct living_table *table, struct living *object)
{
    struct living **bucket = &table->buckets[object->id & (table->bucket_count - 1)];
    object->next = *bucket;
    *bucket = object;
}

static void grow(struct living_table *table)
{
    struct living_table old = *table;
    table->bucket_count = old.bucket_count ? 2 * old.bucket_count : 1024;
    table->buckets = needed(calloc(table->bucket_count, sizeof(void *)));
    for (size_t i = 0; i < old.bucket_count; i++) {
        for (struct living *object = old.buckets[i], *next; object; object = next) {
            next = object->next;
            link_in(table, object);
        }
    }
    free(old.buckets);
}

void living_add(struct living_table *table, struct living *object)
{
    if (table->count++ == table->bucket_count)
        grow(table);
    link_in(table, object);
}

void living_remove(struct living_table *table, const struct living *object)
{
    struct living **link = &table->buckets[object->id & (table->bucket_count - 1)];
    while (*link != object)
        link = &(*link)->next;
    *link = object->next;
    table->count--;
}
