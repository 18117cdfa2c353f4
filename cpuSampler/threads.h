/* The platform threads now alive, and what the sampler knows of each. Times are in nanoseconds. */
#ifndef THREADS_H
#define THREADS_H

#include "samples.h"

struct thread {
    jthread object;
    jlong cpu, charged; /* its CPU clock as last read, and the part already charged to stacks */
    size_t idle_ticks;  /* since the clock last moved */
    size_t turn;        /* spreads the dormant threads over the ticks */
    bool was_busy;      /* it ran for nearly all of the last tick */
    bool is_moving;     /* its CPU clock advanced during this tick */
    bool is_placed;     /* its stack has been taken since it last ran */
    jint state;         /* when its stack was last taken */
    struct agent_stack *stack; /* with mode=wall: where it was last seen; held */
};

/* The sampler's own thread is left out. */
bool threads_start(JNIEnv *jni, jthread own);
void threads_stop(JNIEnv *jni);

/* `cpu` is the thread's present CPU time. To add a thread twice does no harm. */
void threads_add(JNIEnv *jni, jthread thread, jlong cpu);
void threads_remove(JNIEnv *jni, jthread thread, jlong cpu);

/* Gives the visitor the table of struct thread. No thread in the table can end during the visit. */
typedef void thread_visitor(JNIEnv *jni, struct agent_table *threads, int64_t elapsed);
void threads_visit(JNIEnv *jni, thread_visitor *visitor, int64_t elapsed);
/* For a visitor: stack_of, with the thread's name. */
struct agent_stack *threads_stack_of(JNIEnv *jni, const struct thread *thread,
                                     jvmtiFrameInfo *frames, jint count, const char *state);

/* Charges to NOT_CAUGHT the CPU time that is still waiting for a stack. */
void threads_settle(JNIEnv *jni);

#endif
