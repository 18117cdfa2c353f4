/* threadViewer: prints what each thread is doing, at exit and on request. */
#include <stdio.h>

#include "agent_jvm.h"
#include "agent_options.h"
#include "agent_sections.h"

#define MAX_FRAMES 8

static const struct agent_option options[] = {
    {0},
};

static const char *name_of_state(jint state)
{
    if (state & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER)
        return "blocked";
    return state & JVMTI_THREAD_STATE_WAITING ? "waiting" : "runnable";
}

static void print_wanted_monitor(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    jobject monitor;
    jvmtiError error = (*jvmti)->GetCurrentContendedMonitor(jvmti, thread, &monitor);
    if (error == JVMTI_ERROR_THREAD_NOT_ALIVE || !AGENT_OK(error) || !monitor)
        return;
    char *signature;
    jclass klass = (*jni)->GetObjectClass(jni, monitor);
    if (AGENT_OK((*jvmti)->GetClassSignature(jvmti, klass, &signature, NULL))) {
        printf("    wants %s\n", signature);
        AGENT_OK((*jvmti)->Deallocate(jvmti, (unsigned char *)signature));
    }
}

static void print_thread(jvmtiEnv *jvmti, JNIEnv *jni, const jvmtiStackInfo *stack)
{
    jvmtiThreadInfo info;
    if (!AGENT_OK((*jvmti)->GetThreadInfo(jvmti, stack->thread, &info)))
        return;
    printf("%s is %s\n", info.name, name_of_state(stack->state));
    if (stack->state & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER)
        print_wanted_monitor(jvmti, jni, stack->thread);
    for (jint i = 0; i < stack->frame_count; i++) {
        char *name;
        jmethodID method = stack->frame_buffer[i].method;
        if (!AGENT_OK((*jvmti)->GetMethodName(jvmti, method, &name, NULL, NULL)))
            continue;
        printf("    in %s\n", name);
        AGENT_OK((*jvmti)->Deallocate(jvmti, (unsigned char *)name));
    }
    AGENT_OK((*jvmti)->Deallocate(jvmti, (unsigned char *)info.name));
}

static void print_threads(jvmtiEnv *jvmti, JNIEnv *jni)
{
    jint count;
    jvmtiStackInfo *stacks;
    if (!AGENT_OK((*jvmti)->GetAllStackTraces(jvmti, MAX_FRAMES, &stacks, &count)))
        return;
    if ((*jni)->EnsureLocalCapacity(jni, 8 * count) != JNI_OK)
        (*jni)->ExceptionClear(jni);
    for (jint i = 0; i < count; i++)
        print_thread(jvmti, jni, &stacks[i]);
    AGENT_OK((*jvmti)->Deallocate(jvmti, (unsigned char *)stacks));
    fflush(stdout);
}

static JavaVM *java_vm;

static void JNICALL on_dump_request(jvmtiEnv *jvmti)
{
    if (!agent_enter())
        return;
    JNIEnv *jni;
    if ((*java_vm)->GetEnv(java_vm, (void **)&jni, JNI_VERSION_1_6) == JNI_OK &&
        (*jni)->PushLocalFrame(jni, 16) == JNI_OK) {
        print_threads(jvmti, jni);
        (*jni)->PopLocalFrame(jni, NULL);
    }
    agent_leave();
}

static bool enable(jvmtiEnv *jvmti, jvmtiEvent event)
{
    return AGENT_OK((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, event, NULL));
}

static void JNICALL on_vm_init(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    agent_sections_open();
    if ((*jni)->GetJavaVM(jni, &java_vm) == JNI_OK)
        enable(jvmti, JVMTI_EVENT_DATA_DUMP_REQUEST);
}

static void JNICALL on_vm_death(jvmtiEnv *jvmti, JNIEnv *jni)
{
    agent_sections_close();
    print_threads(jvmti, jni);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    jvmtiEnv *jvmti;
    if (!agent_init(vm, "threadViewer") || !agent_read_options(options, args) ||
        (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK)
        return JNI_ERR;

    jvmtiCapabilities capabilities = {.can_get_current_contended_monitor = 1};
    jvmtiEventCallbacks callbacks = {
        .VMInit = on_vm_init,
        .DataDumpRequest = on_dump_request,
        .VMDeath = on_vm_death,
    };
    bool ready = AGENT_OK((*jvmti)->AddCapabilities(jvmti, &capabilities)) &&
                 AGENT_OK((*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks)) &&
                 enable(jvmti, JVMTI_EVENT_VM_INIT) && enable(jvmti, JVMTI_EVENT_VM_DEATH);
    return ready ? JNI_OK : JNI_ERR;
}
