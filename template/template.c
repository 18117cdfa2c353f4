/* template: counts the threads that start. The smallest complete agent, made to be copied. */
#include <stdlib.h>

#include "agent.h"

static jvmtiEnv *jvmti;
static _Atomic int64_t started; /* events come on many threads at once */
static int64_t limit;

static const jvmtiEvent events[] = {JVMTI_EVENT_THREAD_START, 0};

static const struct agent_option options[] = {
    {"limit", "20", "print the names of at most this many threads", .number = &limit},
    {0},
};

static void JNICALL on_thread_start(jvmtiEnv *env, JNIEnv *jni, jthread thread)
{
    if (!agent_enter()) /* false once the agent has stopped, or the JVM is exiting */
        return;
    char *name = ++started <= limit ? agent_thread_name(jvmti, jni, thread) : NULL;
    if (name)
        agent_print("Started %s", name);
    free(name);
    agent_leave();
}

static bool setup(JavaVM *vm)
{
    if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK)
        return agent_fail("This JVM has no JVMTI 1.2");
    jvmtiCapabilities capabilities = {0}; /* ThreadStart needs none; most events need one */
    jvmtiEventCallbacks callbacks = {.ThreadStart = on_thread_start};
    return agent_add_capabilities(jvmti, &capabilities) &&
           AGENT_OK((*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks));
}

static bool start(JNIEnv *jni)
{
    started = 0;
    return agent_set_events(jvmti, JVMTI_ENABLE, events);
}

static void report(JNIEnv *jni, enum agent_cause cause, struct agent_text *out)
{
    agent_line(out, "%lld threads started", (long long)started);
}

static void stop(JNIEnv *jni)
{
    agent_set_events(jvmti, JVMTI_DISABLE, events);
}

static const struct agent agent = {
    .name = "template",
    .purpose = "counts the threads that start",
    .options = options,
    .setup = setup,
    .start = start,
    .report = report,
    .stop = stop,
};

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    return agent_load(&agent, vm, args);
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *args, void *reserved)
{
    return agent_attach(&agent, vm, args);
}
