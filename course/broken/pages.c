/* BROKEN. At exit, reads each page of the program's, and adds up their lengths. */
#include "broken.h"

static void JNICALL on_vm_death(jvmtiEnv *env, JNIEnv *jni)
{
    jclass faults = (*jni)->FindClass(jni, "Faults");
    jmethodID next = faults ? (*jni)->GetStaticMethodID(jni, faults, "nextPage", "()[B") : NULL;
    long long bytes = 0;
    while (next) {
        jbyteArray page = (*jni)->CallStaticObjectMethod(jni, faults, next);
        if (!returned(jni) || !page)
            break;
        bytes += (*jni)->GetArrayLength(jni, page);
    }
    if (returned(jni))
        printf("The pages have %lld bytes\n", bytes);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    return start(vm, (jvmtiCapabilities){0}, (jvmtiEventCallbacks){.VMDeath = on_vm_death},
                 (jvmtiEvent[]){JVMTI_EVENT_VM_DEATH, 0});
}
