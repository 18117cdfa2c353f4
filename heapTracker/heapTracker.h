/* What heapTracker's files share. */
#ifndef HEAP_TRACKER_H
#define HEAP_TRACKER_H

#include "allocations.h"

/* count.c: the JVM's own count of the bytes that a thread has allocated. */

/* False if the JVM has no module java.management. */
bool count_find(JNIEnv *jni);
/* For the platform thread with this id, or with 0 the one that runs the caller. -1 if the thread
 * has ended, or the caller's stack is nearly full. */
int64_t count_of_thread(JNIEnv *jni, jlong id);

/* weights.c: how much of the program's allocation one sample stands for. */

/* Before the event is enabled. `interval` is the bytes that the user wants between samples. Returns
 * the interval to give the JVM, which may be shorter. */
jint weights_start(jvmtiEnv *jvmti, JNIEnv *jni, jint interval);
/* Is the JVM's sampler biased, with no way to correct it? */
bool weights_are_biased(void);

/* How many samples to record for an object that the JVM has picked: none, one, or rarely more. */
int64_t weights_count_samples(JNIEnv *jni, jlong size);
/* How many objects of this size each of those samples stands for. */
double weights_of_sample(jlong size);

/* missed.c: the bytes that are in no site, where probes count allocation alone. */

/* Before the probes go in. */
void missed_start(jvmtiEnv *jvmti, JNIEnv *jni);
void missed_stop(jvmtiEnv *jvmti);
void JNICALL missed_on_thread_end(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread);
/* After a census, which gave these sites. Covers the same time as the report. -1 if there is no
 * count to compare with. */
int64_t missed_bytes(jvmtiEnv *jvmti, JNIEnv *jni, const struct allocation_site **sites,
                     size_t count);

/* report.c: how the sites are written. */

#define BIAS "this JVM has no count of a thread's bytes, so estimates are biased"

struct view {
    enum agent_cause cause;
    int64_t max_sites;
    int64_t interval;  /* bytes between samples; 0 if the amounts are exact */
    bool biased;       /* the JVM's sampler has the fault that BIAS tells of */
    const char *note;  /* why the report has no site, or NULL */
    bool live;         /* are the live amounts known? */
    bool tells_missed; /* is the next figure a part of the report? */
    int64_t missed;    /* from missed_bytes */
    bool types, diff, allocated;
};

/* Reorders the array. */
void write_report(struct agent_text *out, const struct allocation_site **sites, size_t count,
                  const struct view *view);

#endif
