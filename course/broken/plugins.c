/* BROKEN. At exit, names the method that threw last. The program throws on one thread only. */
#include "broken.h"

static jmethodID last;

static void JNICALL on_exception(jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method,
                                 jlocation location, jobject exception, jmethodID catch_method,
                                 jlocation catch_location)
{
    last = method;
}

static void JNICALL on_vm_death(jvmtiEnv *env, JNIEnv *jni)
{
    char *name;
    if (last && ok((*jvmti)->GetMethodName(jvmti, last, &name, NULL, NULL))) {
        printf("The last to throw was %s\n", name);
        ok((*jvmti)->Deallocate(jvmti, (unsigned char *)name));
    }
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    return start(vm, (jvmtiCapabilities){.can_generate_exception_events = 1},
                 (jvmtiEventCallbacks){.Exception = on_exception, .VMDeath = on_vm_death},
                 (jvmtiEvent[]){JVMTI_EVENT_EXCEPTION, JVMTI_EVENT_VM_DEATH, 0});
}
