/* Links and finds classes, for which JVMTI has no functions. */
#include <stdlib.h>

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

jclass instrument_class_beside(JNIEnv *jni, jclass klass, const char *name)
{
    jvmtiEnv *jvmti = instrument_env;
    jobject loader;
    char *dotted = agent_strdup(name);
    for (char *slash = dotted; slash && (slash = strchr(slash, '/'));)
        *slash = '.';
    jstring text = dotted ? (*jni)->NewStringUTF(jni, dotted) : NULL;
    free(dotted);
    if (!agent_check_jni(jni, "name a class") || !text ||
        !AGENT_OK((*jvmti)->GetClassLoader(jvmti, klass, &loader)))
        return NULL;
    const char *descriptor = "(Ljava/lang/String;ZLjava/lang/ClassLoader;)Ljava/lang/Class;";
    return agent_call(jni, "java/lang/Class", NULL, "forName", descriptor, text, JNI_FALSE, loader)
        .l;
}
