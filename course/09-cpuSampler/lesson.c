/* cpuSampler: looks at the threads every 10 ms, and lists the methods that use the most CPU. */
#include <stdio.h>
#include <stdlib.h>

#include "agent_jvm.h"
#include "agent_options.h"
#include "agent_sections.h"

enum {
    INTERVAL_MS = 10,
    MAX_FRAMES = 1,
    MAX_ROWS = 4096
};

static const struct agent_option options[] = {
    {0},
};

/* Only the sampler uses the rows, until VMDeath has closed the critical sections. */
static struct row {
    jmethodID method;
    char name[80];
    jlong nanos;
} rows[MAX_ROWS];
static int row_count;

static void charge(jvmtiEnv *jvmti, jmethodID method, jlong nanos)
{
    int at = 0;
    while (at < row_count && rows[at].method != method)
        at++;
    char *name;
    if (at < row_count) {
        rows[at].nanos += nanos;
    } else if (at < MAX_ROWS &&
               AGENT_OK((*jvmti)->GetMethodName(jvmti, method, &name, NULL, NULL))) {
        rows[row_count++] = (struct row){.method = method, .nanos = nanos};
        snprintf(rows[at].name, sizeof rows[at].name, "%s", name);
        AGENT_OK((*jvmti)->Deallocate(jvmti, (unsigned char *)name));
    }
}

static void sample_thread(jvmtiEnv *jvmti, const jvmtiStackInfo *stack)
{
    if (stack->frame_count == 0 || !(stack->state & JVMTI_THREAD_STATE_RUNNABLE))
        return;
    jlong before, now;
    jvmtiError error = (*jvmti)->GetThreadCpuTime(jvmti, stack->thread, &now);
    if (error == JVMTI_ERROR_THREAD_NOT_ALIVE || !AGENT_OK(error) ||
        !AGENT_OK((*jvmti)->GetTag(jvmti, stack->thread, &before)) ||
        !AGENT_OK((*jvmti)->SetTag(jvmti, stack->thread, now)) || before == 0 || now <= before)
        return;
    charge(jvmti, stack->frame_buffer[0].method, now - before);
}

static void JNICALL run_sampler(jvmtiEnv *jvmti, JNIEnv *jni, void *argument)
{
    jrawMonitorID bed;
    if (!AGENT_OK((*jvmti)->CreateRawMonitor(jvmti, "bed", &bed)))
        return;
    AGENT_OK((*jvmti)->RawMonitorEnter(jvmti, bed));
    while ((*jni)->PushLocalFrame(jni, 16) == JNI_OK && agent_enter()) {
        jint count;
        jvmtiStackInfo *stacks;
        if (AGENT_OK((*jvmti)->GetAllStackTraces(jvmti, MAX_FRAMES, &stacks, &count))) {
            for (jint i = 0; i < count; i++)
                sample_thread(jvmti, &stacks[i]);
            AGENT_OK((*jvmti)->Deallocate(jvmti, (unsigned char *)stacks));
        }
        (*jni)->PopLocalFrame(jni, NULL);
        agent_leave();
        AGENT_OK((*jvmti)->RawMonitorWait(jvmti, bed, INTERVAL_MS));
    }
    AGENT_OK((*jvmti)->RawMonitorExit(jvmti, bed));
}

static bool enable(jvmtiEnv *jvmti, jvmtiEvent event)
{
    return AGENT_OK((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, event, NULL));
}

static void JNICALL on_vm_init(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    agent_sections_open();
    jclass klass = (*jni)->FindClass(jni, "java/lang/Thread");
    jmethodID constructor = klass ? (*jni)->GetMethodID(jni, klass, "<init>", "()V") : NULL;
    jthread own = constructor ? (*jni)->NewObject(jni, klass, constructor) : NULL;
    (*jni)->ExceptionClear(jni); /* if a call has failed, RunAgentThread prints an error */
    AGENT_OK((*jvmti)->RunAgentThread(jvmti, own, run_sampler, NULL, JVMTI_THREAD_MAX_PRIORITY));
}

static int most_time_first(const void *first, const void *second)
{
    const struct row *a = first, *b = second;
    return (a->nanos < b->nanos) - (a->nanos > b->nanos);
}

static void JNICALL on_vm_death(jvmtiEnv *jvmti, JNIEnv *jni)
{
    agent_sections_close();
    qsort(rows, row_count, sizeof *rows, most_time_first);
    for (int i = 0; i < row_count && i < 10; i++)
        printf("%.1f ms in %s\n", (double)rows[i].nanos / 1e6, rows[i].name);
    fflush(stdout);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    jvmtiEnv *jvmti;
    if (!agent_init(vm, "cpuSampler") || !agent_read_options(options, args) ||
        (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK)
        return JNI_ERR;

    jvmtiCapabilities capabilities = {.can_get_thread_cpu_time = 1, .can_tag_objects = 1};
    jvmtiEventCallbacks callbacks = {.VMInit = on_vm_init, .VMDeath = on_vm_death};
    bool ready = AGENT_OK((*jvmti)->AddCapabilities(jvmti, &capabilities)) &&
                 AGENT_OK((*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks)) &&
                 enable(jvmti, JVMTI_EVENT_VM_INIT) && enable(jvmti, JVMTI_EVENT_VM_DEATH);
    return ready ? JNI_OK : JNI_ERR;
}
