/* How much of the program's allocation one sample stands for. */
#ifndef WEIGHTS_H
#define WEIGHTS_H

#include "agent.h"

/* Before the event is enabled. `interval` is the bytes that the user wants between samples. Returns
 * the interval to give the JVM, which may be shorter. */
jint weights_start(jvmtiEnv *jvmti, JNIEnv *jni, jint interval);
/* Is the JVM's sampler biased, with no way to correct it? */
bool weights_are_biased(void);

/* How many samples to record for an object that the JVM has picked: none, one, or rarely more. */
int64_t weights_count_samples(JNIEnv *jni, jlong size);
/* How many objects of this size each of those samples stands for. */
double weights_of_sample(jlong size);

#endif
