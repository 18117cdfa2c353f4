/* At exit, fills the heap through local references that no heap walk shows. */
#include <jvmti.h>

static void JNICALL on_vm_death(jvmtiEnv *jvmti, JNIEnv *jni)
{
    jclass hoards = (*jni)->FindClass(jni, "Hoards");
    jmethodID page = (*jni)->GetStaticMethodID(jni, hoards, "page", "()[J");
    (*jni)->EnsureLocalCapacity(jni, 1000);
    while (!(*jni)->ExceptionCheck(jni))
        (*jni)->CallStaticObjectMethod(jni, hoards, page);
    (*jni)->ExceptionClear(jni);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    jvmtiEnv *jvmti;
    jvmtiEventCallbacks callbacks = {.VMDeath = on_vm_death};
    return (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) ||
           (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks) ||
           (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_VM_DEATH, NULL);
}
