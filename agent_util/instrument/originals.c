/* Mends the "original" bytes that HotSpot offers when it retransforms a class. Unless a hook
 * changed the class as it loaded, the JVM has not kept them, and rebuilds them from the loaded
 * class. */
#include <stdlib.h>
#include <string.h>

#include "private.h"

/* The class that is being retransformed. Until that is done, it still has its parameter names. */
struct old_class {
    JNIEnv *jni;
    jclass klass;
    jint method_count;
    jmethodID *methods;
    bool failed;
};

static jmethodID find_method(const struct old_class *old, const char *name, const char *descriptor)
{
    jvmtiEnv *jvmti = instrument_env;
    jmethodID found = NULL; /* not by GetMethodID, which would initialise the class */
    for (jint i = 0; i < old->method_count && !found; i++) {
        char *its_name, *its_descriptor;
        if (!AGENT_OK(
                (*jvmti)->GetMethodName(jvmti, old->methods[i], &its_name, &its_descriptor, NULL)))
            break;
        if (strcmp(name, its_name) == 0 && strcmp(descriptor, its_descriptor) == 0)
            found = old->methods[i];
        agent_release(jvmti, its_name);
        agent_release(jvmti, its_descriptor);
    }
    return found;
}

static void add_parameter(JNIEnv *jni, jobject parameter, struct classfile_parameters *list)
{
    jclass klass = (*jni)->GetObjectClass(jni, parameter);
    jfieldID name_field = (*jni)->GetFieldID(jni, klass, "name", "Ljava/lang/String;");
    jfieldID modifiers = (*jni)->GetFieldID(jni, klass, "modifiers", "I");
    jstring name = (*jni)->GetObjectField(jni, parameter, name_field);
    const char *text = name ? (*jni)->GetStringUTFChars(jni, name, NULL) : NULL;
    classfile_add_parameter(list, text ? text : "",
                            (uint16_t)(*jni)->GetIntField(jni, parameter, modifiers));
    if (text)
        (*jni)->ReleaseStringUTFChars(jni, name, text);
}

/* JVMTI has no function for this. Reflection has a native one, so no probe runs. */
static void list_parameters(void *context, const char *name, const char *descriptor,
                            struct classfile_parameters *list)
{
    struct old_class *old = context;
    JNIEnv *jni = old->jni;
    jvmtiEnv *jvmti = instrument_env;
    jmethodID method = descriptor[1] == ')' ? NULL : find_method(old, name, descriptor);
    jint access;
    if (!method || !AGENT_OK((*jvmti)->GetMethodModifiers(jvmti, method, &access)))
        return;
    if ((*jni)->PushLocalFrame(jni, 3 * CLASSFILE_MAX_VALUES) == JNI_OK) {
        jobject reflected =
            (*jni)->ToReflectedMethod(jni, old->klass, method, (access & JVM_ACC_STATIC) != 0);
        jmethodID get =
            reflected ? (*jni)->GetMethodID(jni, (*jni)->GetObjectClass(jni, reflected),
                                            "getParameters0", "()[Ljava/lang/reflect/Parameter;")
                      : NULL;
        jobjectArray parameters = get ? (*jni)->CallObjectMethod(jni, reflected, get) : NULL;
        bool found = !(*jni)->ExceptionCheck(jni) && parameters;
        jsize count = found ? (*jni)->GetArrayLength(jni, parameters) : 0;
        for (jsize i = 0; i < count && !(*jni)->ExceptionCheck(jni); i++)
            add_parameter(jni, (*jni)->GetObjectArrayElement(jni, parameters, i), list);
        (*jni)->PopLocalFrame(jni, NULL);
    }
    old->failed |= (*jni)->ExceptionCheck(jni);
    (*jni)->ExceptionClear(jni);
}

/* Before JDK 19 the rebuilt bytes lack MethodParameters (JDK-8240908), though not its constants. */
static bool restore_parameters(JNIEnv *jni, jclass klass, const struct instrument_load *load)
{
    static const char attribute[] = "MethodParameters";
    if (instrument_java_version >= 19 ||
        !memmem(load->data, load->size, attribute, strlen(attribute)))
        return false;
    jvmtiEnv *jvmti = instrument_env;
    struct old_class old = {.jni = jni, .klass = klass};
    if (!instrument_link(jni, klass) ||
        !AGENT_OK((*jvmti)->GetClassMethods(jvmti, klass, &old.method_count, &old.methods)))
        return false;
    struct classfile_bytes bytes = {0};
    bool restored =
        classfile_restore_parameters(load->data, load->size, list_parameters, &old, &bytes) &&
        instrument_answer(load, bytes.data, bytes.size);
    free(bytes.data);
    agent_release(jvmti, old.methods);
    if (old.failed && agent_first_time(attribute))
        agent_warn("a method of %s loses its parameter names, as does any other whose types cannot "
                   "be loaded",
                   load->name);
    return restored;
}

/* Does the class have a NaN constant? Retransforming merges the old constants with the new, and
 * HotSpot takes each NaN for a new constant. The next retransformation's bytes are rebuilt from the
 * merged constants. So the NaNs double each time, and the tenth attach would take minutes. The
 * remedy is to answer the event with a copy of the bytes: that counts as a change, so the JVM keeps
 * the bytes and no longer rebuilds them. */
static bool has_nan(const unsigned char *data, jint size)
{
    static const char float_nan[] = "\x04\x7f\xc0", double_nan[] = "\x06\x7f\xf8";
    /* The second byte of both patterns, 0x7f, is rare, so memchr is many times quicker than
     * memmem. */
    for (jint i = 1; i + 2 < size; i++) {
        const unsigned char *found = memchr(data + i, 0x7f, size - 2 - i);
        if (!found)
            break;
        if (memcmp(found - 1, float_nan, 4) == 0 || memcmp(found - 1, double_nan, 4) == 0)
            return true;
        i = (jint)(found - data);
    }
    return false;
}

void instrument_mend_original(JNIEnv *jni, jclass klass, const struct instrument_load *load)
{
    if (!restore_parameters(jni, klass, load) && has_nan(load->data, load->size))
        instrument_answer(load, load->data, load->size);
}
