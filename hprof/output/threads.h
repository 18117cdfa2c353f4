/* The threads that the output knows of. Platform threads are known from their start. Virtual ones
 * can be millions, so each is introduced only when something has to name it. */
#ifndef HPROF_THREADS_H
#define HPROF_THREADS_H

#include "agent.h"

struct thread {
    jlong tid; /* Java's own id, which no other thread ever has */
    uint32_t serial, id;
    bool unsampled;
    struct agent_text records; /* private to threads.c: what the output has been told of it */
    jthread handle; /* only in a list: a local reference, or NULL if the thread has ended */
};

void threads_start(void);
void threads_stop(JNIEnv *jni);

/* Introduces a thread, unless it is known. The serial is UNKNOWN_THREAD if that fails. */
struct thread thread_meet(JNIEnv *jni, jthread thread);
/* The serial to make a thread's traces with: 0, and no introduction, unless thread=y. */
uint32_t thread_for_traces(JNIEnv *jni, jthread thread);
void thread_ended(JNIEnv *jni, jthread thread, bool is_virtual);
/* A serial for a thread that is never introduced. */
uint32_t thread_new_serial(void);

/* Includes in sampling, or leaves out, the thread with this object id; with 0, all threads. */
void threads_sample(uint32_t id, bool sampled);
bool thread_is_sampled(JNIEnv *jni, jthread thread);

/* GetOwnedMonitorInfo for a known thread. False after an attach, and if the thread has ended. */
bool thread_owned_monitors(jthread thread, jint *count, jobject **owned);
/* For each ThreadEnd of a platform thread, even once the agent has closed. */
void thread_may_go(jthread thread);

/* output_follow, after which a new file is told of the threads that it may have to name. */
bool threads_follow_output(void);

/* The known threads, by serial; with monitor=y, ended platform threads too. The caller frees it. */
struct thread *threads_list(JNIEnv *jni, size_t *count);

#endif
