/* The native methods that allocation probes call. The hook leaves an object to them if it cannot
 * count the object by itself, and they then teach it to, through counters.c. */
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

static void find_class(JNIEnv *jni, jobject object, struct sighting *seen)
{
    seen->klass = (*jni)->GetObjectClass(jni, object);
    AGENT_OK((*tracking_env)->GetObjectHashCode(tracking_env, seen->klass, &seen->class_hash));
}

static int32_t number_of(jint high, jint low)
{
    return high / PROBE_KINDS * PROBE_HALF + low;
}

/* The site of one frame, for a probe that knows its type. */
static struct site *site_of_probe(JNIEnv *jni, int32_t probe)
{
    struct site *site = counters_site_of_probe(probe);
    if (site)
        return site;
    site = shortcuts_site(jni, &(struct sighting){probe, .depth = 1, .has_context = true});
    if (site && !tracking.thread_number)
        counters_add_probe(probe, site);
    return site;
}

/* Runs right after `new`, when the verifier does not yet allow the object to be passed to a method.
 * If the constructor throws, this call is the only record of the object. The object is counted at a
 * site of one frame, so that no object needs two stack walks. */
static void JNICALL count_new(JNIEnv *jni, jclass hook, jint high, jint low, jlong carrier)
{
    if (!tracking_enter())
        return;
    counters_take_row(carrier);
    struct site *site = site_of_probe(jni, number_of(high, low));
    if (site)
        site->usual++;
    agent_leave();
}

static void add_nested(JNIEnv *jni, jobject object, struct sighting seen);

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
        add_nested(jni, inner, seen);
        (*jni)->DeleteLocalRef(jni, inner);
    }
    (*jni)->PopLocalFrame(jni, NULL);
}

static bool has_inner_arrays(jclass klass)
{
    char *type = agent_class_signature(tracking_env, klass);
    bool has = type && type[1] == '[';
    free(type);
    return has;
}

static void add_nested(JNIEnv *jni, jobject object, struct sighting seen)
{
    find_class(jni, object, &seen);
    live_count_and_add(jni, shortcuts_site(jni, &seen), object, size_of(object));
    if (has_inner_arrays(seen.klass))
        add_inner_arrays(jni, object, seen);
    (*jni)->DeleteLocalRef(jni, seen.klass);
}

/* An override of clone has probes of its own for whatever it allocates. */
static bool overrides_clone(JNIEnv *jni, jclass klass)
{
    jboolean is_array;
    jvmtiEnv *jvmti = tracking_env;
    if (AGENT_OK((*jvmti)->IsArrayClass(jvmti, klass, &is_array)) && is_array)
        return false;
    jmethodID clone = (*jni)->GetMethodID(jni, klass, CLONE);
    return !agent_check_jni(jni, "find a clone method") || clone != object_clone;
}

/* Can the hook work out the size of an object like this one? Sets the layout for an array. */
static bool find_layout(JNIEnv *jni, jobject object, jlong size, struct counting *how)
{
    const char *type = how->site->shown.type;
    if (*type != '[')
        return sites_is_usual(how->site, size);
    how->layout = arrays_layout(type, (*jni)->GetArrayLength(jni, object), size);
    return how->layout.scale != 0;
}

/* Counts an object. True if the hook may count later ones with the same key, as `how` says.
 * If `how` is left empty, the hook is to pass over such objects. */
static bool add_one(JNIEnv *jni, jobject object, enum probe_kind kind, struct sighting *seen,
                    struct counting *how)
{
    if (kind != PROBE_INSTANCE && kind != PROBE_ARRAY)
        find_class(jni, object, seen);
    if (kind == PROBE_CLONE && overrides_clone(jni, seen->klass))
        return seen->has_context;
    if (kind == PROBE_NESTED && has_inner_arrays(seen->klass)) {
        add_nested(jni, object, *seen);
        return false;
    }
    if (kind == PROBE_INSTANCE) {
        how->begun = site_of_probe(jni, seen->probe);
        /* The one frame may fail under=, and yet a caller may pass. */
        if (!how->begun && !agent_filters_stacks())
            return seen->has_context;
    }
    jlong size = size_of(object);
    how->site = shortcuts_site(jni, seen);
    /* count_new's count stands, unless the site needs more frames, or the object's size differs
     * from the site's usual size, as can happen with two classes of one name. */
    if (how->begun && sites_is_usual(how->begun, size) && how->begun == how->site) {
        live_add(jni, object, how->site);
    } else {
        if (how->begun)
            how->begun->usual--;
        live_count_and_add(jni, how->site, object, size);
    }
    return seen->is_settled && (!how->site || find_layout(jni, object, size, how));
}

/* The hook has made the key from the thread's calling context, less the `skipped` sites that the
 * probe's number stands in for. */
static void JNICALL add_object(JNIEnv *jni, jclass hook, jobject object, jint high, jint low,
                               jint skipped, jlong key, jlong thread, jlong carrier)
{
    if (!tracking_enter())
        return;
    counters_take_row(carrier);
    unsigned version = unseen_version();
    struct sighting seen = {number_of(high, low), .depth = tracking.depth,
                            .wants_check = counters_check_is_due()};
    /* At a depth of 1, a probe needs no calling context. */
    seen.has_context = tracking.depth <= 1 ||
                       (rewriting_has_context() &&
                        context_read(thread, skipped, tracking.depth - skipped, &seen.context));
    struct counting how = {0};
    if (add_one(jni, object, high % PROBE_KINDS, &seen, &how) && !tracking.thread_number)
        counters_add_key(key, &how, version);
    else if (seen.wants_check)
        counters_remove_key(key);
    agent_leave();
}

/* For an object that the hook has counted. */
static void JNICALL watch(JNIEnv *jni, jclass hook, jobject object, jint counter)
{
    if (!tracking_enter())
        return;
    struct site *site = counters_site(counter);
    if (site)
        live_add(jni, object, site);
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

bool probes_start(JNIEnv *jni, int purposes)
{
    const JNINativeMethod natives[] = {
        {"countNew", "(IIJ)V", (void *)count_new},
        {"addObject", "(Ljava/lang/Object;IIIJJJ)V", (void *)add_object},
        {"watch", "(Ljava/lang/Object;I)V", (void *)watch},
        {"lambdaClass", "([B)[B", (void *)lambda_class},
    };
    jclass hook = instrument_define_hook(jni);
    jclass base = hook ? (*jni)->GetSuperclass(jni, hook) : NULL;
    if (!base || !instrument_register_natives(jni, base, natives, sizeof natives / sizeof *natives))
        return false;
    object_clone = (*jni)->GetMethodID(jni, (*jni)->GetSuperclass(jni, base), CLONE);
    if (!agent_check_jni(jni, "find Object.clone") || !context_start(jni, base) ||
        !counters_set_up(jni, base))
        return false;
    if (purposes & FOR_OBJECTS)
        counters_start(purposes & FOR_CONTEXT ? tracking.depth : 0, rewriting_first_probe(),
                       arrays_measure(jni, hook));
    return true;
}
