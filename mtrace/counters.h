/* The rows of counters that Hook.java adds to. Any thread may call these. */
#ifndef COUNTERS_H
#define COUNTERS_H

#include "agent.h"

#define MAX_COUNTERS (3 << 22)

bool counters_start(JNIEnv *jni, jclass hook);
/* Gives the memory back, but not the addresses: a call that began earlier may still count. */
void counters_stop(JNIEnv *jni);
/* A thread without a row is counted exactly too, but more slowly. */
void counters_add_thread(JNIEnv *jni, jthread thread);
/* The row passes to the next thread with its counts, since only the sums matter. */
void counters_remove_thread(JNIEnv *jni, jthread thread);
/* The sums over all rows of the first `count` counters, or NULL. The caller frees them. */
int64_t *counters_sum(size_t count);

#endif
