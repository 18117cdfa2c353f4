/* From the system's id of a thread, which is all that a signal handler knows, to its Thread. */
#ifndef THREAD_IDS_H
#define THREAD_IDS_H

#include <sys/types.h>

#include "../samples.h"

/* The callbacks for ThreadStart and ThreadEnd. */
void JNICALL thread_ids_on_start(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread);
void JNICALL thread_ids_on_end(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread);

/* Once those events are enabled: adds the threads that run already. */
bool thread_ids_add_running(jvmtiEnv *jvmti, JNIEnv *jni);
void thread_ids_forget(JNIEnv *jni);

struct java_thread {
    bool is_known;  /* JVMTI hides the JIT's threads, and a few more of the JVM's */
    jthread object; /* a local reference; NULL if the thread has ended */
    char *name;     /* as from name_for_samples */
};

struct java_thread thread_ids_find(jvmtiEnv *jvmti, JNIEnv *jni, pid_t id);
/* Forgets the threads that had ended by the call before. Call it when no sample is waiting. */
void thread_ids_sweep(void);

#endif
