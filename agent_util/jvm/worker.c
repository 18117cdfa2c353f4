/* An agent's own thread. */
#include <stdatomic.h>
#include <stdlib.h>

#include "jvm/internal.h"

struct agent_worker {
    agent_work *work;
    void *argument;
    atomic_int users; /* the thread until it ends, and its starter until it cancels */
    atomic_bool is_cancelled;
    struct agent_mutex lock;
    struct agent_condition changed;
};

static void release(struct agent_worker *worker)
{
    if (--worker->users == 0)
        free(worker);
}

static void JNICALL run(jvmtiEnv *jvmti, JNIEnv *jni, void *argument)
{
    struct agent_worker *worker = argument;
    worker->work(worker, jni, worker->argument);
    release(worker);
}

struct agent_worker *agent_worker_start(jvmtiEnv *jvmti, jthread thread, jint priority,
                                        agent_work *work, void *argument)
{
    struct agent_worker *worker = thread ? agent_calloc(1, sizeof *worker) : NULL;
    if (!worker)
        return NULL;
    *worker = (struct agent_worker){work, argument, .users = 2, .lock = AGENT_MUTEX_INIT};
    agent_condition_init(&worker->changed);
    if (AGENT_OK((*jvmti)->RunAgentThread(jvmti, thread, run, worker, priority)))
        return worker;
    free(worker);
    return NULL;
}

void agent_worker_cancel(struct agent_worker **worker)
{
    if (!*worker)
        return;
    agent_lock(&(*worker)->lock);
    (*worker)->is_cancelled = true;
    agent_notify_all(&(*worker)->changed);
    agent_unlock(&(*worker)->lock);
    release(*worker);
    *worker = NULL;
}

bool agent_worker_cancelled(const struct agent_worker *worker)
{
    return worker->is_cancelled;
}

bool agent_worker_sleep_until(struct agent_worker *worker, int64_t time)
{
    agent_lock(&worker->lock);
    while (!worker->is_cancelled && agent_now() < time)
        agent_wait_until(&worker->changed, &worker->lock, time);
    agent_unlock(&worker->lock);
    return !worker->is_cancelled;
}
