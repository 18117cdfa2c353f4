/* exceptionTracker: prints where each exception is thrown, and where it is caught. */
#include <stdio.h>

#include "agent_jvm.h"
#include "agent_options.h"
#include "agent_sections.h"

static const struct agent_option options[] = {
    {0},
};

static _Atomic long long throws, catches;

static void print_event(jvmtiEnv *jvmti, JNIEnv *jni, const char *verb, jobject exception,
                        jmethodID method)
{
    char *signature, *name;
    jclass klass = (*jni)->GetObjectClass(jni, exception);
    if (!AGENT_OK((*jvmti)->GetClassSignature(jvmti, klass, &signature, NULL)))
        return;
    if (AGENT_OK((*jvmti)->GetMethodName(jvmti, method, &name, NULL, NULL))) {
        printf("%s %s %s\n", name, verb, signature);
        AGENT_OK((*jvmti)->Deallocate(jvmti, (unsigned char *)name));
    }
    AGENT_OK((*jvmti)->Deallocate(jvmti, (unsigned char *)signature));
}

/* Runs on the throwing thread, while the thrower's frame is still on the stack. */
static void JNICALL on_exception(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jmethodID method,
                                 jlocation location, jobject exception, jmethodID catch_method,
                                 jlocation catch_location)
{
    if (!agent_enter())
        return;
    throws++;
    print_event(jvmti, jni, "throws", exception, method);
    agent_leave();
}

/* Runs on the same thread, just before the handler's first instruction. */
static void JNICALL on_exception_catch(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread,
                                       jmethodID method, jlocation location, jobject exception)
{
    if (!agent_enter())
        return;
    catches++;
    print_event(jvmti, jni, "catches", exception, method);
    agent_leave();
}

static bool enable(jvmtiEnv *jvmti, jvmtiEvent event)
{
    return AGENT_OK((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, event, NULL));
}

static void JNICALL on_vm_init(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    agent_sections_open();
    enable(jvmti, JVMTI_EVENT_EXCEPTION);
    enable(jvmti, JVMTI_EVENT_EXCEPTION_CATCH);
}

static void JNICALL on_vm_death(jvmtiEnv *jvmti, JNIEnv *jni)
{
    agent_sections_close();
    printf("%lld throws and %lld catches\n", throws, catches);
    fflush(stdout);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    jvmtiEnv *jvmti;
    if (!agent_init(vm, "exceptionTracker") || !agent_read_options(options, args) ||
        (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK)
        return JNI_ERR;

    jvmtiCapabilities capabilities = {.can_generate_exception_events = 1};
    jvmtiEventCallbacks callbacks = {
        .VMInit = on_vm_init,
        .Exception = on_exception,
        .ExceptionCatch = on_exception_catch,
        .VMDeath = on_vm_death,
    };
    bool ready = AGENT_OK((*jvmti)->AddCapabilities(jvmti, &capabilities)) &&
                 AGENT_OK((*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks)) &&
                 enable(jvmti, JVMTI_EVENT_VM_INIT) && enable(jvmti, JVMTI_EVENT_VM_DEATH);
    return ready ? JNI_OK : JNI_ERR;
}
