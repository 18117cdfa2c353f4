/* Takes the stacks of the threads that are inside a watched call. */
#ifndef SAMPLER_H
#define SAMPLER_H

#include "agent.h"

/* Starts a thread that samples at each interval. */
bool sampler_start(jvmtiEnv *env, JNIEnv *jni, jclass hook);
void sampler_stop(JNIEnv *jni);

/* Samples once, on this thread. */
void sampler_sample(JNIEnv *jni);

#endif
