/* A copy of the JVM's own stack of the objects that a walk has yet to visit.
 *
 * A walk tells of an object twice. At a reference to the object it gives the object's size, and at
 * the visit it gives only the object's class. Nothing but a tag connects the two, and a tag costs
 * as much as ten visits. But HotSpot pushes each object that a callback accepts, and visits the
 * last one first. So this stack, pushed and popped in step, knows which object is being visited.
 *
 * HotSpot does not push an object that it has visited already, and does not say so. Such a *stale*
 * entry stays here until a visit matches an entry below it. */
#ifndef PENDING_H
#define PENDING_H

#include "agent.h"

/* Objects that are counted together. The caller numbers the groups. */
struct group {
    struct agent_amount visited;
    int64_t expected; /* more visits than this suggest that the group's entries are stale */
};

/* `count` objects of one class and group. */
struct entry {
    uint32_t type, group, count;
    bool is_joined; /* with the entry below, and the order of the two is not known */
    int64_t bytes;
};

/* The entries of one class. */
struct waiting {
    int64_t count;
    jlong size;    /* of each object, unless is_mixed */
    bool is_mixed; /* a stale entry would then lend a wrong size to another object */
};

struct pending {
    struct entry *entries;
    size_t height, room;
    size_t floor;            /* the entries below this height stay in their places */
    struct waiting *waiting; /* for each class */
    bool is_unsure;          /* some object's size may have been wrong */
};

/* Is it certain that the object's visit will get this size? */
static inline bool pending_fits(const struct pending *pending, uint32_t type, jlong size)
{
    const struct waiting *waiting = &pending->waiting[type];
    return waiting->count == 0 || (waiting->size == size && !waiting->is_mixed);
}

bool pending_push(struct pending *pending, uint32_t type, uint32_t group, jlong size);
/* For the visit of an object that has no tag. False if no entry has the class. */
bool pending_pop(struct pending *pending, const struct group *groups, uint32_t type,
                 uint32_t *group, jlong *size);

/* A tagged object needs no entry. Keep the height at its push, and go back there at its visit. */
size_t pending_height(struct pending *pending);
void pending_go_back(struct pending *pending, size_t height);

#endif
