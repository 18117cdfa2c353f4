/* What all the hooks share. The lock of lock.h guards it. */
#ifndef RECORDER_H
#define RECORDER_H

#include "agent.h"
#include "lock.h"
#include "trace/shadow.h"
#include "trace/trace.h"

#define OBJECT "Ljava/lang/Object;"

/* A list that grows. Start from {0}. */
#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }
/* Is there room for one more item? If not, the trace ends. */
#define LIST_HAS_ROOM(list)                                                                        \
    ((list).count < (list).capacity ||                                                             \
     recorder_grow(&(list).items, &(list).capacity,                                                \
                   sizeof *(list).items)) /* NOLINT(bugprone-sizeof-expression) */

struct frame {
    uint32_t method;
    bool has_called_super;
    const struct type *constructs; /* the method's class, if it is a constructor */
    struct shadow *receiver;       /* held */
    struct shadow *filled;         /* held: what a native method is about to write references in */
};

/* An object from `new` whose constructor has not been called yet. */
struct unborn {
    size_t depth;          /* of the frame that made it */
    struct shadow *object; /* held */
};

/* A platform thread or a virtual one. */
struct thread {
    struct shadow *object; /* held */
    LIST(struct frame) frames;
    LIST(struct unborn) unborn;
    struct shadow *blank; /* the latest from Unsafe.allocateInstance, until it is constructed */
    bool muted;           /* the agent is allocating */
    bool may_have_turn;   /* false saves asking turn.c */
    struct lock_user lock_user;
};

enum hook {
    HOOK_ENTER,
    HOOK_EXIT,
    HOOK_EXCEPTION,
    HOOK_ALLOCATE,
    HOOK_USE,
    HOOK_STORE,
    HOOK_STORED,
    HOOK_OTHER,
    HOOKS
};

struct totals {
    uint64_t calls[HOOKS];
    uint64_t objects, deaths, late_deaths, repairs, overtaken_stores, batches;
    _Atomic uint64_t skipped; /* methods, and whole classes, left without probes; needs no lock */
};

extern jvmtiEnv *jvmti;
extern struct totals totals;
extern struct shadow_heap shadows;
extern bool is_recording, is_cut_short;

/* The id for a record's thread column. A thread that causes a record is alive, and is stamped. */
static inline uint64_t recorder_witness(struct thread *thread)
{
    if (!thread)
        return 0;
    thread->object->stamp = (struct stamp){trace_time, thread->object->id};
    return thread->object->id;
}

/* As System.identityHashCode. Needs no lock. */
jint identity_hash(jobject real);

/* Stops recording for good. */
void recorder_cut_short(void);
/* The same because memory ran out, if `memory` is NULL. Returns it. */
void *recorder_needs(void *memory);
bool recorder_grow(void *items, size_t *capacity, size_t item_size);

#endif
