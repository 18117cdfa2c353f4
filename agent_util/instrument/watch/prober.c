/* A thread that retransforms each class which is chosen as it is prepared.
 *
 * The thread that prepares a class holds a lock on that class. If it called RetransformClasses
 * itself, it could wait for ever for another agent that is retransforming the class too, and that
 * waits for the lock. So it asks this thread, and waits only for a while. */
#include <stdlib.h>

#include "parts.h"

#define PATIENCE INT64_C(1000000000)

struct request {
    jclass klass; /* a global reference */
    struct request *next;
};

static struct agent_worker *prober;
static const struct classfile_probes *probes;

/* Guards what follows. Its holder never calls the JVM. */
static struct agent_mutex lock = AGENT_MUTEX_INIT;
static struct agent_condition changed;
static struct request *first, **end = &first;
static int64_t asked, answered; /* the numbers of requests */

static struct request *take_request(void)
{
    struct request *request = first;
    if (request && !(first = request->next))
        end = &first;
    return request;
}

static void finish_request(JNIEnv *jni, struct request *request)
{
    (*jni)->DeleteGlobalRef(jni, request->klass);
    free(request);
    agent_lock(&lock);
    answered++;
    agent_notify_all(&changed);
    agent_unlock(&lock);
}

/* Once the worker is cancelled, the requests that come are those of a later run. */
static struct request *await_request(const struct agent_worker *worker)
{
    struct request *request = NULL;
    agent_lock(&lock);
    while (!agent_worker_cancelled(worker) && !(request = take_request()))
        agent_wait_until(&changed, &lock, INT64_MAX);
    agent_unlock(&lock);
    return request;
}

static void serve(struct agent_worker *worker, JNIEnv *jni, void *unused)
{
    for (struct request *request; (request = await_request(worker));) {
        if (agent_enter()) {
            if (!agent_worker_cancelled(worker))
                instrument_retransform_one(request->klass, probes);
            agent_leave();
        }
        finish_request(jni, request);
    }
}

bool watch_probe_and_wait(JNIEnv *jni, jclass klass)
{
    if (!instrument_can_take_probes(jni, klass, probes))
        return true;
    struct request *request = agent_calloc(1, sizeof *request);
    if (!request || !(request->klass = (*jni)->NewGlobalRef(jni, klass))) {
        free(request);
        return false;
    }
    agent_lock(&lock);
    *end = request;
    end = &request->next;
    int64_t number = ++asked, deadline = agent_now() + PATIENCE;
    agent_notify_all(&changed);
    while (answered < number && agent_now() < deadline)
        agent_wait_until(&changed, &lock, deadline);
    bool is_in_time = answered >= number;
    agent_unlock(&lock);
    return is_in_time;
}

bool watch_prober_start(JNIEnv *jni, const struct classfile_probes *wanted)
{
    if (!probes)
        agent_condition_init(&changed);
    probes = wanted;
    prober = agent_worker_start(instrument_env, agent_new_thread(jni, "prober"),
                                JVMTI_THREAD_MAX_PRIORITY, serve, NULL);
    return prober != NULL;
}

void watch_prober_stop(JNIEnv *jni)
{
    if (!prober)
        return;
    agent_worker_cancel(&prober);
    agent_lock(&lock);
    struct request *left = first;
    first = NULL;
    end = &first;
    agent_notify_all(&changed);
    agent_unlock(&lock);
    for (struct request *next; left; left = next) {
        next = left->next;
        finish_request(jni, left);
    }
}
