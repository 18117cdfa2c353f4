/* A thread of the agent's own, which may use JNI and JVMTI. It is a daemon, so it may still be
 * running during VMDeath: it touches the agent's data between agent_enter and agent_leave, like a
 * callback. */
#ifndef AGENT_WORKER_H
#define AGENT_WORKER_H

#include <jvmti.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct agent_worker;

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

#ifdef __cplusplus
}
#endif

#endif
