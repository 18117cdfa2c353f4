/* Links classes, for which JVMTI has no function. */
#include "private.h"

jint instrument_status(jclass klass)
{
    jvmtiEnv *jvmti = instrument_env;
    jint status;
    return AGENT_OK((*jvmti)->GetClassStatus(jvmti, klass, &status)) ? status
                                                                     : JVMTI_CLASS_STATUS_ERROR;
}

/* To list a class's public fields, the JVM links it. */
bool instrument_link(JNIEnv *jni, jclass klass)
{
    if (instrument_status(klass) & JVMTI_CLASS_STATUS_PREPARED)
        return true;
    const char *descriptor = "(Z)[Ljava/lang/reflect/Field;";
    (*jni)->DeleteLocalRef(
        jni, agent_call(jni, NULL, klass, "getDeclaredFields0", descriptor, JNI_TRUE).l);
    return instrument_status(klass) & JVMTI_CLASS_STATUS_PREPARED;
}
