/* A handler of atexit is not told the process's status. A JVM gets a status other than 0 in two
 * ways, which are watched here. System.exit and a signal end in the native method Shutdown.halt0.
 * And if main throws, the launcher detaches main's thread with the exception pending, and exits
 * with 1. */
#include "status.h"

#include <stdlib.h>

typedef void(JNICALL *halt_function)(JNIEnv *jni, jclass klass, jint status);

static halt_function jvm_halt;
static const struct thread *main_thread;
static _Atomic jint status;

static void JNICALL halt(JNIEnv *jni, jclass klass, jint given)
{
    status = given;
    jvm_halt(jni, klass, given);
}

static void JNICALL on_bind(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jmethodID method,
                            void *address, void **new_address)
{
    char *name;
    jclass klass;
    if (!jni || (*jvmti)->GetMethodName(jvmti, method, &name, NULL, NULL) != JVMTI_ERROR_NONE)
        return; /* too early for names, and for halt0 */
    if (strcmp(name, "halt0") == 0 &&
        AGENT_OK((*jvmti)->GetMethodDeclaringClass(jvmti, method, &klass))) {
        char *class_name = agent_class_name(jvmti, klass);
        if (class_name && strcmp(class_name, "java/lang/Shutdown") == 0) {
            jvm_halt = (halt_function)address;
            *new_address = (void *)halt;
        }
        free(class_name);
    }
    agent_release(jvmti, name);
}

bool status_watch(void)
{
    const jvmtiCapabilities capabilities = {.can_generate_native_method_bind_events = 1};
    const jvmtiEventCallbacks callbacks = {.NativeMethodBind = on_bind};
    main_thread = this_thread();
    return agent_set_up_env(java_vm, &own_env, &capabilities, &callbacks) &&
           agent_set_events(own_env, JVMTI_ENABLE,
                            (jvmtiEvent[]){JVMTI_EVENT_NATIVE_METHOD_BIND, 0});
}

void status_note_detach(void)
{
    JNIEnv *jni = main_thread && this_thread() == main_thread ? this_threads_jni() : NULL;
    if (jni && (*jni)->ExceptionCheck(jni))
        status = 1;
}

bool status_is_zero(void)
{
    return status == 0;
}
