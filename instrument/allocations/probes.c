/* The native methods that allocation probes call. */
#include <stdlib.h>
#include <string.h>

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

/* After `new`, when the verifier lets nobody have the object yet. If its constructor throws, this
 * is all that is ever heard of it. To spare each object a second walk, it has just one frame. */
static void JNICALL allocating(JNIEnv *jni, jclass hook, jint probe)
{
    if (!tracking_enter())
        return;
    struct site *site = sites_here(jni, probe, NULL, 1);
    if (site)
        site->begun++;
    agent_leave();
}

/* The count made at `new` stands, unless the site is to be deeper or, as can happen with two
 * classes of one name, the size differs. */
static void add_instance(JNIEnv *jni, jobject object, jint probe)
{
    struct site *at_new = sites_here(jni, probe, NULL, 1);
    if (!at_new)
        return;
    bool is_unique = strncmp(at_new->shown.type, "Ljava/", 6) == 0; /* no loader has another */
    int64_t size = is_unique && at_new->size ? at_new->size : size_of(object);
    if (!at_new->size)
        atomic_compare_exchange_strong(&at_new->size, &(int64_t){0}, size);
    if (tracking.depth <= 1 && at_new->size == size) {
        live_add(jni, object, at_new);
    } else {
        at_new->begun--;
        tracking_add(jni, sites_here(jni, probe, NULL, tracking.depth), object, size);
    }
}

static void add_any(JNIEnv *jni, jobject object, jint probe, enum probe_kind kind);

static void add_inner_arrays(JNIEnv *jni, jobjectArray outer, jint probe)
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
        add_any(jni, inner, probe, PROBE_NESTED);
        (*jni)->DeleteLocalRef(jni, inner);
    }
    (*jni)->PopLocalFrame(jni, NULL);
}

static bool is_new(JNIEnv *jni, jclass klass, const char *type, enum probe_kind kind)
{
    if (kind != PROBE_CLONE || type[0] == '[')
        return true;
    /* An override of clone has probes of its own for whatever it allocates. */
    jmethodID clone = (*jni)->GetMethodID(jni, klass, CLONE);
    return agent_check_jni(jni, "find a clone method") && clone == object_clone;
}

static void add_any(JNIEnv *jni, jobject object, jint probe, enum probe_kind kind)
{
    jvmtiEnv *jvmti = tracking_env;
    jclass klass = (*jni)->GetObjectClass(jni, object);
    char *type;
    if (AGENT_OK((*jvmti)->GetClassSignature(jvmti, klass, &type, NULL))) {
        if (is_new(jni, klass, type, kind))
            tracking_add(jni, sites_here(jni, probe, type, tracking.depth), object,
                         size_of(object));
        if (kind == PROBE_NESTED && type[1] == '[')
            add_inner_arrays(jni, object, probe);
        agent_release(jvmti, type);
    }
    (*jni)->DeleteLocalRef(jni, klass);
}

static void JNICALL allocated(JNIEnv *jni, jclass hook, jobject object, jint probe, jint kind)
{
    if (!object || !tracking_enter())
        return;
    if (kind == PROBE_INSTANCE)
        add_instance(jni, object, probe);
    else if (kind == PROBE_ARRAY)
        tracking_add(jni, sites_here(jni, probe, NULL, tracking.depth), object, size_of(object));
    else
        add_any(jni, object, probe, kind);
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

bool probes_start(JNIEnv *jni)
{
    const JNINativeMethod natives[] = {
        {"allocating", "(I)V", (void *)allocating},
        {"allocated", "(Ljava/lang/Object;II)V", (void *)allocated},
        {"lambdaClass", "([B)[B", (void *)lambda_class},
    };
    jclass hook = instrument_define_hook(jni);
    if (!hook || !instrument_register_natives(jni, hook, natives, sizeof natives / sizeof *natives))
        return false;
    object_clone = (*jni)->GetMethodID(jni, (*jni)->GetSuperclass(jni, hook), CLONE);
    return agent_check_jni(jni, "find Object.clone") && rewriting_start(jni);
}
