/* Holds the JVM's exit up for a second, before the agents that follow it hear of that exit. */
#include <jvmti.h>
#include <unistd.h>

static void JNICALL on_vm_death(jvmtiEnv *jvmti, JNIEnv *jni)
{
    sleep(1);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    jvmtiEnv *jvmti;
    jvmtiEventCallbacks callbacks = {.VMDeath = on_vm_death};
    return (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) ||
           (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks) ||
           (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_VM_DEATH, NULL);
}
