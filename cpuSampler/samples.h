/* The stacks that have been sampled, each with its count and time. Any thread may add to them. */
#ifndef SAMPLES_H
#define SAMPLES_H

#include "report.h"

bool samples_start(jvmtiEnv *jvmti, const struct view *view);
void samples_stop(void);
const struct agent_stack_table *samples_table(void);

/* One frame more than depth= says that the stack was cut. The label and the thread may be NULL; the
 * second comes from keep_name. NULL if memory ran out. */
struct agent_stack *stack_of(JNIEnv *jni, const jvmtiFrameInfo *frames, jint count,
                             const char *label, const char *thread);
/* A copy of a thread's name, which lasts until the stop. */
const char *keep_name(const char *name);
/* The stack may be NULL. */
void charge(struct agent_stack *stack, int64_t samples, int64_t nanos);

#endif
