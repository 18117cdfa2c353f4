/* Holds a thread up in ThreadEnd, by calling its method lastWords if it has one. */
#include <jvmti.h>

static void JNICALL on_thread_end(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    jclass klass = (*jni)->GetObjectClass(jni, thread);
    jmethodID last_words = (*jni)->GetMethodID(jni, klass, "lastWords", "()V");
    if (last_words)
        (*jni)->CallVoidMethod(jni, thread, last_words);
    (*jni)->ExceptionClear(jni);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    jvmtiEnv *jvmti;
    jvmtiEventCallbacks callbacks = {.ThreadEnd = on_thread_end};
    return (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) ||
           (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks) ||
           (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_THREAD_END, NULL);
}
