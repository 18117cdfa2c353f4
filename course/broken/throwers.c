/* BROKEN. Counts the exceptions that are thrown by generic methods named `fail`. */
#include <string.h>

#include "broken.h"

static _Atomic long long failures;

static void JNICALL on_exception(jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method,
                                 jlocation location, jobject exception, jmethodID catch_method,
                                 jlocation catch_location)
{
    char *name, *descriptor, *generic;
    if (!ok((*jvmti)->GetMethodName(jvmti, method, &name, &descriptor, &generic)))
        return;
    if (generic && strcmp(name, "fail") == 0)
        failures++;
    ok((*jvmti)->Deallocate(jvmti, (unsigned char *)name));
}

static void JNICALL on_vm_death(jvmtiEnv *env, JNIEnv *jni)
{
    printf("%lld failures\n", (long long)failures);
    fflush(stdout);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    return start(vm, (jvmtiCapabilities){.can_generate_exception_events = 1},
                 (jvmtiEventCallbacks){.Exception = on_exception, .VMDeath = on_vm_death},
                 (jvmtiEvent[]){JVMTI_EVENT_EXCEPTION, JVMTI_EVENT_VM_DEATH, 0});
}
