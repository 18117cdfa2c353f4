/* BROKEN. Adds up the lengths of the exceptions' messages. At exit it prints the sum, frees its
 * memory, and says goodbye to the program. */
#include <stdlib.h>

#include "broken.h"

static jrawMonitorID lock; /* guards the next */
static long long *total;

static void JNICALL on_exception(jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method,
                                 jlocation location, jobject exception, jmethodID catch_method,
                                 jlocation catch_location)
{
    jmethodID get = (*jni)->GetMethodID(jni, (*jni)->GetObjectClass(jni, exception), "getMessage",
                                        "()Ljava/lang/String;");
    jstring message = get ? (*jni)->CallObjectMethod(jni, exception, get) : NULL;
    jint length = returned(jni) && message ? (*jni)->GetStringLength(jni, message) : 0;
    ok((*jvmti)->RawMonitorEnter(jvmti, lock));
    *total += length;
    ok((*jvmti)->RawMonitorExit(jvmti, lock));
}

static void JNICALL on_vm_death(jvmtiEnv *env, JNIEnv *jni)
{
    ok((*jvmti)->RawMonitorEnter(jvmti, lock));
    printf("The messages have %lld characters\n", *total);
    free(total);
    total = NULL;
    ok((*jvmti)->RawMonitorExit(jvmti, lock));

    jclass faults = (*jni)->FindClass(jni, "Faults");
    jmethodID goodbye = faults ? (*jni)->GetStaticMethodID(jni, faults, "goodbye", "()V") : NULL;
    if (goodbye)
        (*jni)->CallStaticVoidMethod(jni, faults, goodbye);
    returned(jni);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    total = calloc(1, sizeof *total);
    jint status = start(vm, (jvmtiCapabilities){.can_generate_exception_events = 1},
                        (jvmtiEventCallbacks){.Exception = on_exception, .VMDeath = on_vm_death},
                        (jvmtiEvent[]){JVMTI_EVENT_EXCEPTION, JVMTI_EVENT_VM_DEATH, 0});
    bool ready = total && status == JNI_OK && ok((*jvmti)->CreateRawMonitor(jvmti, "lock", &lock));
    return ready ? JNI_OK : JNI_ERR;
}
