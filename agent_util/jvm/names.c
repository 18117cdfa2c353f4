#include <stdlib.h>
#include <string.h>

#include "jvm/internal.h"

void agent_release(jvmtiEnv *jvmti, void *memory)
{
    AGENT_OK((*jvmti)->Deallocate(jvmti, memory));
}

void agent_release_variables(jvmtiEnv *jvmti, jvmtiLocalVariableEntry *table, jint count)
{
    for (jint i = 0; i < count; i++) {
        agent_release(jvmti, table[i].name);
        agent_release(jvmti, table[i].signature);
        agent_release(jvmti, table[i].generic_signature);
    }
    agent_release(jvmti, table);
}

/* Moves a string from JVMTI's memory to ours. */
static char *take(jvmtiEnv *jvmti, char *text)
{
    char *copy = agent_strdup(text ? text : "");
    agent_release(jvmti, text);
    return copy;
}

char *agent_class_signature(jvmtiEnv *jvmti, jclass klass)
{
    char *signature;
    if (!AGENT_OK((*jvmti)->GetClassSignature(jvmti, klass, &signature, NULL)))
        return NULL;
    return take(jvmti, signature);
}

char *agent_class_name(jvmtiEnv *jvmti, jclass klass)
{
    char *name = agent_class_signature(jvmti, klass);
    if (name && name[0] == 'L') {
        size_t size = strlen(name) - 2;
        memmove(name, name + 1, size);
        name[size] = '\0';
    }
    return name;
}

char *agent_class_type_name(jvmtiEnv *jvmti, jclass klass)
{
    char *signature = agent_class_signature(jvmti, klass);
    char *name = signature ? agent_type_name(signature) : NULL;
    free(signature);
    return name;
}

const char *agent_state_name(jint state)
{
    if (state & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER)
        return "BLOCKED";
    if (state & JVMTI_THREAD_STATE_WAITING)
        return state & JVMTI_THREAD_STATE_WAITING_WITH_TIMEOUT ? "TIMED_WAITING" : "WAITING";
    return state & JVMTI_THREAD_STATE_IN_NATIVE ? "RUNNABLE in native code" : "RUNNABLE";
}

bool agent_is_filler(const char *signature)
{
    return signature && strstr(signature, "Ljdk/internal/vm/Filler");
}

char *agent_thread_name(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    jvmtiThreadInfo info;
    if (!AGENT_OK((*jvmti)->GetThreadInfo(jvmti, thread, &info)))
        return NULL;
    (*jni)->DeleteLocalRef(jni, info.thread_group);
    (*jni)->DeleteLocalRef(jni, info.context_class_loader);
    return take(jvmti, info.name);
}

/* The references exist already; -Xcheck:jni wants to have been told. HotSpot refuses a capacity
 * above 65,536, although it holds more, so a refusal is no error. */
void agent_declare_references(JNIEnv *jni, jint count)
{
    if ((*jni)->EnsureLocalCapacity(jni, count + 64) != JNI_OK)
        (*jni)->ExceptionClear(jni);
}

jclass *agent_loaded_classes(jvmtiEnv *jvmti, JNIEnv *jni, jint *count)
{
    jclass *classes;
    *count = 0;
    if (!AGENT_OK((*jvmti)->GetLoadedClasses(jvmti, count, &classes)))
        return NULL;
    agent_declare_references(jni, *count);
    return classes;
}

jthread *agent_all_threads(jvmtiEnv *jvmti, JNIEnv *jni, jint *count)
{
    jthread *threads;
    *count = 0;
    if (!AGENT_OK((*jvmti)->GetAllThreads(jvmti, count, &threads)))
        return NULL;
    agent_declare_references(jni, *count);
    return threads;
}
