#include "classes.h"

#include <stdlib.h>
#include <string.h>

#include "record/hooks.h"
#include "record/objects.h"
#include "rewriting.h"

static const struct agent_filter everything;

static void skipped(void *context, const char *class_name, const struct classfile_method *method,
                    const char *reason)
{
    totals.skipped++;
    agent_warn("%s%s%s is not traced: %s", class_name ? class_name : "a class", method ? "." : "",
               method ? method->name : "", reason);
}

/* Warns if probes make a method too long for the JIT. The method keeps its probes, because a trace
 * needs every store. A class's initialiser gets no warning, since it runs only once. */
static void warn_if_huge(void *context, const struct classfile_method *method, uint32_t code_size)
{
    static const char slow[] =
        "probes take %s.%s, and perhaps other methods, past %d bytes. The JVM interprets such a "
        "method, unless it has -XX:-DontCompileHugeMethods";
    if (method->code_size <= CLASSFILE_HUGE_METHOD && code_size > CLASSFILE_HUGE_METHOD &&
        strcmp(method->name, "<clinit>") != 0 && agent_first_time(slow))
        agent_warn(slow, method->class_name, method->name, CLASSFILE_HUGE_METHOD);
}

/* `old` is the class if it exists already. */
static void rewrite(JNIEnv *jni, jclass old, const struct instrument_load *load)
{
    struct rewriting rewriting = {.load = load, .type = old ? types_given(old) : NULL};
    if (old && !rewriting.type)
        return; /* memory has run out, and the trace has ended */
    struct classfile_probes probes = probes_for(&rewriting);
    probes.skipped = skipped;
    probes.grown = warn_if_huge;
    instrument_rewrite(jni, &everything, &probes, load);

    recorder_lock();
    if (old && rewriting.type->is_defined)
        types_redefine(jni, old, rewriting.type);
    recorder_unlock();
}

/* Returns `klass` unless its name differs from `name`. If a class loads in the middle of a
 * retransformation, its event names the class that is being retransformed. */
static jclass if_named(jclass klass, const char *name)
{
    char *own = klass && name ? agent_class_name(jvmti, klass) : NULL;
    bool differs = own && strcmp(own, name) != 0;
    free(own);
    return differs ? NULL : klass;
}

static void JNICALL on_bytes(jvmtiEnv *env, JNIEnv *jni, jclass old, jobject loader,
                             const char *name, jobject domain, jint size, const unsigned char *data,
                             jint *new_size, unsigned char **new_data)
{
    const char *hook = instrument_hook_name();
    bool has_probes = !name && memmem(data, size, hook, strlen(hook)); /* from `defining` */
    if (has_probes || !agent_enter())
        return;
    rewrite(jni, if_named(old, name),
            &(struct instrument_load){loader, name, size, data, new_size, new_data});
    agent_leave();
}

/* Returns the bytes with which to define a class that may be hidden. */
static jbyteArray JNICALL defining(JNIEnv *jni, jclass hook, jbyteArray bytes, jclass host,
                                   jint flags)
{
    if (!(flags & HIDDEN_CLASS) || !bytes || !host || !agent_enter())
        return bytes;
    jint new_size = 0;
    unsigned char *new_data = NULL;
    jbyte *data = (*jni)->GetByteArrayElements(jni, bytes, NULL);
    struct instrument_load load = {
        .size = data ? (*jni)->GetArrayLength(jni, bytes) : 0,
        .data = (unsigned char *)data,
        .new_size = &new_size,
        .new_data = &new_data,
    };
    if (data && AGENT_OK((*jvmti)->GetClassLoader(jvmti, host, &load.loader)))
        rewrite(jni, NULL, &load);
    if (data)
        (*jni)->ReleaseByteArrayElements(jni, bytes, data, JNI_ABORT);
    jbyteArray rewritten = new_data ? (*jni)->NewByteArray(jni, new_size) : NULL;
    if (rewritten)
        (*jni)->SetByteArrayRegion(jni, rewritten, 0, new_size, (jbyte *)new_data);
    if (!agent_check_jni(jni, "rewrite a hidden class"))
        skipped(NULL, NULL, NULL, "out of memory");
    agent_release(jvmti, new_data);
    agent_leave();
    return rewritten ? rewritten : bytes;
}

static void define(JNIEnv *jni, jclass klass)
{
    recorder_lock();
    types_of(jni, klass);
    recorder_unlock();
}

static void JNICALL on_load(jvmtiEnv *env, JNIEnv *jni, jthread thread, jclass klass)
{
    define(jni, klass);
}

static void JNICALL on_prepare(jvmtiEnv *env, JNIEnv *jni, jthread real_thread, jclass klass)
{
    struct thread *thread = hook_begin(jni, HOOK_OTHER);
    if (!thread)
        recorder_lock();
    const struct type *type = types_of(jni, klass);
    if (thread && type && type->roots)
        objects_refresh(jni, thread, type->roots); /* the JVM has stored the constant strings */
    recorder_unlock();
}

/* JDK 21 sends no class events while a virtual thread runs as its carrier. */
static void JNICALL defined(JNIEnv *jni, jclass hook, jclass klass)
{
    if (klass)
        on_prepare(jvmti, jni, NULL, klass);
}

void classes_set_callbacks(jvmtiEventCallbacks *callbacks)
{
    callbacks->ClassFileLoadHook = on_bytes;
    callbacks->ClassLoad = on_load;
    callbacks->ClassPrepare = on_prepare;
}

static bool for_prepared_classes(JNIEnv *jni, void (*visit)(JNIEnv *jni, jclass klass))
{
    jint count, status;
    jclass *classes = agent_loaded_classes(jvmti, jni, &count);
    for (jint i = 0; i < count; i++) {
        if (AGENT_OK((*jvmti)->GetClassStatus(jvmti, classes[i], &status)) &&
            (status & JVMTI_CLASS_STATUS_PREPARED))
            visit(jni, classes[i]);
        (*jni)->DeleteLocalRef(jni, classes[i]);
    }
    agent_release(jvmti, classes);
    return classes != NULL;
}

static void declare_natives(JNIEnv *jni, jclass klass)
{
    jobject loader;
    struct type *type = types_given(klass);
    if (type && AGENT_OK((*jvmti)->GetClassLoader(jvmti, klass, &loader)) && !loader)
        natives_declare_loaded(klass, type);
}

bool classes_start(JNIEnv *jni, jclass hook)
{
    static const jvmtiEvent loads[] = {JVMTI_EVENT_CLASS_LOAD, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, 0},
                            prepares[] = {JVMTI_EVENT_CLASS_PREPARE, 0};
    static const JNINativeMethod natives[] = {
        {"defining", "([BLjava/lang/Class;I)[B", defining},
        {"defined", "(" OBJECT ")V", defined},
    };
    return instrument_register_natives(jni, hook, natives, sizeof natives / sizeof *natives) &&
           for_prepared_classes(jni, declare_natives) &&
           agent_set_events(jvmti, JVMTI_ENABLE, loads) &&
           instrument_retransform(jni, &everything,
                                  &(struct classfile_probes){.skipped = skipped}) &&
           agent_set_events(jvmti, JVMTI_ENABLE, prepares) && for_prepared_classes(jni, define);
}

/* Only the JDK's own code runs where events are held back, so only boot classes are in doubt. */
static void report_if_unoffered(JNIEnv *jni, jclass klass)
{
    recorder_lock();
    const struct type *type = types_of(jni, klass);
    recorder_unlock();
    jobject loader;
    jint count;
    jmethodID *methods;
    if (!type || type->was_offered || !AGENT_OK((*jvmti)->GetClassLoader(jvmti, klass, &loader)) ||
        loader || !AGENT_OK((*jvmti)->GetClassMethods(jvmti, klass, &count, &methods)))
        return;
    agent_release(jvmti, methods);
    char *name = count > 0 ? agent_class_name(jvmti, klass) : NULL;
    if (name && instrument_selects_class(&everything, name))
        skipped(NULL, name, NULL, "the JVM did not offer it for rewriting");
    free(name);
}

void classes_catch_up(JNIEnv *jni)
{
    for_prepared_classes(jni, report_if_unoffered);
}
