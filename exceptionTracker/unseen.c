/* After an Exception event, HotSpot sends that thread no other until a Java handler has run, or
 * JNI's ExceptionClear has been called. Neither happens when the JVM itself takes the exception: to
 * turn a ClassNotFoundException into a NoClassDefFoundError, say, or to end the thread. The
 * thread's next throw would go unseen.
 *
 * ExceptionClear is no help inside an event, whose end restores the thread's state. So two probes
 * call ExceptionClear from native methods: one where an exception is constructed, and one where a
 * thread hands its exception to the uncaught-exception handler. The second probe also reports the
 * uncaught exception, for which there is no event. */
#include <string.h>

#include "instrument.h"
#include "unseen.h"

#define THROWABLE "java/lang/Throwable"
#define THREAD "java/lang/Thread"

static const struct agent_filter methods = {.include = THROWABLE ".<init>;" THREAD
                                                                 ".dispatchUncaughtException"};

/* NULL between runs: a probe of an earlier run can fire at any time. */
static void (*_Atomic tell_uncaught)(JNIEnv *jni, jobject exception);

static void JNICALL constructing(JNIEnv *jni, jclass hook)
{
    (*jni)->ExceptionClear(jni);
}

static void JNICALL uncaught(JNIEnv *jni, jclass hook, jobject exception)
{
    (*jni)->ExceptionClear(jni);
    if (!exception || !agent_enter())
        return;
    void (*tell)(JNIEnv *, jobject) = tell_uncaught;
    if (tell)
        tell(jni, exception);
    agent_leave();
}

static bool select_method(void *context, const struct classfile_method *method)
{
    return instrument_selects(&methods, method);
}

static void probe_entry(void *context, struct classfile_site *site)
{
    if (strcmp(site->method->class_name, THROWABLE) == 0) {
        classfile_call(site, instrument_hook_name(), "constructing", "()V");
    } else {
        classfile_push_argument(site, 1);
        classfile_call(site, instrument_hook_name(), "uncaught", "(Ljava/lang/Object;)V");
    }
}

static void warn_skipped(void *context, const char *class_name,
                         const struct classfile_method *method, const char *reason)
{
    agent_fail("Cannot put a probe into %s: %s", class_name ? class_name : "a class", reason);
}

void JNICALL unseen_on_class_file_load(jvmtiEnv *env, JNIEnv *jni, jclass redefined, jobject loader,
                                       const char *name, jobject domain, jint size,
                                       const unsigned char *data, jint *new_size,
                                       unsigned char **new_data)
{
    static const struct classfile_probes probes = {
        .select = select_method, .on_entry = probe_entry, .skipped = warn_skipped};
    if (!name || (strcmp(name, THROWABLE) != 0 && strcmp(name, THREAD) != 0) || !agent_enter())
        return;
    instrument_rewrite(jni, &methods, &probes,
                       &(struct instrument_load){loader, name, size, data, new_size, new_data});
    agent_leave();
}

/* With the event on, the classes get their probes; with it off, they lose them. */
static bool retransform(jvmtiEnv *jvmti, JNIEnv *jni, jvmtiEventMode mode)
{
    jclass classes[] = {(*jni)->FindClass(jni, THROWABLE), NULL};
    classes[1] = classes[0] ? (*jni)->FindClass(jni, THREAD) : NULL;
    return AGENT_OK((*jvmti)->SetEventNotificationMode(jvmti, mode,
                                                       JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, NULL)) &&
           agent_check_jni(jni, "find Throwable and Thread") &&
           AGENT_OK((*jvmti)->RetransformClasses(jvmti, 2, classes));
}

bool unseen_start(jvmtiEnv *jvmti, JNIEnv *jni, void (*on_uncaught)(JNIEnv *jni, jobject exception))
{
    static const JNINativeMethod natives[] = {{"constructing", "()V", constructing},
                                              {"uncaught", "(Ljava/lang/Object;)V", uncaught}};
    jclass hook = instrument_define_hook(jni);
    if (!hook || !instrument_register_natives(jni, hook, natives, 2))
        return false;
    tell_uncaught = on_uncaught;
    return retransform(jvmti, jni, JVMTI_ENABLE);
}

void unseen_stop(jvmtiEnv *jvmti, JNIEnv *jni)
{
    if (tell_uncaught)
        retransform(jvmti, jni, JVMTI_DISABLE);
    tell_uncaught = NULL;
}
