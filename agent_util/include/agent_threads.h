/* Threads: the agent's own, and the monitors that the program's threads wait for. */
#ifndef AGENT_THREADS_H
#define AGENT_THREADS_H

#include <jvmti.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A worker is a thread of the agent's own, which may use JNI and JVMTI. It is a daemon, so it may
 * still be running during VMDeath: it touches the agent's data between agent_enter and agent_leave,
 * like a callback. */
struct agent_worker;

/* A new, unstarted java.lang.Thread for RunAgentThread, named after the agent and role. */
jthread agent_new_thread(JNIEnv *jni, const char *role);

/* The thread ends when this returns. */
typedef void agent_work(struct agent_worker *worker, JNIEnv *jni, void *argument);

/* RunAgentThread, on a thread from agent_new_thread. If that is NULL, or on a failure, which is
 * logged, the result is NULL and `work` is never called. */
struct agent_worker *agent_worker_start(jvmtiEnv *jvmti, jthread thread, jint priority,
                                        agent_work *work, void *argument);
/* Tells the worker to end, wakes it, and sets *worker to NULL, which it may be already. It does not
 * wait, so it is safe under any lock and on the worker's own thread. Due once for each start, even
 * if the work has ended by itself. */
void agent_worker_cancel(struct agent_worker **worker);

/* These two are for the work. */
bool agent_worker_cancelled(const struct agent_worker *worker);
/* Sleeps until a time on agent_now's clock. False, at once, if the worker is cancelled. */
bool agent_worker_sleep_until(struct agent_worker *worker, int64_t time);

/* An agent that attaches is refused GetCurrentContendedMonitor. The next two functions are ways
 * round that, and run none of the program's code. */

/* ThreadMXBean, as a local reference. NULL, and no error, if the JVM has no module java.management,
 * or if the bean would run the program's code: a security manager, or before JDK 19 a thread's own
 * getId. The bean makes Java objects: in a report, ask agent_can_run_java first. */
jobject agent_thread_bean(jvmtiEnv *jvmti, JNIEnv *jni);

/* The caller sets `thread`, a platform thread. The others get local references, or NULL. */
struct agent_stall {
    jthread thread;
    jobject monitor; /* that the thread is blocked on, or waits on in Object.wait */
    jthread owner;   /* of that monitor */
};
/* Looks for each monitor among the objects on its thread's stack. For a thread in Object.wait it
 * may find none, and before JDK 23 never once the thread has been notified. This stops the JVM
 * briefly, a few times for each monitor. It uses agent_scratch_env. */
void agent_find_monitors(JNIEnv *jni, struct agent_stall *stalls, size_t count);

/* An environment for tags that a report sets and takes off again, or NULL. One thread at a time may
 * use it. It is made once, because HotSpot frees a disposed environment only at a collection, and
 * is slowed by each one until then. */
jvmtiEnv *agent_scratch_env(JNIEnv *jni);
/* Takes the tags from 1 to last_tag off in that environment. Returns the objects as local
 * references, in an array whose index is the tag, or NULL. The caller frees the array. */
jobject *agent_take_tagged(JNIEnv *jni, jlong last_tag);

/* If the object is a Class, as the lock of a static synchronized method is: the name of that class
 * as in source code, which the caller frees. Otherwise NULL. */
char *agent_locked_class(jvmtiEnv *jvmti, JNIEnv *jni, jobject object);

#ifdef __cplusplus
}
#endif

#endif
