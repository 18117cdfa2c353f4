#include <stdlib.h>
#include <string.h>

#include "launcher.h"

static bool keeps_jvm_alive(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    jvmtiThreadInfo info;
    if (!AGENT_OK((*jvmti)->GetThreadInfo(jvmti, thread, &info)))
        return false;
    agent_release(jvmti, info.name);
    (*jni)->DeleteLocalRef(jni, info.thread_group);
    (*jni)->DeleteLocalRef(jni, info.context_class_loader);
    return !info.is_daemon;
}

bool launcher_has_to_wait(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    char *name = agent_thread_name(jvmti, jni, thread);
    bool is_launcher = name && strcmp(name, "DestroyJavaVM") == 0;
    free(name);
    if (!is_launcher)
        return false;

    jint count, keepers = 0;
    jthread *threads = agent_all_threads(jvmti, jni, &count);
    for (jint i = 0; i < count; i++) {
        keepers += keeps_jvm_alive(jvmti, jni, threads[i]);
        (*jni)->DeleteLocalRef(jni, threads[i]);
    }
    agent_release(jvmti, threads);
    return keepers > 1; /* the launcher's thread is one of them */
}
