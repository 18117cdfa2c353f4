/* The stacks that have been sampled, each with its count and time. Any thread may add to them. */
#ifndef SAMPLES_H
#define SAMPLES_H

#include "agent.h"

/* A stack's values. Its label is its thread's name, or "". Its number is 0, or the address of a
 * string constant: the thread's state, or what stands in for frames that the stack lacks. */
enum {
    SAMPLES,
    TIME
};

#define NO_FRAMES "[no Java frames]"
#define NOT_CAUGHT "[not caught running]"
#define NOT_WALKED "[not walked: " /* and why */

/* The options. */
extern struct view {
    bool wall, async, by_thread;
    int64_t interval, depth, max;
} view;

bool samples_start(jvmtiEnv *jvmti);
void samples_stop(void);
extern struct agent_stack_table *sampled_stacks; /* between those two calls */

/* A stack that the caller must release. NULL if under= or notUnder= leaves it out, or memory ran
 * out. If `count` is one more than depth=, the stack is marked as cut. The state is a string
 * constant, and the thread's name is copied; either may be NULL. */
struct agent_stack *stack_of(JNIEnv *jni, const jvmtiFrameInfo *frames, jint count,
                             const char *state, const char *thread);
/* The stack may be NULL. */
void charge(struct agent_stack *stack, int64_t samples, int64_t nanos);
void charge_and_release(struct agent_stack *stack, int64_t samples, int64_t nanos);

/* report.c */
void write_report(struct agent_text *out, enum agent_cause cause);

#endif
