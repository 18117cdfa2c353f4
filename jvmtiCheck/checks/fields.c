/* The jfieldID of a static field points into its class's own memory, and the JVM follows such an ID
 * without a check. So before the call, the ID is looked for among the fields of the class. */
#include <stdlib.h>

#include "checks/checks.h"

static bool is_listed(const struct listed_fields *listed, jfieldID field)
{
    for (jint i = 0; i < listed->count; i++) {
        if (listed->ids[i] == field)
            return true;
    }
    return false;
}

/* Lists the fields that the class itself declares. False if the JVM cannot. */
static bool list_fields(struct thread *thread, jclass klass)
{
    struct listed_fields listed = {.klass = klass, .visit = thread->visits};
    if ((*own_env)->GetClassFields(own_env, klass, &listed.count, &listed.ids) != JVMTI_ERROR_NONE)
        return false;
    agent_release(own_env, thread->listed.ids);
    thread->listed = listed;
    return true;
}

/* Also true if that cannot be told. */
static bool is_inherited(struct thread *thread, jclass klass, jfieldID field)
{
    JNIEnv *jni = this_threads_jni();
    if (!jni || (*jni)->ExceptionCheck(jni) || (*jni)->PushLocalFrame(jni, 16) != JNI_OK)
        return true;
    struct agent_supertypes types = agent_supertypes_of(own_env, jni, klass);
    bool is_found = !types.all;
    for (size_t i = 1; i < types.count && !is_found; i++)
        is_found = !list_fields(thread, types.all[i]) || is_listed(&thread->listed, field);
    thread->listed.klass = klass; /* a supertype's fields are also good for this class */
    free(types.all);
    (*jni)->PopLocalFrame(jni, NULL);
    return is_found;
}

bool check_field(struct call *call, jclass klass, jfieldID field)
{
    /* An ID that is no aligned address is an instance field's offset, which the JVM does check. */
    if (!field || (uintptr_t)field % 4 != 0 || call->thread->is_shared)
        return true;
    /* An agent asks about one field of a class after another, so the last list mostly serves. */
    struct thread *thread = call->thread;
    const struct listed_fields *listed = &thread->listed;
    if (listed->klass == klass && listed->visit == thread->visits && is_listed(listed, field))
        return true;
    if (!list_fields(thread, klass) || is_listed(listed, field) ||
        is_inherited(thread, klass, field))
        return true;
    report_stale_field(call);
    return refuse(call, JVMTI_ERROR_INVALID_FIELDID);
}
