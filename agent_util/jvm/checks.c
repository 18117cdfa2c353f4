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

/* A table, because a GC or heap callback may not call GetErrorName. */
const char *agent_error_name(jvmtiError error)
{
#define NAMED(name) [JVMTI_ERROR_##name] = "JVMTI_ERROR_" #name
    /* clang-format off */
    static const char *const names[] = { /* those with a number are missing from older headers */
        NAMED(NONE), NAMED(INVALID_THREAD), NAMED(INVALID_THREAD_GROUP), NAMED(INVALID_PRIORITY),
        NAMED(THREAD_NOT_SUSPENDED), NAMED(THREAD_SUSPENDED), NAMED(THREAD_NOT_ALIVE),
        NAMED(INVALID_OBJECT), NAMED(INVALID_CLASS), NAMED(CLASS_NOT_PREPARED),
        NAMED(INVALID_METHODID), NAMED(INVALID_LOCATION), NAMED(INVALID_FIELDID),
        NAMED(INVALID_MODULE), NAMED(NO_MORE_FRAMES), NAMED(OPAQUE_FRAME), NAMED(TYPE_MISMATCH),
        NAMED(INVALID_SLOT), NAMED(DUPLICATE), NAMED(NOT_FOUND), NAMED(INVALID_MONITOR),
        NAMED(NOT_MONITOR_OWNER), NAMED(INTERRUPT), NAMED(INVALID_CLASS_FORMAT),
        NAMED(CIRCULAR_CLASS_DEFINITION), NAMED(FAILS_VERIFICATION),
        NAMED(UNSUPPORTED_REDEFINITION_METHOD_ADDED),
        NAMED(UNSUPPORTED_REDEFINITION_SCHEMA_CHANGED), NAMED(INVALID_TYPESTATE),
        NAMED(UNSUPPORTED_REDEFINITION_HIERARCHY_CHANGED),
        NAMED(UNSUPPORTED_REDEFINITION_METHOD_DELETED), NAMED(UNSUPPORTED_VERSION),
        NAMED(NAMES_DONT_MATCH), NAMED(UNSUPPORTED_REDEFINITION_CLASS_MODIFIERS_CHANGED),
        NAMED(UNSUPPORTED_REDEFINITION_METHOD_MODIFIERS_CHANGED),
        [73] = "JVMTI_ERROR_UNSUPPORTED_OPERATION", NAMED(UNMODIFIABLE_CLASS),
        NAMED(UNMODIFIABLE_MODULE), NAMED(NOT_AVAILABLE), NAMED(MUST_POSSESS_CAPABILITY),
        NAMED(NULL_POINTER), NAMED(ABSENT_INFORMATION), NAMED(INVALID_EVENT_TYPE),
        NAMED(ILLEGAL_ARGUMENT), NAMED(NATIVE_METHOD), NAMED(CLASS_LOADER_UNSUPPORTED),
        NAMED(OUT_OF_MEMORY), NAMED(ACCESS_DENIED), NAMED(WRONG_PHASE), NAMED(INTERNAL),
        NAMED(UNATTACHED_THREAD), NAMED(INVALID_ENVIRONMENT),
        [72] = "JVMTI_ERROR_UNSUPPORTED_REDEFINITION_CLASS_ATTRIBUTE_CHANGED",
    };
    /* clang-format on */
    return (size_t)error < sizeof names / sizeof *names && names[error] ? names[error] : "Unknown";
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
    if (error == JVMTI_ERROR_WRONG_PHASE && jvmti &&
        (*jvmti)->GetPhase(jvmti, &phase) == JVMTI_ERROR_NONE && phase == JVMTI_PHASE_DEAD)
        return false; /* a thread that outran the JVM's exit: the last report is made already */
    const char *arrow = strstr(call, "->");
    return agent_fail("JVMTI: %d(%s): %s%s", error, agent_error_name(error), prefix,
                      arrow ? arrow + 2 : call);
}
