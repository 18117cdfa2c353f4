/* The stacks that have been sampled, each with its count and time. Any thread may add to them. */
#ifndef SAMPLES_H
#define SAMPLES_H

#include "agent.h"

/* A stack's values. Its label is its thread's name, or "". Its number is 0, or the address of a
 * text that lasts until the stop: the thread's state, a stub's name, or one of the rows below. */
enum {
    SAMPLES,
    TIME,
    TIME_IN_OLDER_CODE /* the part of TIME in code that was compiled before async started */
};

/* The rows that stand in for frames. */
#define JIT "[JIT compiler]"
#define COLLECTOR "[garbage collector]"
#define OTHER_JVM_WORK "[other work of the JVM]"
#define NATIVE_THREADS "[native threads]"
#define OWN_THREAD "[cpuSampler]"
#define NO_FRAMES "[no Java frames]"
#define NOT_CAUGHT "[not caught running]"
#define NOT_WALKED "[not walked: " /* and why */
/* The state of a thread that waits for work. The report gives only the sum of such stacks. */
#define IDLE "idle"

/* The options. */
extern struct view {
    bool wall, async, by_thread, idle;
    int64_t interval, depth, max;
    struct agent_filter threads;
    const char *obstacle; /* what async needs, if it is off only for lack of that */
} view;

struct frames {
    jvmtiFrameInfo *all; /* from the innermost */
    jint count;
    bool is_cut; /* callers are missing */
    bool is_old; /* the methods may have been unloaded, so the JVM must not be asked about them */
};

#define NO_STACK ((struct frames){0})

/* A way of sampling. */
struct sampler {
    /* `own` is an unstarted thread for the sampler. */
    bool (*start)(jvmtiEnv *jvmti, JNIEnv *jni, jthread own);
    /* Before a report: adds the time that has not been added yet. */
    void (*settle)(JNIEnv *jni, bool is_last);
    /* Also after a start that failed. */
    void (*stop)(JNIEnv *jni);
};

bool samples_start(jvmtiEnv *jvmti);
void samples_stop(void);
extern struct agent_stack_table *sampled_stacks; /* between those two calls */

/* Negative if the thread has ended. */
jlong cpu_time_of(jvmtiEnv *jvmti, jthread thread);
/* The thread's name, which the caller frees. NULL if no option has a use for names. */
char *name_for_samples(JNIEnv *jni, jthread thread);

/* A stack that the caller must release. NULL if a filter leaves it out, or memory ran out. Frames
 * beyond depth= are cut. The state and the thread's name may be NULL; only the name is copied. */
struct agent_stack *stack_of(JNIEnv *jni, struct frames frames, const char *state,
                             const char *thread);
/* The stack may be NULL. */
void charge(struct agent_stack *stack, int64_t samples, int64_t nanos);
void charge_and_release(struct agent_stack *stack, int64_t samples, int64_t nanos);

/* For samples whose stack could not be had. The thread's name is NULL if that is lost too. */
void charge_unwalked(JNIEnv *jni, const char *row, const char *thread, int64_t samples,
                     int64_t nanos);
/* The time of such samples that a filter has left out, for lack of the stack or the name. */
extern _Atomic int64_t unjudged_time;

#endif
