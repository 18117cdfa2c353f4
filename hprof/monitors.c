/* The monitor events. */
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

#include "hprof.h"
#include "monitors.h"
#include "tally.h"
#include "threads.h"

/* From one event of a pair to the other. A thread that waits can then contend to get back in. */
enum stall_kind {
    WAITING,
    CONTENDING
};

struct stall {
    int64_t since;
    struct trace *trace;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* its holder never calls the JVM */
static struct agent_table stalls[2];                     /* by kind and tid; guarded by lock */
static struct agent_table tally;                         /* guarded by lock */

static void begin_stall(enum stall_kind kind, jlong tid, struct stall begun)
{
    pthread_mutex_lock(&lock);
    struct stall *stall = agent_table_put(&stalls[kind], &tid, sizeof tid, sizeof *stall);
    if (stall)
        *stall = begun;
    pthread_mutex_unlock(&lock);
}

/* `since` is 0 if the stall began before the agent started. */
static struct stall end_stall(enum stall_kind kind, jlong tid)
{
    pthread_mutex_lock(&lock);
    struct stall *stall = agent_table_find(&stalls[kind], &tid, sizeof tid), ended = {0};
    if (stall) {
        ended = *stall;
        agent_table_remove(&stalls[kind], stall);
    }
    pthread_mutex_unlock(&lock);
    return ended;
}

static char *signature_of(JNIEnv *jni, jobject monitor)
{
    return agent_class_signature(jvmti, (*jni)->GetObjectClass(jni, monitor));
}

/* The stack is taken here, where the thread would only wait, and not once it holds the monitor. */
static void JNICALL on_contended_enter(jvmtiEnv *env, JNIEnv *jni, jthread thread, jobject monitor)
{
    if (!agent_enter())
        return;
    struct stall stall = {agent_now(), NULL};
    stall.trace = trace_here(jni, thread_meet(jni, thread).serial);
    begin_stall(CONTENDING, thread_tid(jni, thread), stall);
    agent_leave();
}

static void JNICALL on_contended_entered(jvmtiEnv *env, JNIEnv *jni, jthread thread,
                                         jobject monitor)
{
    if (!agent_enter())
        return;
    int64_t now = agent_now();
    struct stall stall = end_stall(CONTENDING, thread_tid(jni, thread));
    char *signature = stall.since ? signature_of(jni, monitor) : NULL;
    char *name = signature ? agent_type_name(signature) : NULL;
    if (name) {
        trace_serial(stall.trace);
        pthread_mutex_lock(&lock);
        tally_add(&tally, &(struct row){stall.trace, name, 1, .weight = now - stall.since});
        pthread_mutex_unlock(&lock);
    }
    free(name);
    free(signature);
    agent_leave();
}

static void log_wait(JNIEnv *jni, jthread thread, jobject monitor, const char *event,
                     const char *label, int64_t millis)
{
    struct agent_text out = {0};
    uint32_t serial = thread_meet(jni, thread).serial;
    char *signature = monitor ? signature_of(jni, monitor) : NULL;
    if (signature)
        agent_line(&out, "%s: MONITOR %s, %s=%" PRId64 ", thread %u", event, signature, label,
                   millis, serial);
    else if (!monitor)
        agent_line(&out, "SLEEP: timeout=%" PRId64 ", thread %u", millis, serial);
    free(signature);
    output_event(&out);
}

static void JNICALL on_wait(jvmtiEnv *env, JNIEnv *jni, jthread thread, jobject monitor,
                            jlong timeout)
{
    if (!agent_enter())
        return;
    if (monitor)
        log_wait(jni, thread, monitor, "WAIT", "timeout", timeout);
    begin_stall(WAITING, thread_tid(jni, thread), (struct stall){agent_now(), NULL});
    agent_leave();
}

static void JNICALL on_waited(jvmtiEnv *env, JNIEnv *jni, jthread thread, jobject monitor,
                              jboolean timed_out)
{
    if (!agent_enter())
        return;
    int64_t since = end_stall(WAITING, thread_tid(jni, thread)).since;
    if (since)
        log_wait(jni, thread, monitor, "WAITED", "time_waited", (agent_now() - since) / 1000000);
    agent_leave();
}

void monitors_listen(jvmtiEventCallbacks *callbacks)
{
    callbacks->MonitorContendedEnter = on_contended_enter;
    callbacks->MonitorContendedEntered = on_contended_entered;
    callbacks->MonitorWait = on_wait;
    callbacks->MonitorWaited = on_waited;
}

bool monitors_prepare(void)
{
    jvmtiCapabilities offered,
        wanted = {.can_generate_monitor_events = 1, .can_get_monitor_info = 1};
    if (!AGENT_OK((*jvmti)->GetPotentialCapabilities(jvmti, &offered)))
        return false;
    wanted.can_get_owned_monitor_info = offered.can_get_owned_monitor_info;
    if (!wanted.can_get_owned_monitor_info)
        agent_warn("MONITOR DUMP will list no monitors: this JVM tells their owners only to an "
                   "agent that was there at start-up");
    return AGENT_OK((*jvmti)->AddCapabilities(jvmti, &wanted));
}

static bool set_events(jvmtiEventMode mode)
{
    return set_event(mode, JVMTI_EVENT_MONITOR_CONTENDED_ENTERED) &&
           set_event(mode, JVMTI_EVENT_MONITOR_CONTENDED_ENTER) &&
           set_event(mode, JVMTI_EVENT_MONITOR_WAITED) && set_event(mode, JVMTI_EVENT_MONITOR_WAIT);
}

bool monitors_start(void)
{
    return set_events(JVMTI_ENABLE);
}

void monitors_stop(void)
{
    set_events(JVMTI_DISABLE);
    agent_table_finish(&stalls[WAITING]);
    agent_table_finish(&stalls[CONTENDING]);
    agent_table_finish(&tally);
}

void monitors_write_time(void)
{
    pthread_mutex_lock(&lock);
    struct agent_table taken = tally_take(&tally);
    pthread_mutex_unlock(&lock);
    tally_write_monitors(&taken);
    agent_table_finish(&taken);
}
