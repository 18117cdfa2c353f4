/* The monitor events. MonitorWait and MonitorContendedEntered come while the thread holds the
 * program's monitor, so they only make a note: they take no stack, and write nothing. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "monitors.h"
#include "output/output.h"
#include "output/tally.h"

/* A stall lasts from one event of a pair to the other: a wait, or a contended entry. A thread that
 * has waited can then contend, to take its monitor back. */
enum stall_kind {
    WAITING,
    CONTENDING
};

struct stall {
    int64_t since;
    const char *monitor; /* in `names`; NULL if the stall began before the agent started */
    struct trace *trace; /* of one who contends */
    jlong timeout;       /* of one who waits */
    bool is_logged;      /* its WAIT line is written */
};

static struct agent_mutex lock = AGENT_MUTEX_INIT; /* its holder never calls the JVM */
static struct agent_table stalls[2];               /* by kind and tid; guarded by lock */
static struct agent_table names, tally;            /* guarded by lock */

/* A stall that has no monitor was found at an attach. It never replaces a stall that an event has
 * reported. */
static void begin_stall(enum stall_kind kind, jlong tid, struct stall begun)
{
    agent_lock(&lock);
    struct stall *stall = agent_table_put(&stalls[kind], &tid, sizeof tid, sizeof *stall);
    if (stall && (begun.monitor || !stall->since))
        *stall = begun;
    agent_unlock(&lock);
}

/* `since` is 0 if none was known. */
static struct stall end_stall(enum stall_kind kind, jlong tid)
{
    agent_lock(&lock);
    struct stall *stall = agent_table_find(&stalls[kind], &tid, sizeof tid), ended = {0};
    if (stall) {
        ended = *stall;
        agent_table_remove(&stalls[kind], stall);
    }
    agent_unlock(&lock);
    return ended;
}

/* The monitor's class: a signature in the log of waits, and as in source code in the tally. */
static const char *name_of(JNIEnv *jni, enum stall_kind kind, jobject monitor)
{
    char *signature = agent_class_signature(jvmti, (*jni)->GetObjectClass(jni, monitor));
    if (signature)
        agent_trim_signature(signature);
    char *type = signature && kind == CONTENDING ? agent_type_name(signature) : NULL;
    const char *name = type ? type : signature;
    agent_lock(&lock);
    const void *entry = name ? agent_table_put(&names, name, strlen(name), 0) : NULL;
    agent_unlock(&lock);
    free(type);
    free(signature);
    return entry ? agent_table_key(entry) : NULL;
}

/* Under the lock. */
static void add_to_tally(struct stall *stall, int64_t now)
{
    static const char unknown[] = "<unknown>"; /* a tally tells names apart by their addresses */
    const char *name = stall->monitor ? stall->monitor : unknown;
    tally_add(&tally, &(struct row){stall->trace, name, 1, .weight = now - stall->since});
    stall->since = now;
}

static void JNICALL on_contended_enter(jvmtiEnv *env, JNIEnv *jni, jthread thread, jobject monitor)
{
    if (!agent_enter())
        return;
    struct stall stall = {.since = agent_now()};
    stall.monitor = name_of(jni, CONTENDING, monitor);
    stall.trace = trace_of_block(jni, thread_meet(jni, thread).serial);
    trace_serial(stall.trace);
    begin_stall(CONTENDING, agent_java_thread_id(jni, thread), stall);
    agent_leave();
}

static void JNICALL on_contended_entered(jvmtiEnv *env, JNIEnv *jni, jthread thread,
                                         jobject monitor)
{
    if (!agent_enter())
        return;
    struct stall stall = end_stall(CONTENDING, agent_java_thread_id(jni, thread));
    if (stall.since) {
        if (!stall.monitor)
            stall.monitor = name_of(jni, CONTENDING, monitor);
        agent_lock(&lock);
        add_to_tally(&stall, agent_now());
        agent_unlock(&lock);
    }
    agent_leave();
}

/* Comes before the JVM checks the call. One that then throws has no MonitorWaited. */
static void JNICALL on_wait(jvmtiEnv *env, JNIEnv *jni, jthread thread, jobject monitor,
                            jlong timeout)
{
    if (!monitor || !agent_enter())
        return;
    struct stall stall = {agent_now(), name_of(jni, WAITING, monitor), .timeout = timeout};
    begin_stall(WAITING, agent_java_thread_id(jni, thread), stall);
    agent_leave();
}

static void log_wait(struct agent_text *out, struct stall *stall, uint32_t serial)
{
    if (stall->monitor && !stall->is_logged)
        agent_line(out, "WAIT: MONITOR %s, timeout=%" PRId64 ", thread %u", stall->monitor,
                   (int64_t)stall->timeout, serial);
    stall->is_logged = true;
}

/* Comes before the thread takes the monitor back. */
static void JNICALL on_waited(jvmtiEnv *env, JNIEnv *jni, jthread thread, jobject monitor,
                              jboolean timed_out)
{
    if (!monitor || !agent_enter())
        return;
    int64_t now = agent_now();
    struct stall stall = end_stall(WAITING, agent_java_thread_id(jni, thread));
    const char *name = stall.since ? name_of(jni, WAITING, monitor) : NULL;
    if (name && (!stall.monitor || stall.monitor == name)) {
        struct agent_text out = {0};
        uint32_t serial = thread_meet(jni, thread).serial;
        log_wait(&out, &stall, serial);
        agent_line(&out, "WAITED: MONITOR %s, time_waited=%" PRId64 ", thread %u", name,
                   (now - stall.since) / 1000000, serial);
        output_event(&out);
    }
    agent_leave();
}

/* No event tells of what began before an attach, so it counts from now. */
static void adopt_stalls(JNIEnv *jni)
{
    size_t count;
    struct thread *threads = threads_list(jni, &count);
    for (struct thread *at = threads; threads && at < threads + count; at++) {
        jint state = 0;
        struct trace *trace = trace_of_thread(jni, at->handle, at->serial, &state);
        if (state & JVMTI_THREAD_STATE_IN_OBJECT_WAIT)
            begin_stall(WAITING, at->tid, (struct stall){.since = agent_now()});
        if (state & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER) {
            trace_serial(trace);
            begin_stall(CONTENDING, at->tid, (struct stall){agent_now(), .trace = trace});
            if (agent_first_time(stalls))
                agent_warn("some threads are blocked already: their time counts from now, and "
                           "their monitors are <unknown> until they enter");
        }
    }
    free(threads);
}

void monitors_add_unfinished(struct agent_text *log, const struct thread *thread, jint state)
{
    agent_lock(&lock);
    struct stall *waits = agent_table_find(&stalls[WAITING], &thread->tid, sizeof(jlong));
    struct stall *contends = agent_table_find(&stalls[CONTENDING], &thread->tid, sizeof(jlong));
    if (waits && (state & JVMTI_THREAD_STATE_IN_OBJECT_WAIT))
        log_wait(log, waits, thread->serial);
    if (contends && (state & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER))
        add_to_tally(contends, agent_now());
    agent_unlock(&lock);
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
    return agent_add_capabilities(jvmti, &wanted);
}

static const jvmtiEvent events[] = {JVMTI_EVENT_MONITOR_CONTENDED_ENTERED,
                                    JVMTI_EVENT_MONITOR_CONTENDED_ENTER, JVMTI_EVENT_MONITOR_WAITED,
                                    JVMTI_EVENT_MONITOR_WAIT, 0};

bool monitors_start(JNIEnv *jni)
{
    if (!agent_set_events(jvmti, JVMTI_ENABLE, events))
        return false;
    if (!agent_starting_up())
        adopt_stalls(jni);
    return true;
}

void monitors_stop(void)
{
    agent_set_events(jvmti, JVMTI_DISABLE, events);
    agent_table_finish(&stalls[WAITING]);
    agent_table_finish(&stalls[CONTENDING]);
    agent_table_finish(&names);
    agent_table_finish(&tally);
}

void monitors_write_time(void)
{
    agent_lock(&lock);
    struct agent_table taken = tally_take(&tally);
    agent_unlock(&lock);
    tally_write_monitors(&taken);
    agent_table_finish(&taken);
}
