/* The shadow heap: a copy of the reference graph with one timestamp for each object, from which
 * the Merlin algorithm works out death times. Knows nothing of the JVM; locking is the caller's. */
#ifndef SHADOW_H
#define SHADOW_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The latest moment at which an object is known to have been reachable. */
struct stamp {
    uint64_t time;
    uint64_t thread;
};

struct shadow {
    /* The caller's link to the real object. */
    struct shadow *next;
    void *handle;
    struct type *type;
    int32_t hash;

    uint32_t holds; /* while there are any, it does not die */
    uint64_t id;
    struct stamp stamp;
    uint32_t slot_count;
    bool weak; /* slot 0 does not keep its target alive */
    bool gone; /* set by the caller: the collector has freed the real object */
    bool dies; /* during shadow_collect */
    struct shadow *slots[];
};

/* Start from {0}. */
struct shadow_heap {
    struct shadow **objects;
    size_t count, capacity;
};

struct shadow_listener {
    /* A weak slot loses its target, at the target's stamp. */
    void (*cleared)(const struct shadow *reference, const struct shadow *referent);
    /* The stamp is the time of death. The object is freed when this returns. */
    void (*died)(struct shadow *object, bool late);
};

/* A new object with null slots, or NULL if memory ran out. */
struct shadow *shadow_add(struct shadow_heap *heap, uint64_t id, uint32_t slot_count);
void shadow_finish(struct shadow_heap *heap);

/* Changes a slot, and stamps what the change shows to have been reachable until now. */
void shadow_store(struct shadow *holder, uint32_t slot, struct shadow *target, struct stamp now);

/* Dates and removes the objects that are gone, but for those that something alive still holds or
 * refers to. A death before `earliest` is late, and is moved there. False if memory ran out. */
bool shadow_collect(struct shadow_heap *heap, uint64_t earliest,
                    const struct shadow_listener *listener);

#endif
