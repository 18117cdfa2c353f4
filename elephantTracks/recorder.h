/* One lock puts the events of all threads in one order. It guards the trace, the shadow heap, the
 * types and the points. Its holder may use JNI and JVMTI, but must not run Java code, allocate on
 * the Java heap or walk it: each of those can wait for a thread that is waiting for the lock. */
#ifndef RECORDER_H
#define RECORDER_H

#include "agent.h"
#include "shadow.h"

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
     recorder_grow(&(list).items, &(list).capacity, sizeof(__typeof__((list).items[0])[1])))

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
};

extern jvmtiEnv *jvmti;
extern struct totals totals;

bool recorder_setup(void);
bool recorder_register(JNIEnv *jni, jclass hook);
/* Records the initial heap, and lets the hooks in. */
bool recorder_start(JNIEnv *jni);
/* Ends the trace. False if it is not whole. */
bool recorder_finish(JNIEnv *jni);

/* Takes the lock and returns the calling thread; or returns NULL, and the hook does nothing. */
struct thread *recorder_begin(JNIEnv *jni, enum hook hook);
/* Releases the lock. */
void recorder_unlock(void);
/* The same, but first ends the batch if it is full. */
void recorder_end(JNIEnv *jni);
void recorder_lock(void);
/* Releases the lock until recorder_wake is called. False if the deadline came first. */
bool recorder_wait(int64_t deadline);
void recorder_wake(void);
bool recorder_is_on(void);

/* The pthread may run another Thread from now on. */
void recorder_forget_thread(void);

/* The id for a record's thread column. A thread that causes a record is alive, and is stamped. */
uint64_t recorder_witness(struct thread *thread);

/* Stops recording because memory ran out, if `memory` is NULL. Returns it. */
void *recorder_needs(void *memory);
bool recorder_grow(void *items, size_t *capacity, size_t item_size);

#endif
