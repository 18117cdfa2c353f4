/* The least that a record of each call costs: a native method at every entry and return. It reads
 * the clock, as cpu=times must. With the option `lock` it takes a lock and compares two references,
 * as elephantTracks must. With `empty` the probes are where mtrace has its own, and call a Java
 * method that does nothing; with `add`, one that adds to a counter which all threads share. Those
 * two take `returns=n` as mtrace does. With `weak` the probes follow each allocation, and make and
 * delete a weak reference. */
#include <stdatomic.h>

#include "../../hprof/cpu/clock.h"
#include "instrument.h"

static jvmtiEnv *jvmti;
static struct agent_filter filter;
static struct agent_mutex mutex = AGENT_MUTEX_INIT;
static bool locks, empty, adds, with_returns, weak;
static _Thread_local int first_counter; /* of the method that is being rewritten */

static void JNICALL event(JNIEnv *jni, jclass hook)
{
    if (!locks) {
        clock_wall();
        return;
    }
    agent_lock(&mutex);
    (*jni)->IsSameObject(jni, hook, hook);
    agent_unlock(&mutex);
}

static void JNICALL made(JNIEnv *jni, jclass hook, jobject object)
{
    (*jni)->DeleteWeakGlobalRef(jni, (*jni)->NewWeakGlobalRef(jni, object));
}

static bool select_method(void *context, const struct classfile_method *method)
{
    static _Atomic unsigned counters;
    first_counter = (int)(atomic_fetch_add(&counters, 2) & INT16_MAX);
    return instrument_selects(&filter, method);
}

static void probe(void *context, struct classfile_site *site)
{
    bool is_entry = site->opcode == 0;
    if (!empty && !adds) {
        classfile_call(site, instrument_hook_name(), "event", "()V");
    } else if (is_entry || (with_returns && !site->method->cannot_throw)) {
        classfile_push_int(site, first_counter + !is_entry);
        classfile_call(site, instrument_hook_name(), adds ? "add" : "nothing", "(I)V");
    }
}

static void probe_object(void *context, struct classfile_site *site)
{
    classfile_push_object(site);
    classfile_call(site, instrument_hook_name(), "made", "(Ljava/lang/Object;)V");
}

static void skipped(void *context, const char *class_name, const struct classfile_method *method,
                    const char *reason)
{
}

static struct classfile_probes probes = {
    .select = select_method, .on_entry = probe, .on_return = probe, .skipped = skipped};

static void JNICALL on_load(jvmtiEnv *env, JNIEnv *jni, jclass redefined, jobject loader,
                            const char *name, jobject domain, jint size, const unsigned char *data,
                            jint *new_size, unsigned char **new_data)
{
    instrument_rewrite(jni, &filter, &probes,
                       &(struct instrument_load){loader, name, size, data, new_size, new_data});
}

static bool setup(JavaVM *vm)
{
    jvmtiEventCallbacks callbacks = {.ClassFileLoadHook = on_load};
    return (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) == JNI_OK &&
           agent_add_capabilities(jvmti, &(jvmtiCapabilities){.can_retransform_classes = 1}) &&
           AGENT_OK((*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks));
}

static bool start(JNIEnv *jni)
{
    static const JNINativeMethod natives[] = {{"event", "()V", event},
                                              {"made", "(Ljava/lang/Object;)V", made}};
    if (weak)
        probes = (struct classfile_probes){.select = select_method,
                                           .on_constructed = probe_object,
                                           .on_array = probe_object,
                                           .skipped = skipped};
    clock_calibrate();
    jclass hook = instrument_define_hook(jni);
    jvmtiEvent events[] = {JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, 0};
    return hook && agent_filter_init(&filter) &&
           instrument_register_natives(jni, hook, natives, 2) &&
           agent_set_events(jvmti, JVMTI_ENABLE, events) &&
           instrument_retransform(jni, &filter, &probes);
}

static const struct agent_option options[] = {{"lock", .flag = &locks},
                                              {"empty", .flag = &empty},
                                              {"add", .flag = &adds},
                                              {"returns", "y", .flag = &with_returns},
                                              {"weak", .flag = &weak},
                                              AGENT_FILTER_OPTIONS(filter),
                                              {0}};
static const struct agent agent = {"bareProbes", "", options, .setup = setup, .start = start};

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    return agent_load(&agent, vm, args);
}
