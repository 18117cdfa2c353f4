/* template: counts the threads that start. Shows options, checked calls and a safe exit. */
#include <stdio.h>

#include "agent_jvm.h"
#include "agent_options.h"
#include "agent_sections.h"

static int64_t limit;

static const struct agent_option options[] = {
    {"limit", "20", "print the names of at most this many threads", .number = &limit},
    {0},
};

static _Atomic long long started;

static void count_thread(jvmtiEnv *jvmti, jthread thread)
{
    jvmtiThreadInfo info;
    if (!AGENT_OK((*jvmti)->GetThreadInfo(jvmti, thread, &info)))
        return;
    if (++started <= limit)
        printf("Started %s\n", info.name);
    AGENT_OK((*jvmti)->Deallocate(jvmti, (unsigned char *)info.name));
}

/* Runs on the new thread, before the thread's own code. */
static void JNICALL on_thread_start(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    if (!agent_enter())
        return;
    count_thread(jvmti, thread);
    agent_leave();
}

static bool enable(jvmtiEnv *jvmti, jvmtiEvent event)
{
    return AGENT_OK((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, event, NULL));
}

static void JNICALL on_vm_init(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    agent_sections_open();
    enable(jvmti, JVMTI_EVENT_THREAD_START);
}

static void JNICALL on_vm_death(jvmtiEnv *jvmti, JNIEnv *jni)
{
    agent_sections_close();
    printf("%lld threads started\n", started);
    fflush(stdout);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    jvmtiEnv *jvmti;
    if (!agent_init(vm, "template") || !agent_read_options(options, args) ||
        (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK)
        return JNI_ERR;

    jvmtiEventCallbacks callbacks = {
        .VMInit = on_vm_init,
        .ThreadStart = on_thread_start,
        .VMDeath = on_vm_death,
    };
    bool ready = AGENT_OK((*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks)) &&
                 enable(jvmti, JVMTI_EVENT_VM_INIT) && enable(jvmti, JVMTI_EVENT_VM_DEATH);
    return ready ? JNI_OK : JNI_ERR;
}
