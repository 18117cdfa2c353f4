/* A test agent. On attach, it prints the length of the bytecode that Puppet.work has now. */
#include "agent_util.h"

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *args, void *reserved)
{
    jvmtiEnv *jvmti;
    JNIEnv *jni;
    if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK ||
        (*vm)->GetEnv(vm, (void **)&jni, JNI_VERSION_1_8) != JNI_OK)
        return JNI_ERR;
    jclass puppet = (*jni)->FindClass(jni, "Puppet");
    jmethodID work = (*jni)->GetStaticMethodID(jni, puppet, "work", "()V");
    jlocation first, last;
    check_jvmti_error(jvmti, (*jvmti)->GetMethodLocation(jvmti, work, &first, &last), "location");
    stdout_message("code size %d\n", (int)last + 1);
    return JNI_OK;
}
