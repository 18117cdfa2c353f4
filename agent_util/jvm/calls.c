/* Chores that go through JNI. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "jvm/internal.h"

bool agent_check_jni(JNIEnv *jni, const char *doing)
{
    if (!(*jni)->ExceptionCheck(jni))
        return true;
    jthrowable thrown = (*jni)->ExceptionOccurred(jni);
    (*jni)->ExceptionClear(jni);
    if (agent_first_time(doing)) {
        /* The class alone: getMessage would run Java code, perhaps with no heap left. */
        jclass klass = (*jni)->GetObjectClass(jni, thrown);
        char *name = agent_own_env ? agent_class_name(agent_own_env, klass) : NULL;
        agent_fail("Cannot %s: %s", doing, name ? name : "an exception");
        free(name);
        (*jni)->DeleteLocalRef(jni, klass);
    }
    (*jni)->DeleteLocalRef(jni, thrown);
    return false;
}

static jvalue invoke(JNIEnv *jni, jclass klass, jobject object, jmethodID id, char type,
                     va_list args)
{
    jvalue result = {.j = 0};
    if (!object)
        result.l = (*jni)->CallStaticObjectMethodV(jni, klass, id, args);
    else if (type == 'Z')
        result.z = (*jni)->CallBooleanMethodV(jni, object, id, args);
    else if (type == 'I')
        result.i = (*jni)->CallIntMethodV(jni, object, id, args);
    else if (type == 'J')
        result.j = (*jni)->CallLongMethodV(jni, object, id, args);
    else
        result.l = (*jni)->CallObjectMethodV(jni, object, id, args);
    return result;
}

jvalue agent_call(JNIEnv *jni, const char *class_name, jobject object, const char *method,
                  const char *descriptor, ...)
{
    jvalue result = {.j = 0};
    jclass klass = class_name ? (*jni)->FindClass(jni, class_name)
                   : object   ? (*jni)->GetObjectClass(jni, object)
                              : NULL;
    jmethodID id = !klass   ? NULL
                   : object ? (*jni)->GetMethodID(jni, klass, method, descriptor)
                            : (*jni)->GetStaticMethodID(jni, klass, method, descriptor);
    va_list args;
    va_start(args, descriptor);
    if (id)
        result = invoke(jni, klass, object, id, strchr(descriptor, ')')[1], args);
    va_end(args);
    if ((*jni)->ExceptionCheck(jni))
        result.j = 0;
    (*jni)->ExceptionClear(jni);
    (*jni)->DeleteLocalRef(jni, klass);
    return result;
}

char *agent_string(JNIEnv *jni, jstring string)
{
    const char *text = string ? (*jni)->GetStringUTFChars(jni, string, NULL) : NULL;
    char *copy = text ? agent_strdup(text) : NULL;
    if (text)
        (*jni)->ReleaseStringUTFChars(jni, string, text);
    agent_check_jni(jni, "read a string");
    return copy;
}

jthread agent_new_thread(JNIEnv *jni, const char *role)
{
    char name[128];
    snprintf(name, sizeof name, "%s %s", agent_name, role);
    jclass klass = (*jni)->FindClass(jni, "java/lang/Thread");
    jmethodID init = klass ? (*jni)->GetMethodID(jni, klass, "<init>", "(Ljava/lang/String;)V") : 0;
    jstring text = init ? (*jni)->NewStringUTF(jni, name) : NULL;
    jthread thread = text ? (*jni)->NewObject(jni, klass, init, text) : NULL;
    return agent_check_jni(jni, "create a thread") ? thread : NULL;
}

/* The class just below Object. FindClass may ask a loader, and so needs room in the Java heap. */
static jclass topmost_class(JNIEnv *jni, jobject object)
{
    jclass klass = (*jni)->GetObjectClass(jni, object), parent = (*jni)->GetSuperclass(jni, klass);
    for (jclass above; (above = (*jni)->GetSuperclass(jni, parent)); parent = above) {
        (*jni)->DeleteLocalRef(jni, klass);
        klass = parent;
    }
    (*jni)->DeleteLocalRef(jni, parent);
    return klass;
}

jlong agent_java_thread_id(JNIEnv *jni, jthread thread)
{
    static _Atomic(jfieldID) tid;
    if (!tid && thread) {
        jclass thread_class = topmost_class(jni, thread); /* a subclass may have its own tid */
        tid = (*jni)->GetFieldID(jni, thread_class, "tid", "J");
        agent_check_jni(jni, "find Thread.tid");
        (*jni)->DeleteLocalRef(jni, thread_class);
    }
    return tid && thread ? (*jni)->GetLongField(jni, thread, tid) : 0;
}
