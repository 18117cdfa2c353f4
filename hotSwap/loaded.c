/* There are two JVMTI environments, because the JVM treats their ClassFileLoadHook events
 * differently. The agent's main environment lacks can_retransform_classes. It gets the event for
 * loads and redefinitions, before all environments that have that capability. The second
 * environment, `retransformer`, gets the event for retransformations too. */
#include <stdlib.h>
#include <string.h>

#include "loaded.h"
#include "patches.h"

enum {
    NEEDS_PROBES = 1 /* a tag in `retransformer` */
};

static const jvmtiEvent load_hook[] = {JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, 0};

static jvmtiEnv *jvmti, *retransformer;
static bool forgets_swaps; /* see on_retransform */

/* Guards what follows. The thread that holds it is `swapping_thread`. */
static struct agent_mutex lock = AGENT_MUTEX_INIT;
static JNIEnv *_Atomic swapping_thread;
static bool is_guarding;
static struct reading {
    const char *name;
    unsigned char *bytes;
    jint size;
} reading;

static jrawMonitorID repair_monitor; /* guards `is_repair_due` */
static bool is_repair_due;

void loaded_lock(JNIEnv *jni)
{
    agent_lock(&lock);
    swapping_thread = jni;
}

void loaded_unlock(void)
{
    swapping_thread = NULL;
    agent_unlock(&lock);
}

/* If a class loads in the middle of a redefinition, its event can have `redefined` set to the class
 * that is being redefined. So compare the names. */
static bool is_redefinition(jclass redefined, const char *name)
{
    char *its_name = redefined && name ? agent_class_name(jvmti, redefined) : NULL;
    bool is = its_name && strcmp(its_name, name) == 0;
    free(its_name);
    return is;
}

static jlong tag_of(jclass klass)
{
    jlong tag = 0;
    AGENT_OK((*jvmti)->GetTag(jvmti, klass, &tag));
    return tag;
}

static void JNICALL on_load_or_redefine(jvmtiEnv *env, JNIEnv *jni, jclass redefined,
                                        jobject loader, const char *name, jobject domain, jint size,
                                        const unsigned char *data, jint *new_size,
                                        unsigned char **new_data)
{
    if (!is_redefinition(redefined, name))
        *new_data = patches_for_load(env, name, data, size, new_size);
    else if (jni != swapping_thread)
        AGENT_OK((*env)->SetTag(env, redefined, CHANGED_BY_OTHERS));
}

/* JVMTI shows a loaded class's bytes only during a retransformation. A retransformation that
 * succeeded would pause the program and clear breakpoints. So this copies the bytes, and answers
 * with an empty class of another name, which the JVM refuses. */
static void read_and_abort(const unsigned char *data, jint size, jint *new_size,
                           unsigned char **new_data)
{
    static const char other_class[] = "\xCA\xFE\xBA\xBE\0\0\0\x34\0\5" /* Java 8, four constants */
                                      "\1\0\x0FhotSwap/Reading\7\0\1"
                                      "\1\0\x10java/lang/Object\7\0\3"
                                      "\0\x20\0\2\0\4"    /* flags, this class, superclass */
                                      "\0\0\0\0\0\0\0\0"; /* no interface, member or attribute */
    if (!reading.bytes && AGENT_OK((*jvmti)->Allocate(jvmti, size, &reading.bytes))) {
        memcpy(reading.bytes, data, size);
        reading.size = size;
    }
    *new_size = sizeof other_class - 1;
    if (AGENT_OK((*retransformer)->Allocate(retransformer, *new_size, new_data)))
        memcpy(*new_data, other_class, *new_size);
}

/* Before JDK 21, once an agent has changed a class, each retransformation starts from the bytes
 * that the class had then (JDK-7124710), and so undoes a swap. This puts the swapped bytes back. */
static void JNICALL on_retransform(jvmtiEnv *env, JNIEnv *jni, jclass redefined, jobject loader,
                                   const char *name, jobject domain, jint size,
                                   const unsigned char *data, jint *new_size,
                                   unsigned char **new_data)
{
    if (!is_redefinition(redefined, name))
        return;
    if (jni == swapping_thread) {
        if (reading.name && strcmp(reading.name, name) == 0)
            read_and_abort(data, size, new_size, new_data);
    } else if (forgets_swaps &&
               (*new_data = patches_copy(env, name, tag_of(redefined), new_size))) {
        AGENT_OK((*env)->SetTag(env, redefined, NEEDS_PROBES));
        AGENT_OK((*jvmti)->RawMonitorEnter(jvmti, repair_monitor));
        is_repair_due = true;
        AGENT_OK((*jvmti)->RawMonitorNotify(jvmti, repair_monitor));
        AGENT_OK((*jvmti)->RawMonitorExit(jvmti, repair_monitor));
    }
}

/* The agents that came before hotSwap in a retransformation put their probes in the stale bytes,
 * which on_retransform dropped. Redefining the class shows the swapped bytes to every agent, so
 * that each can add its probes again. */
static void repair_classes(JNIEnv *jni)
{
    jint count = 0, due = 0;
    jobject *classes = NULL;
    AGENT_OK(
        (*retransformer)
            ->GetObjectsWithTags(retransformer, 1, &(jlong){NEEDS_PROBES}, &count, &classes, NULL));
    agent_declare_references(jni, count);
    jvmtiClassDefinition *definitions = agent_calloc(count + 1, sizeof *definitions);
    for (jint i = 0; definitions && i < count; i++) {
        AGENT_OK((*retransformer)->SetTag(retransformer, classes[i], 0));
        char *name = agent_class_name(jvmti, classes[i]);
        jint size;
        unsigned char *bytes = name ? patches_copy(jvmti, name, tag_of(classes[i]), &size) : NULL;
        if (bytes)
            definitions[due++] = (jvmtiClassDefinition){classes[i], size, bytes};
        free(name);
    }
    if (due > 0)
        AGENT_OK((*jvmti)->RedefineClasses(jvmti, due, definitions));
    while (due > 0)
        agent_release(jvmti, (void *)definitions[--due].class_bytes);
    free(definitions);
    agent_release(retransformer, classes);
}

/* A thread of its own, since a class cannot be redefined from within its retransformation. */
static void JNICALL keep_repairing(jvmtiEnv *env, JNIEnv *jni, void *unused)
{
    while ((*env)->RawMonitorEnter(env, repair_monitor) == JVMTI_ERROR_NONE) {
        while (!is_repair_due)
            (*env)->RawMonitorWait(env, repair_monitor, 0); /* an interrupt is no reason to end */
        is_repair_due = false;
        AGENT_OK((*env)->RawMonitorExit(env, repair_monitor));
        loaded_lock(jni);
        if ((*jni)->PushLocalFrame(jni, 16) == JNI_OK) {
            repair_classes(jni);
            (*jni)->PopLocalFrame(jni, NULL);
        }
        (*jni)->ExceptionClear(jni);
        loaded_unlock();
    }
}

jvmtiError loaded_read(JNIEnv *jni, jclass klass, const char *name, unsigned char **bytes,
                       jint *size)
{
    jvmtiError error = JVMTI_ERROR_NONE;
    reading = (struct reading){.name = name};
    reading.bytes = patches_copy(jvmti, name, tag_of(klass), &reading.size);
    if (!reading.bytes && agent_set_events(retransformer, JVMTI_ENABLE, load_hook)) {
        error = (*retransformer)->RetransformClasses(retransformer, 1, &klass);
        if (!is_guarding || !forgets_swaps)
            agent_set_events(retransformer, JVMTI_DISABLE, load_hook);
    }
    *bytes = reading.bytes;
    *size = reading.size;
    reading = (struct reading){0};
    if (*bytes)
        return JVMTI_ERROR_NONE;
    bool was_aborted = error == JVMTI_ERROR_NONE || error == JVMTI_ERROR_NAMES_DONT_MATCH;
    return was_aborted ? JVMTI_ERROR_OUT_OF_MEMORY : error;
}

bool loaded_guard(JNIEnv *jni)
{
    if (is_guarding)
        return true;
    if (!agent_set_events(jvmti, JVMTI_ENABLE, load_hook))
        return false;
    jthread thread = forgets_swaps ? agent_new_thread(jni, "repairer") : NULL;
    is_guarding =
        !forgets_swaps || (thread && agent_set_events(retransformer, JVMTI_ENABLE, load_hook) &&
                           AGENT_OK((*jvmti)->RunAgentThread(jvmti, thread, keep_repairing, NULL,
                                                             JVMTI_THREAD_NORM_PRIORITY)));
    return is_guarding;
}

bool loaded_setup(JavaVM *vm, jvmtiEnv *agent_env)
{
    static const jvmtiEventCallbacks first = {.ClassFileLoadHook = on_load_or_redefine};
    static const jvmtiEventCallbacks second = {.ClassFileLoadHook = on_retransform};
    jvmti = agent_env;
    forgets_swaps = agent_java_version(jvmti) < 21;
    jvmtiCapabilities capabilities = {.can_retransform_classes = 1, .can_tag_objects = 1};
    return agent_set_up_env(vm, &retransformer, &capabilities, &second) &&
           AGENT_OK((*jvmti)->CreateRawMonitor(jvmti, "hotSwap repair", &repair_monitor)) &&
           AGENT_OK((*jvmti)->SetEventCallbacks(jvmti, &first, sizeof first));
}
