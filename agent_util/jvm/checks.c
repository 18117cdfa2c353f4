/* Checked calls into the JVM. */
#include <string.h>

#include "jvm/internal.h"

jvmtiEnv *agent_own_env;
JavaVM *agent_vm;

bool agent_init(JavaVM *vm, const char *name)
{
    agent_vm = vm;
    agent_name = name;
    /* JVMTI_VERSION would mean the build JDK's version, which an older JVM refuses. */
    return agent_own_env ||
           (*vm)->GetEnv(vm, (void **)&agent_own_env, JVMTI_VERSION_1_2) == JNI_OK ||
           agent_fail("This JVM has no JVMTI 1.2");
}

bool agent_check(jvmtiError error, const char *call)
{
    return agent_check_with(error, "", call);
}

bool agent_check_with(jvmtiError error, const char *prefix, const char *call)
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
    agent_fail("JVMTI: %d(%s): %s%s", error, name ? name : "Unknown", prefix,
               arrow ? arrow + 2 : call);
    if (name)
        (*jvmti)->Deallocate(jvmti, (unsigned char *)name);
    return false;
}
