/* The rows of counters that Hook.java adds to. Any thread may call these. */
#ifndef COUNTERS_H
#define COUNTERS_H

#include "instrument.h"

#define MAX_COUNTERS (3 << 22)

bool counters_start(JNIEnv *jni, jclass hook);
/* Gives the rows' memory back, but keeps their addresses mapped: a call that began before the stop
 * may still add to a counter. */
void counters_stop(JNIEnv *jni);
/* A thread without a row is counted exactly too, but more slowly. */
void counters_add_thread(JNIEnv *jni, jthread thread);
void counters_add_running_threads(jvmtiEnv *jvmti, JNIEnv *jni);
/* The JIT leaves the hook's slow path out of each probe, until a thread without a row takes that
 * path. If one has, this makes the JIT forget it, and drop the code that has probes inlined. */
void counters_forget_slow_path(JNIEnv *jni);
/* The row passes to the next thread with its counts, since only the sums matter. */
void counters_remove_thread(JNIEnv *jni, jthread thread);
/* The sums over all rows of the first `count` counters, or NULL. The caller frees them. */
int64_t *counters_sum(size_t count);

#endif
