/* What heapTracker's files share. */
#ifndef HEAP_TRACKER_H
#define HEAP_TRACKER_H

#include "allocations.h"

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

/* report.c: how the sites are written. */

#define BIAS "this JVM has no count of a thread's bytes, so estimates are biased"

struct view {
    enum agent_cause cause;
    int64_t max_sites;
    int64_t interval; /* bytes between samples; 0 if the amounts are exact */
    bool biased;      /* the JVM's sampler has the fault that BIAS tells of */
    const char *note; /* why the report has no site, or NULL */
    bool live;        /* are the live amounts known? */
    bool types, diff, allocated;
};

/* Reorders the array. */
void write_report(struct agent_text *out, const struct allocation_site **sites, size_t count,
                  const struct view *view);

#endif
