/* Checked calls into the JVM. */
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "internal.h"

jvmtiEnv *agent_own_env;
static atomic_uint pauses;

bool agent_check(jvmtiError error, const char *call)
{
    if (error == JVMTI_ERROR_NONE)
        return true;
    if (!agent_first_time(call))
        return false;

    jvmtiEnv *jvmti = agent_own_env;
    jvmtiPhase phase = JVMTI_PHASE_LIVE;
    char *name = NULL;
    if (jvmti && (*jvmti)->GetPhase(jvmti, &phase) == JVMTI_ERROR_NONE && phase == JVMTI_PHASE_DEAD)
        return false; /* a thread that outran the JVM's exit: the last report is made already */
    if (jvmti)
        (*jvmti)->GetErrorName(jvmti, error, &name);
    const char *arrow = strstr(call, "->");
    agent_fail("JVMTI: %d(%s): %s", error, name ? name : "Unknown", arrow ? arrow + 2 : call);
    if (name)
        (*jvmti)->Deallocate(jvmti, (unsigned char *)name);
    return false;
}

bool agent_check_jni(JNIEnv *jni, const char *doing)
{
    if (!(*jni)->ExceptionCheck(jni))
        return true;
    jthrowable thrown = (*jni)->ExceptionOccurred(jni);
    (*jni)->ExceptionClear(jni);
    if (agent_first_time(doing)) {
        /* The class alone: getMessage would run Java code, perhaps with no heap left. */
        jclass klass = (*jni)->GetObjectClass(jni, thrown);
        char *name = agent_class_name(agent_own_env, klass);
        agent_fail("Cannot %s: %s", doing, name ? name : "an exception");
        free(name);
        (*jni)->DeleteLocalRef(jni, klass);
    }
    (*jni)->DeleteLocalRef(jni, thrown);
    return false;
}

void JNICALL agent_on_pause(jvmtiEnv *jvmti)
{
    pauses++;
}

/* The call succeeds even when it does nothing, so look for a pause. */
bool agent_force_collection(void)
{
    jvmtiEnv *jvmti = agent_own_env;
    jvmtiCapabilities capabilities = {.can_generate_garbage_collection_events = 1};
    jvmtiEvent event = JVMTI_EVENT_GARBAGE_COLLECTION_FINISH;
    unsigned before = pauses;
    return AGENT_OK((*jvmti)->AddCapabilities(jvmti, &capabilities)) &&
           AGENT_OK((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, event, NULL)) &&
           AGENT_OK((*jvmti)->ForceGarbageCollection(jvmti)) && pauses != before;
}

jthread agent_new_thread(JNIEnv *jni, const char *role)
{
    char name[128];
    snprintf(name, sizeof name, "%s %s", agent_name(), role);
    jclass klass = (*jni)->FindClass(jni, "java/lang/Thread");
    jmethodID init = klass ? (*jni)->GetMethodID(jni, klass, "<init>", "(Ljava/lang/String;)V") : 0;
    jstring text = init ? (*jni)->NewStringUTF(jni, name) : NULL;
    jthread thread = text ? (*jni)->NewObject(jni, klass, init, text) : NULL;
    return agent_check_jni(jni, "create a thread") ? thread : NULL;
}
