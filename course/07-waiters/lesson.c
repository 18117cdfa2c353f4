/* waiters: prints how long each thread was blocked at a `synchronized`, and on what. */
#include <stdio.h>
#include <stdlib.h>

#include "agent_jvm.h"
#include "agent_options.h"
#include "agent_sections.h"

static const struct agent_option options[] = {
    {0},
};

/* What a thread remembers from the start of a block to its end. */
struct block {
    jlong began;
};

static _Atomic long long blocks, blocked_nanos;

static void begin_block(jvmtiEnv *jvmti, JNIEnv *jni, jobject monitor)
{
    struct block *block = calloc(1, sizeof *block);
    if (!block || !AGENT_OK((*jvmti)->GetTime(jvmti, &block->began)) ||
        !AGENT_OK((*jvmti)->SetThreadLocalStorage(jvmti, NULL, block))) {
        free(block);
        return;
    }
    blocks++;
}

static void print_block(jvmtiEnv *jvmti, jthread thread, jclass klass, jlong nanos)
{
    jvmtiThreadInfo info;
    if (!AGENT_OK((*jvmti)->GetThreadInfo(jvmti, thread, &info)))
        return;
    char *signature;
    if (AGENT_OK((*jvmti)->GetClassSignature(jvmti, klass, &signature, NULL))) {
        printf("%s was blocked for %.1f ms on %s\n", info.name, (double)nanos / 1e6, signature);
        AGENT_OK((*jvmti)->Deallocate(jvmti, (unsigned char *)signature));
    }
    AGENT_OK((*jvmti)->Deallocate(jvmti, (unsigned char *)info.name));
}

static void end_block(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject monitor)
{
    struct block *block;
    if (!AGENT_OK((*jvmti)->GetThreadLocalStorage(jvmti, NULL, (void **)&block)) || !block)
        return;
    jlong now;
    if (AGENT_OK((*jvmti)->GetTime(jvmti, &now))) {
        blocked_nanos += now - block->began;
        print_block(jvmti, thread, (*jni)->GetObjectClass(jni, monitor), now - block->began);
    }
    if (AGENT_OK((*jvmti)->SetThreadLocalStorage(jvmti, NULL, NULL)))
        free(block);
}

/* Runs on a thread that has found the monitor taken, before the thread goes to sleep. */
static void JNICALL on_enter(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject monitor)
{
    if (!agent_enter())
        return;
    begin_block(jvmti, jni, monitor);
    agent_leave();
}

/* Runs on the same thread, which now owns the monitor. */
static void JNICALL on_entered(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject monitor)
{
    if (!agent_enter())
        return;
    end_block(jvmti, jni, thread, monitor);
    agent_leave();
}

static bool enable(jvmtiEnv *jvmti, jvmtiEvent event)
{
    return AGENT_OK((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, event, NULL));
}

static void JNICALL on_vm_init(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    agent_sections_open();
    enable(jvmti, JVMTI_EVENT_MONITOR_CONTENDED_ENTERED); /* first, so that no end is missed */
    enable(jvmti, JVMTI_EVENT_MONITOR_CONTENDED_ENTER);
}

static void JNICALL on_vm_death(jvmtiEnv *jvmti, JNIEnv *jni)
{
    agent_sections_close();
    printf("%lld blocks began, and those that ended took %.1f ms\n", blocks,
           (double)blocked_nanos / 1e6);
    fflush(stdout);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    jvmtiEnv *jvmti;
    if (!agent_init(vm, "waiters") || !agent_read_options(options, args) ||
        (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK)
        return JNI_ERR;

    jvmtiCapabilities capabilities = {.can_generate_monitor_events = 1};
    jvmtiEventCallbacks callbacks = {
        .VMInit = on_vm_init,
        .MonitorContendedEnter = on_enter,
        .MonitorContendedEntered = on_entered,
        .VMDeath = on_vm_death,
    };
    bool ready = AGENT_OK((*jvmti)->AddCapabilities(jvmti, &capabilities)) &&
                 AGENT_OK((*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks)) &&
                 enable(jvmti, JVMTI_EVENT_VM_INIT) && enable(jvmti, JVMTI_EVENT_VM_DEATH);
    return ready ? JNI_OK : JNI_ERR;
}
