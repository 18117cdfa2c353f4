/* The native methods that allocation probes call. */
#include <stdlib.h>

#include "tracking.h"

#define CLONE "clone", "()Ljava/lang/Object;"

static jmethodID object_clone;

static jlong size_of(jobject object)
{
    jvmtiEnv *jvmti = tracking_env;
    jlong size = 0;
    AGENT_OK((*jvmti)->GetObjectSize(jvmti, object, &size));
    return size;
}

static int32_t number_of(jint high, jint low)
{
    return high / PROBE_KINDS * PROBE_HALF + low;
}

/* Runs right after `new`, when the verifier does not yet allow the object to be passed to a method.
 * If the constructor throws, this call is the only record of the object. The object is counted at a
 * site of one frame, so that no object needs two stack walks. */
static void JNICALL count_new(JNIEnv *jni, jclass hook, jint high, jint low)
{
    if (!tracking_enter())
        return;
    struct site *site = shortcuts_site_of_probe(jni, number_of(high, low));
    if (site)
        site->usual++;
    agent_leave();
}

/* Runs after the constructor. count_new has already counted the object at a site of one frame. That
 * count stands, unless the site needs more frames, or the object's size differs from the site's
 * usual size, as can happen with two classes of one name. */
static void add_instance(JNIEnv *jni, jobject object, const struct sighting *seen)
{
    struct site *at_new = shortcuts_site_of_probe(jni, seen->probe);
    if (!at_new) {
        if (agent_filters_stacks()) /* the one frame has failed under=, but a caller may pass */
            live_count_and_add(jni, shortcuts_site(jni, seen), object, size_of(object));
        return;
    }
    int64_t size = at_new->is_of_jdk_type && at_new->size ? at_new->size : size_of(object);
    if (sites_is_usual(at_new, size) && tracking.depth <= 1) {
        live_add(jni, object, at_new);
    } else {
        at_new->usual--;
        live_count_and_add(jni, shortcuts_site(jni, seen), object, size);
    }
}

static void add_any(JNIEnv *jni, jobject object, struct sighting seen, enum probe_kind kind);

static void add_inner_arrays(JNIEnv *jni, jobjectArray outer, struct sighting seen)
{
    if ((*jni)->PushLocalFrame(jni, 2) != JNI_OK) { /* there can be 255 levels */
        (*jni)->ExceptionClear(jni);
        return;
    }
    jsize length = (*jni)->GetArrayLength(jni, outer);
    for (jsize i = 0; i < length; i++) {
        jobject inner = (*jni)->GetObjectArrayElement(jni, outer, i);
        if ((*jni)->ExceptionCheck(jni) || !inner)
            break;
        add_any(jni, inner, seen, PROBE_NESTED);
        (*jni)->DeleteLocalRef(jni, inner);
    }
    (*jni)->PopLocalFrame(jni, NULL);
}

static bool is_new(JNIEnv *jni, jclass klass, enum probe_kind kind)
{
    jboolean is_array;
    jvmtiEnv *jvmti = tracking_env;
    if (kind != PROBE_CLONE ||
        (AGENT_OK((*jvmti)->IsArrayClass(jvmti, klass, &is_array)) && is_array))
        return true;
    /* An override of clone has probes of its own for whatever it allocates. */
    jmethodID clone = (*jni)->GetMethodID(jni, klass, CLONE);
    return agent_check_jni(jni, "find a clone method") && clone == object_clone;
}

static void add_any(JNIEnv *jni, jobject object, struct sighting seen, enum probe_kind kind)
{
    seen.klass = (*jni)->GetObjectClass(jni, object);
    if (is_new(jni, seen.klass, kind))
        live_count_and_add(jni, shortcuts_site(jni, &seen), object, size_of(object));
    char *type = kind == PROBE_NESTED ? agent_class_signature(tracking_env, seen.klass) : NULL;
    if (type && type[1] == '[')
        add_inner_arrays(jni, object, seen);
    free(type);
    (*jni)->DeleteLocalRef(jni, seen.klass);
}

/* `thread` is 0 in a method that keeps no calling context. */
static void JNICALL add_object(JNIEnv *jni, jclass hook, jobject object, jint high, jint low,
                               jlong thread)
{
    if (!object || !tracking_enter())
        return;
    int32_t probe = number_of(high, low);
    enum probe_kind kind = high % PROBE_KINDS;
    /* At a depth of 1, a probe needs no calling context. */
    struct sighting seen = {probe, .depth = tracking.depth, .has_context = tracking.depth <= 1};
    if (thread && rewriting_has_context())
        seen.has_context = context_of_callers(thread, &seen.context, tracking.depth - 1);
    if (kind == PROBE_INSTANCE)
        add_instance(jni, object, &seen);
    else if (kind == PROBE_ARRAY && tracking.depth <= 1)
        live_count_and_add(jni, shortcuts_site_of_probe(jni, probe), object, size_of(object));
    else if (kind == PROBE_ARRAY)
        live_count_and_add(jni, shortcuts_site(jni, &seen), object, size_of(object));
    else
        add_any(jni, object, seen, kind);
    agent_leave();
}

/* A lambda's class never comes to ClassFileLoadHook, yet it has the `new` of Foo::new. So the JDK's
 * code that makes the class file is given a probe, which passes it through here. */
static jbyteArray JNICALL lambda_class(JNIEnv *jni, jclass hook, jbyteArray original)
{
    if (!agent_enter())
        return original;
    jbyteArray rewritten = NULL;
    jsize size = (*jni)->GetArrayLength(jni, original);
    jbyte *data = (*jni)->GetByteArrayElements(jni, original, NULL);
    struct classfile_bytes bytes;
    if (data && rewriting_lambda((uint8_t *)data, size, &bytes)) {
        rewritten = (*jni)->NewByteArray(jni, (jsize)bytes.size);
        if (rewritten)
            (*jni)->SetByteArrayRegion(jni, rewritten, 0, (jsize)bytes.size, (jbyte *)bytes.data);
        free(bytes.data);
    }
    agent_check_jni(jni, "rewrite the class of a lambda");
    if (data)
        (*jni)->ReleaseByteArrayElements(jni, original, data, JNI_ABORT);
    agent_leave();
    return rewritten ? rewritten : original;
}

bool probes_define_hook(JNIEnv *jni)
{
    const JNINativeMethod natives[] = {
        {"countNew", "(II)V", (void *)count_new},
        {"addObject", "(Ljava/lang/Object;IIJ)V", (void *)add_object},
        {"lambdaClass", "([B)[B", (void *)lambda_class},
    };
    jclass hook = instrument_define_hook(jni);
    jclass base = hook ? (*jni)->GetSuperclass(jni, hook) : NULL;
    if (!base || !instrument_register_natives(jni, base, natives, sizeof natives / sizeof *natives))
        return false;
    object_clone = (*jni)->GetMethodID(jni, (*jni)->GetSuperclass(jni, base), CLONE);
    return agent_check_jni(jni, "find Object.clone") && context_start(jni, base);
}
