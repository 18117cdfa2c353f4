/* BROKEN on purpose: an agent for jvmtiCheck to look at. When a thread is blocked on an object of a
 * class named Gate, the agent makes the mistake with which the thread's name begins. */
#include <stdbool.h>
#include <string.h>

#include <jvmti.h>

static jrawMonitorID lock;

static bool begins(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static void JNICALL on_blocked(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject object)
{
    char *signature;
    jvmtiThreadInfo info;
    jclass klass = (*jni)->GetObjectClass(jni, object);
    if ((*jvmti)->GetClassSignature(jvmti, klass, &signature, NULL) != JVMTI_ERROR_NONE)
        return;
    if (!strstr(signature, "Gate;") ||
        (*jvmti)->GetThreadInfo(jvmti, thread, &info) != JVMTI_ERROR_NONE) {
        (*jvmti)->Deallocate(jvmti, (unsigned char *)signature);
        return;
    }
    bool leaks_name = begins(info.name, "leak"), leaks_signature = begins(info.name, "class");
    bool frees_twice = begins(info.name, "twice"), holds_lock = begins(info.name, "hold");

    (*jvmti)->RawMonitorEnter(jvmti, lock);
    if (!holds_lock)
        (*jvmti)->RawMonitorExit(jvmti, lock);
    if (!leaks_name)
        (*jvmti)->Deallocate(jvmti, (unsigned char *)info.name);
    if (frees_twice)
        (*jvmti)->Deallocate(jvmti, (unsigned char *)info.name);
    if (!leaks_signature)
        (*jvmti)->Deallocate(jvmti, (unsigned char *)signature);
}

static void JNICALL on_vm_init(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_MONITOR_CONTENDED_ENTER,
                                       NULL);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    jvmtiEnv *jvmti;
    jvmtiCapabilities capabilities = {.can_generate_monitor_events = 1};
    jvmtiEventCallbacks callbacks = {.VMInit = on_vm_init, .MonitorContendedEnter = on_blocked};
    bool failed =
        (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK ||
        (*jvmti)->CreateRawMonitor(jvmti, "lock", &lock) ||
        (*jvmti)->AddCapabilities(jvmti, &capabilities) ||
        (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks) ||
        (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_VM_INIT, NULL);
    return failed ? JNI_ERR : JNI_OK;
}
