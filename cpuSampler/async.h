/* The option async. Linux has async.c, and other systems elsewhere/async.c, which refuses. */
#ifndef ASYNC_H
#define ASYNC_H

#include "samples.h"

/* Can it be done here, and is the signal free? Logs why not. */
bool async_check(void);
bool async_start(JNIEnv *jni, const struct view *view);
/* Adds to the samples what the signal's handler has left. From the sampler's thread. */
void async_drain(JNIEnv *jni);
/* Gives the signal back, and drains. After the last critical section. */
void async_last_samples(JNIEnv *jni);
/* Also if it was never started. */
void async_stop(void);

#endif
