/* hello: says when a thread is blocked on a monitor. A whole agent, with nothing but jvmti.h. */
#include <stdbool.h>
#include <stdio.h>

#include <jvmti.h>

/* True if a JVMTI call has succeeded. Otherwise prints the name of the error. */
static bool ok(jvmtiEnv *jvmti, jvmtiError error)
{
    if (error == JVMTI_ERROR_NONE)
        return true;
    char *name = NULL;
    (*jvmti)->GetErrorName(jvmti, error, &name);
    fprintf(stderr, "ERROR: %s\n", name ? name : "unknown");
    (*jvmti)->Deallocate(jvmti, (unsigned char *)name);
    return false;
}

static bool enable(jvmtiEnv *jvmti, jvmtiEvent event)
{
    return ok(jvmti, (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, event, NULL));
}

static void JNICALL on_vm_init(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    puts("Hello, JVM");
    enable(jvmti, JVMTI_EVENT_MONITOR_CONTENDED_ENTER);
}

/* Runs on the thread that is about to block, so many threads can be here at once. */
static void JNICALL on_contended_enter(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject object)
{
    jclass klass = (*jni)->GetObjectClass(jni, object);
    char *signature;
    if (!ok(jvmti, (*jvmti)->GetClassSignature(jvmti, klass, &signature, NULL)))
        return;
    printf("A thread is blocked on %s\n", signature);
    ok(jvmti, (*jvmti)->Deallocate(jvmti, (unsigned char *)signature));
}

static void JNICALL on_vm_death(jvmtiEnv *jvmti, JNIEnv *jni)
{
    puts("Goodbye, JVM");
    fflush(stdout);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    jvmtiEnv *jvmti;
    if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK)
        return JNI_ERR;

    jvmtiCapabilities capabilities = {.can_generate_monitor_events = 1};
    jvmtiEventCallbacks callbacks = {
        .VMInit = on_vm_init,
        .MonitorContendedEnter = on_contended_enter,
        .VMDeath = on_vm_death,
    };
    bool ready = ok(jvmti, (*jvmti)->AddCapabilities(jvmti, &capabilities)) &&
                 ok(jvmti, (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks)) &&
                 enable(jvmti, JVMTI_EVENT_VM_INIT) && enable(jvmti, JVMTI_EVENT_VM_DEATH);
    return ready ? JNI_OK : JNI_ERR;
}
