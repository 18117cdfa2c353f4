/* The option async. Linux has async.c, and other systems elsewhere/async.c, which refuses. */
#ifndef ASYNC_H
#define ASYNC_H

#include "samples.h"

/* Is async possible on this JVM and system, and is SIGPROF unused? If not, logs the reason. */
bool async_check(void);
bool async_start(JNIEnv *jni);
/* Adds to the samples the stacks that the signal handler has stored. Call it on the sampler's
 * thread, or after the last critical section has ended. */
void async_drain(JNIEnv *jni);
void async_release_signal(void);
/* Safe to call even if async_start was never called. */
void async_stop(void);

#endif
