/* Allocation tracking: how much each site has allocated, and how much of that is still alive.
 *
 * Exact tracking has two sources, and chooses between them:
 * - The JVM's allocation sampler, told to sample every object. It misses nothing, but needs JDK 17
 *   and an agent that started with the JVM, and serves one agent at a time.
 * - Probes in the bytecode otherwise, on request, and for a depth of 1, at which a probe knows its
 *   own site. They are quicker, and miss what the JVM makes without an event.
 * With either, other probes keep the calling context, which spares most objects a stack walk. The
 * agent's Hook.java extends HookBase.java. Where probes are the source, the hook counts an object
 * in a known context by itself, and makes a native call only if the object is to be remembered.
 *
 * It has JVMTI environments of its own, and its callbacks run between agent_enter and agent_leave.
 * Apart from allocations_record, call one function at a time. */
#ifndef ALLOCATIONS_H
#define ALLOCATIONS_H

#include "agent.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    ALLOCATIONS_MAX_DEPTH = 1 << 16,
    /* Frames to take beyond the depth: the frames of a native method, or of the method handles that
     * make a lambda. */
    ALLOCATIONS_EXTRA_FRAMES = 7
};

struct allocation_options {
    int depth;                         /* the most frames in a site's stack; may be 0 */
    int64_t stack_memory;              /* bytes; new stacks beyond it overflow. 0 for 256 MB */
    const struct agent_filter *filter; /* on the allocating method; may be NULL */

    bool always_walk;  /* keep no calling context */
    bool always_probe; /* do without the JVM's sampler */
    bool dormant;      /* at the stop, leave probes that are in every class for the next start */

    /* If set, sites differ by thread. Called on the allocating thread, for every object. */
    int32_t (*thread_number)(JNIEnv *jni);

    /* If set, there is no exact tracking: the agent picks objects and gives them to
     * allocations_record. This says how many objects of its size each one stands for. */
    double (*weight)(jlong size);

    /* Count what is allocated, and remember no object. Then no collection is forced, the heap is
     * never walked, and the sites' `live` and `growth` stay 0. Exact tracking uses probes. */
    bool counts_only;
};

enum allocation_flavor {
    ALLOCATION_BYTECODE,
    ALLOCATION_VM,       /* by clone, reflection, a native method or the JVM itself */
    ALLOCATION_OVERFLOW, /* no memory was left for its stack, of which it has the innermost frame */
    /* These two have no stack, and exist only with exact tracking of live objects and no filter. */
    ALLOCATION_EARLY,   /* before VMInit */
    ALLOCATION_UNKNOWN, /* live, but its allocation was not seen */
};

/* One type, allocated at one stack. Lasts until allocations_stop or allocations_sweep. */
struct allocation_site {
    size_t number; /* from 0, in the order in which they were first seen */
    enum allocation_flavor flavor;
    int32_t thread;   /* from thread_number, or 0 */
    const char *type; /* a signature: Ljava/lang/String; or [I */
    size_t depth;
    const struct agent_frame *frames; /* from the allocating method, with original bcis */

    /* As of the latest census. Since the census before, `allocated` has gained `recent`, and `live`
     * has gained `growth`. */
    struct agent_amount allocated, live, recent, growth;
};

/* From the agent's setup. */
bool allocations_setup(JavaVM *vm, const struct allocation_options *options);
/* From the agent's start. The options are copied. */
bool allocations_start(JNIEnv *jni, const struct allocation_options *options);
/* From the agent's stop. */
void allocations_stop(JNIEnv *jni);

/* Charges an object that this thread has just allocated to this thread's stack. `frames` is that
 * stack, as deep as the depth plus ALLOCATIONS_EXTRA_FRAMES. */
void allocations_record(JNIEnv *jni, jobject object, jclass klass, jlong size,
                        const jvmtiFrameInfo *frames, jint count);
/* Between start and stop. While paused, new objects are not recorded. */
void allocations_pause(bool paused);

/* Brings every site's amounts up to date, and returns them all by number, or NULL if memory ran
 * out. The caller frees the array. `collected` says that a collection has just been forced,
 * or that the heap has just run out. Without one, the census finds out what is reachable, which is
 * slower. */
const struct allocation_site **allocations_census(JNIEnv *jni, bool collected, size_t *count);
/* After a report. With `weight` and the option delta, frees the sites that have nothing more to
 * show, so that an agent that runs for weeks always has room for new stacks. */
void allocations_sweep(void);

/* Shows each recorded object that has not been collected, so that a heap dump can tag it with its
 * site. The reference is weak. Give it to JVMTI alone: see is_collected in live.c. An object for
 * which the visitor returns false is forgotten. */
typedef bool allocation_visitor(JNIEnv *jni, jweak object, struct allocation_site *site,
                                void *context);
void allocations_visit(JNIEnv *jni, allocation_visitor *keep, void *context);

#ifdef __cplusplus
}
#endif

#endif
