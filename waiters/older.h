/* Threads that have had no event, and so have no record. If one of them is blocked or waiting, it
 * has been so since before the attach. */
#ifndef OLDER_H
#define OLDER_H

#include "agent.h"

struct monitor;

struct older {
    jthread thread;
    jvmtiStackInfo *stall; /* its stack and state if it is blocked or waiting; else NULL */

    /* The monitor that the thread is blocked or waiting on, as a local reference. If that is NULL,
     * `signature` and `hash` give the monitor's class and identity hash, where those are known. */
    jobject monitor;
    char *signature;
    jint hash;
    struct monitor *record; /* for the caller to set */
};

bool has_record(jvmtiEnv *jvmti, jthread thread);

/* Platform threads only: no call lists the virtual ones. Each `stall` has at most `frames` frames.
 * If `frames` is 0, no thread gets a `stall`; that suits an agent that has seen every thread
 * begin. */
struct older *older_threads_create(jvmtiEnv *jvmti, JNIEnv *jni, enum agent_cause cause,
                                   jint frames, size_t *count);
void older_threads_destroy(jvmtiEnv *jvmti, struct older *all, size_t count);

#endif
