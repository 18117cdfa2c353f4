/* The MONITOR DUMP section. The program runs on meanwhile, so it is no single instant's picture. */
#include <stdlib.h>

#include "monitors.h"
#include "output/output.h"
#include "output/traces.h"

static const char *status_of(jint state)
{
    if (!(state & JVMTI_THREAD_STATE_ALIVE))
        return state & JVMTI_THREAD_STATE_TERMINATED ? "ZO" : "NS";
    if (state & JVMTI_THREAD_STATE_SLEEPING)
        return "SL";
    if (state & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER)
        return "MW";
    if (state & JVMTI_THREAD_STATE_WAITING)
        return "CW";
    return state & JVMTI_THREAD_STATE_RUNNABLE ? "R" : "UN";
}

static void add_thread(JNIEnv *jni, struct agent_text *out, const struct thread *thread)
{
    jint state;
    struct trace *trace = trace_of_thread(jni, thread->handle, thread->serial, &state);
    if (state & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER)
        state &= ~JVMTI_THREAD_STATE_IN_NATIVE; /* that is the agent's own callback for the block */
    agent_line(out, "    THREAD %u, trace %u, status: %s%s%s%s", thread->serial,
               trace_serial(trace), state & JVMTI_THREAD_STATE_SUSPENDED ? "S|" : "",
               state & JVMTI_THREAD_STATE_INTERRUPTED ? "intr|" : "",
               state & JVMTI_THREAD_STATE_IN_NATIVE ? "native|" : "", status_of(state));
    struct agent_text log = {0};
    monitors_add_unfinished(&log, thread, state);
    output_event(&log);
}

/* Adds the threads that are not yet in `listed`, and puts them there. */
static void add_list(JNIEnv *jni, struct agent_text *out, const jthread *threads, jint count,
                     struct agent_table *listed)
{
    const char *comma = "";
    for (jint i = 0; i < count; i++) {
        uint32_t serial = threads[i] ? thread_meet(jni, threads[i]).serial : 0;
        if (!serial || agent_table_find(listed, &serial, sizeof serial))
            continue;
        agent_table_put(listed, &serial, sizeof serial, 0);
        agent_appendf(out, "%s thread %u", comma, serial);
        comma = ",";
    }
    agent_append(out, "\n", 1);
}

static void add_monitor(JNIEnv *jni, struct agent_text *out, jobject monitor)
{
    jvmtiMonitorUsage usage;
    char *signature = agent_class_signature(jvmti, (*jni)->GetObjectClass(jni, monitor));
    if (!signature || !AGENT_OK((*jvmti)->GetObjectMonitorUsage(jvmti, monitor, &usage))) {
        free(signature);
        return;
    }
    agent_trim_signature(signature);
    agent_declare_references(jni, usage.waiter_count + usage.notify_waiter_count);
    agent_line(out, "    MONITOR %s%s", signature, usage.owner ? "" : " unowned");
    if (usage.owner)
        agent_line(out, "\towner: thread %u, entry count: %d", thread_meet(jni, usage.owner).serial,
                   usage.entry_count);

    /* Before JDK 23, those who wait for a notification are among the waiters to enter as well. */
    struct agent_table listed = {0};
    struct agent_text sleepers = {0};
    add_list(jni, &sleepers, usage.notify_waiters, usage.notify_waiter_count, &listed);
    agent_appendf(out, "\twaiting to enter:");
    add_list(jni, out, usage.waiters, usage.waiter_count, &listed);
    agent_appendf(out, "\twaiting to be notified:%s", sleepers.failed ? "\n" : sleepers.bytes);

    agent_text_finish(&sleepers);
    agent_table_finish(&listed);
    agent_release(jvmti, usage.waiters);
    agent_release(jvmti, usage.notify_waiters);
    free(signature);
}

static void add_monitors(JNIEnv *jni, struct agent_text *out, const struct thread *thread)
{
    jint count;
    jobject *owned;
    if (!thread->handle || (*jni)->PushLocalFrame(jni, 16) != JNI_OK)
        return;
    if (thread_owned_monitors(thread->handle, &count, &owned)) {
        agent_declare_references(jni, 3 * count);
        for (jint i = 0; i < count; i++)
            add_monitor(jni, out, owned[i]);
        agent_release(jvmti, owned);
    }
    (*jni)->PopLocalFrame(jni, NULL);
}

/* Works in a JNI local frame of its own, or its references would be roots in a heap dump that
 * follows. */
static void add_threads(JNIEnv *jni, struct agent_text *out)
{
    if ((*jni)->PushLocalFrame(jni, 16) != JNI_OK)
        return;
    size_t count;
    struct thread *threads = threads_list(jni, &count);
    for (size_t i = 0; i < count; i++)
        add_thread(jni, out, &threads[i]);
    for (size_t i = 0; i < count; i++)
        add_monitors(jni, out, &threads[i]);
    free(threads);
    (*jni)->PopLocalFrame(jni, NULL);
}

void monitors_write_dump(JNIEnv *jni)
{
    struct agent_text section = {0};
    agent_line(&section, "MONITOR DUMP BEGIN");
    add_threads(jni, &section);
    agent_line(&section, "MONITOR DUMP END");
    agent_check_jni(jni, "list monitors");

    traces_write_pending();
    if (!section.failed)
        output_bytes(section.bytes, section.size);
    agent_text_finish(&section);
}
