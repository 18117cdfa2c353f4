/* Which classes and methods get probes, as they load or afterwards. */
#include <stdlib.h>
#include <string.h>

#include "hook.h"

bool instrument_selects_class(const struct agent_filter *filter, const char *name)
{
    /* The JVM knows the frames of Continuation by heart, and lets no agent retransform it. */
    return strncmp(name, HOOK_PREFIX, strlen(HOOK_PREFIX)) != 0 &&
           strcmp(name, "jdk/internal/vm/Continuation") != 0 && agent_filter_class(filter, name);
}

bool instrument_selects(const struct agent_filter *filter, const struct classfile_method *method)
{
    /* The JVM ignores an empty finalizer. With a probe, its objects would queue up for it. */
    bool empty_finalizer = method->code_size == 1 && strcmp(method->name, "finalize") == 0 &&
                           strcmp(method->descriptor, "()V") == 0;
    /* Under -Xint, JDK 8 takes the first bytes of this one for a getfield, whatever they are. */
    bool known_by_heart = instrument_java_version == 8 && strcmp(method->name, "get") == 0 &&
                          strcmp(method->class_name, "java/lang/ref/Reference") == 0;
    return agent_filter_method(filter, method->class_name, method->name) && !empty_finalizer &&
           !known_by_heart;
}

void instrument_rewrite(JNIEnv *jni, const struct agent_filter *filter,
                        const struct classfile_probes *probes, const struct instrument_load *load)
{
    /* A loader need not give a name to defineClass. The select callback always has one. */
    if (load->name && !instrument_selects_class(filter, load->name))
        return;
    if (!instrument_loader_sees_hook(jni, load->loader)) {
        probes->skipped(probes->context, load->name, NULL,
                        "its loader hides the agent's hook class");
        return;
    }
    struct classfile_bytes bytes;
    if (!classfile_rewrite(load->data, load->size, probes, &bytes))
        return;
    /* The JVM frees the new class with Deallocate, so it must come from Allocate. */
    jvmtiEnv *jvmti = instrument_env;
    unsigned char *copy;
    if (AGENT_OK((*jvmti)->Allocate(jvmti, (jlong)bytes.size, &copy))) {
        *load->new_data = memcpy(copy, bytes.data, bytes.size);
        *load->new_size = (jint)bytes.size;
    } else {
        probes->skipped(probes->context, load->name, NULL, "out of memory");
    }
    free(bytes.data);
}

static bool is_modifiable(jclass klass, const char *name)
{
    jvmtiEnv *jvmti = instrument_env;
    jboolean modifiable;
    jint status;
    /* JDK 8 calls a lambda's class, such as Foo$$Lambda$1/1234, modifiable, but it is not. */
    const char *last = strrchr(name, '/');
    return !(last && last[1] >= '0' && last[1] <= '9') &&
           AGENT_OK((*jvmti)->IsModifiableClass(jvmti, klass, &modifiable)) && modifiable &&
           AGENT_OK((*jvmti)->GetClassStatus(jvmti, klass, &status)) &&
           !(status & JVMTI_CLASS_STATUS_ERROR);
}

/* The loader is asked now, not later from within RetransformClasses, which holds locks. */
static void introduce_hook(JNIEnv *jni, jclass klass)
{
    jvmtiEnv *jvmti = instrument_env;
    jobject loader;
    if (AGENT_OK((*jvmti)->GetClassLoader(jvmti, klass, &loader)) && loader) {
        instrument_loader_sees_hook(jni, loader);
        (*jni)->DeleteLocalRef(jni, loader);
    }
}

/* One bad class fails a whole call, so halve the list until that class stands alone. */
static void retransform(const jclass *classes, jint count, const struct classfile_probes *probes)
{
    jvmtiEnv *jvmti = instrument_env;
    jvmtiError error = count ? (*jvmti)->RetransformClasses(jvmti, count, classes) : 0;
    if (error == JVMTI_ERROR_NONE || error == JVMTI_ERROR_WRONG_PHASE)
        return;
    if (count > 1) {
        retransform(classes, count / 2, probes);
        retransform(classes + count / 2, count - count / 2, probes);
    } else if (probes) {
        char *name = agent_class_name(jvmti, classes[0]);
        probes->skipped(probes->context, name, NULL, "the JVM could not link or retransform it");
        free(name);
    }
}

/* Retransforms the classes that this round has not met yet, and tags them with its number. The
 * references are global: up to JDK 11, -Xcheck:jni charges local ones to other agents' hooks. */
static bool retransform_new(JNIEnv *jni, const struct agent_filter *filter,
                            const struct classfile_probes *probes, jlong round)
{
    jvmtiEnv *jvmti = instrument_env;
    (*jni)->PushLocalFrame(jni, 16); /* for a reference to each class */
    if (!agent_check_jni(jni, "make local references"))
        return false;
    jint count, chosen = 0;
    jclass *classes = agent_loaded_classes(jvmti, jni, &count);
    for (jint i = 0; i < count; i++) {
        jlong tag;
        if (!AGENT_OK((*jvmti)->GetTag(jvmti, classes[i], &tag)) || tag == round)
            continue;
        AGENT_OK((*jvmti)->SetTag(jvmti, classes[i], round));
        char *name = agent_class_name(jvmti, classes[i]);
        if (name && instrument_selects_class(filter, name) && is_modifiable(classes[i], name)) {
            if (probes)
                introduce_hook(jni, classes[i]);
            classes[chosen] = (*jni)->NewGlobalRef(jni, classes[i]);
            if (classes[chosen])
                chosen++;
            else
                agent_out_of_memory();
        }
        free(name);
    }
    (*jni)->PopLocalFrame(jni, NULL);
    retransform(classes, chosen, probes);
    while (chosen > 0)
        (*jni)->DeleteGlobalRef(jni, classes[--chosen]);
    agent_release(jvmti, classes);
    return classes != NULL;
}

/* Retransforming merges the old constants with the new, and HotSpot takes each NaN for a new one.
 * Unless a hook has changed the class, it also rebuilds the "original" bytes from the merged
 * constants. So the NaNs double each time, and the tenth attach would take minutes. To answer with
 * a copy counts as a change, and makes the JVM keep the true original. */
static void JNICALL keep_original(jvmtiEnv *jvmti, JNIEnv *jni, jclass redefined, jobject loader,
                                  const char *name, jobject domain, jint size,
                                  const unsigned char *data, jint *new_size,
                                  unsigned char **new_data)
{
    static const char float_nan[] = "\x04\x7f\xc0", double_nan[] = "\x06\x7f\xf8";
    if (redefined &&
        (memmem(data, size, float_nan, sizeof float_nan) ||
         memmem(data, size, double_nan, sizeof double_nan)) &&
        AGENT_OK((*jvmti)->Allocate(jvmti, size, new_data))) {
        memcpy(*new_data, data, size);
        *new_size = size;
    }
}

static bool keep_originals(jvmtiEventMode mode)
{
    jvmtiEnv *jvmti = instrument_env;
    jvmtiEventCallbacks callbacks = {.ClassFileLoadHook = keep_original};
    return AGENT_OK((*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks)) &&
           AGENT_OK((*jvmti)->SetEventNotificationMode(jvmti, mode,
                                                       JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, NULL));
}

bool instrument_retransform(JNIEnv *jni, const struct agent_filter *filter,
                            const struct classfile_probes *probes)
{
    static jlong round;
    round++;
    if (!instrument_env || !keep_originals(JVMTI_ENABLE))
        return false;
    /* A class that another thread had half defined when the event was switched is not in the first
     * list. At start-up there is no such thread. */
    bool ok = retransform_new(jni, filter, probes, round) &&
              (agent_starting_up() || retransform_new(jni, filter, probes, round));
    return keep_originals(JVMTI_DISABLE) && ok;
}
