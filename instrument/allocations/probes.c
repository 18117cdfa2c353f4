/* The native methods that allocation probes call. */
#include <string.h>

#include "instrument.h"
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
        site->unfinished++;
    agent_leave();
}

static void add_instance(JNIEnv *jni, jobject object, jint probe)
{
    jlong size = size_of(object);
    struct site *site = sites_here(jni, probe, NULL, 1);
    if (site) {
        site->unfinished--;
        atomic_store_explicit(&site->size, size, memory_order_relaxed);
    }
    if (tracking.depth > 1)
        site = sites_here(jni, probe, NULL, tracking.depth);
    tracking_add(jni, site, object, size);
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
    if (kind == PROBE_LAMBDA)
        return strstr(type, "$$Lambda$") != NULL;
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

bool probes_start(JNIEnv *jni)
{
    const JNINativeMethod natives[] = {
        {"allocating", "(I)V", (void *)allocating},
        {"allocated", "(Ljava/lang/Object;II)V", (void *)allocated},
    };
    jclass hook = instrument_define_hook(jni);
    if (!hook || !instrument_register_natives(jni, hook, natives, 2))
        return false;
    object_clone = (*jni)->GetMethodID(jni, (*jni)->GetSuperclass(jni, hook), CLONE);
    return agent_check_jni(jni, "find Object.clone") && rewriting_start(jni);
}
