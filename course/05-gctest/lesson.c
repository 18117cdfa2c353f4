/* gctest: prints the length of each of the collector's pauses, from a thread of the agent's own. */
#include <stdio.h>

#include "agent_jvm.h"
#include "agent_options.h"

#define QUEUE_SIZE 1024

static const struct agent_option options[] = {
    {0},
};

static jlong pause_began; /* needs no lock, because pauses never overlap */

static jrawMonitorID lock; /* guards all the variables below */
static jlong queue[QUEUE_SIZE];
static long long pauses, added, taken;
static bool is_ending, is_worker_done;

static void JNICALL on_gc_start(jvmtiEnv *jvmti)
{
    AGENT_OK((*jvmti)->GetTime(jvmti, &pause_began));
}

static void JNICALL on_gc_finish(jvmtiEnv *jvmti)
{
    jlong now = pause_began;
    AGENT_OK((*jvmti)->GetTime(jvmti, &now));
    AGENT_OK((*jvmti)->RawMonitorEnter(jvmti, lock));
    pauses++;
    if (added - taken < QUEUE_SIZE)
        queue[added++ % QUEUE_SIZE] = now - pause_began;
    AGENT_OK((*jvmti)->RawMonitorNotifyAll(jvmti, lock));
    AGENT_OK((*jvmti)->RawMonitorExit(jvmti, lock));
}

/* Waits for the next pause's length. False when the JVM is ending and the queue is empty. */
static bool take_pause(jvmtiEnv *jvmti, jlong *nanos)
{
    AGENT_OK((*jvmti)->RawMonitorEnter(jvmti, lock));
    while (taken == added && !is_ending)
        AGENT_OK((*jvmti)->RawMonitorWait(jvmti, lock, 0));
    bool has_pause = taken < added;
    if (has_pause) {
        *nanos = queue[taken++ % QUEUE_SIZE];
    } else {
        is_worker_done = true;
        AGENT_OK((*jvmti)->RawMonitorNotifyAll(jvmti, lock));
    }
    AGENT_OK((*jvmti)->RawMonitorExit(jvmti, lock));
    return has_pause;
}

static void JNICALL work(jvmtiEnv *jvmti, JNIEnv *jni, void *argument)
{
    jlong nanos;
    for (long long number = 1; take_pause(jvmti, &nanos); number++) {
        printf("Pause %lld took %.1f ms\n", number, (double)nanos / 1e6);
        fflush(stdout);
    }
}

static bool enable(jvmtiEnv *jvmti, jvmtiEvent event)
{
    return AGENT_OK((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, event, NULL));
}

static void JNICALL on_vm_init(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    jclass klass = (*jni)->FindClass(jni, "java/lang/Thread");
    jmethodID constructor = klass ? (*jni)->GetMethodID(jni, klass, "<init>", "()V") : NULL;
    jthread worker = constructor ? (*jni)->NewObject(jni, klass, constructor) : NULL;
    (*jni)->ExceptionClear(jni); /* if a call has failed, RunAgentThread prints an error */
    if (AGENT_OK((*jvmti)->RunAgentThread(jvmti, worker, work, NULL, JVMTI_THREAD_NORM_PRIORITY)))
        enable(jvmti, JVMTI_EVENT_VM_DEATH);
}

static void JNICALL on_vm_death(jvmtiEnv *jvmti, JNIEnv *jni)
{
    AGENT_OK((*jvmti)->RawMonitorEnter(jvmti, lock));
    is_ending = true;
    AGENT_OK((*jvmti)->RawMonitorNotifyAll(jvmti, lock));
    while (!is_worker_done)
        AGENT_OK((*jvmti)->RawMonitorWait(jvmti, lock, 0));
    long long all = pauses, lost = pauses - taken;
    AGENT_OK((*jvmti)->RawMonitorExit(jvmti, lock));
    printf("%lld pauses, of which the worker missed %lld\n", all, lost);
    fflush(stdout);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    jvmtiEnv *jvmti;
    if (!agent_init(vm, "gctest") || !agent_read_options(options, args) ||
        (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK)
        return JNI_ERR;

    jvmtiCapabilities capabilities = {.can_generate_garbage_collection_events = 1};
    jvmtiEventCallbacks callbacks = {
        .VMInit = on_vm_init,
        .GarbageCollectionStart = on_gc_start,
        .GarbageCollectionFinish = on_gc_finish,
        .VMDeath = on_vm_death,
    };
    bool ready = AGENT_OK((*jvmti)->CreateRawMonitor(jvmti, "queue", &lock)) &&
                 AGENT_OK((*jvmti)->AddCapabilities(jvmti, &capabilities)) &&
                 AGENT_OK((*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks)) &&
                 enable(jvmti, JVMTI_EVENT_GARBAGE_COLLECTION_START) &&
                 enable(jvmti, JVMTI_EVENT_GARBAGE_COLLECTION_FINISH) &&
                 enable(jvmti, JVMTI_EVENT_VM_INIT);
    return ready ? JNI_OK : JNI_ERR;
}
