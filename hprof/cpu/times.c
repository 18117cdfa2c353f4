#include <stdlib.h>
#include <string.h>

#include "cpu.h"
#include "instrument.h"
#include "options.h"
#include "output/traces.h"

static const struct agent_filter everything;
static const jvmtiEvent events[] = {JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, 0};
static bool started;

/* The rewriter takes one method at a time. The context holds the number of that one's frame. */
static bool select_method(void *context, const struct classfile_method *method)
{
    /* Object's constructor is empty, and the JIT compiler drops it whatever it holds. */
    if (!instrument_selects(&everything, method) ||
        (strcmp(method->class_name, "java/lang/Object") == 0 && method->name[0] == '<'))
        return false;
    char *class_name = agent_strdup(method->class_name);
    for (char *at = class_name; at && (at = strchr(at, '/'));)
        *at = '.';
    struct agent_method named = {NULL, class_name, method->name, method->descriptor,
                                 .source = method->source_file};
    const struct frame *frame = class_name ? frame_of(&named, 0) : NULL;
    free(class_name);
    if (frame)
        *(int32_t *)context = frame->number;
    return frame != NULL;
}

static void probe(const int32_t *frame, struct classfile_site *site, enum call_event event)
{
    classfile_push_int(site, *frame * CALL_EVENTS + (int32_t)event);
    classfile_call(site, instrument_hook_name(), "call", "(I)V");
}

static void probe_entry(void *context, struct classfile_site *site)
{
    probe(context, site, CALL_ENTERED);
}

static void probe_return(void *context, struct classfile_site *site)
{
    probe(context, site, CALL_LEFT);
}

static void probe_throw(void *context, struct classfile_site *site)
{
    if (site->method->cannot_throw)
        return;
    classfile_push_int(site, *(int32_t *)context * CALL_EVENTS + CALL_LEFT);
    classfile_rethrow(site, instrument_hook_name(), "thrown",
                      "(Ljava/lang/Throwable;I)Ljava/lang/Throwable;");
}

static void probe_catch(void *context, struct classfile_site *site)
{
    probe(context, site, CALL_CAUGHT);
}

static void skipped(void *context, const char *class_name, const struct classfile_method *method,
                    const char *reason)
{
    agent_warn("%s%s%s is not timed: %s", class_name ? class_name : "a class", method ? "." : "",
               method ? method->name : "", reason);
}

static const struct classfile_probes probes = {
    .select = select_method,
    .on_entry = probe_entry,
    .on_return = probe_return,
    .on_throw = probe_throw,
    .on_handler = probe_catch,
    .skipped = skipped,
};

static void JNICALL on_class_file_load(jvmtiEnv *env, JNIEnv *jni, jclass redefined, jobject loader,
                                       const char *name, jobject domain, jint size,
                                       const unsigned char *data, jint *new_size,
                                       unsigned char **new_data)
{
    if (!agent_enter())
        return;
    int32_t frame;
    struct classfile_probes timing = probes;
    timing.context = &frame;
    instrument_rewrite(jni, &everything, &timing,
                       &(struct instrument_load){loader, name, size, data, new_size, new_data});
    agent_leave();
}

void times_listen(jvmtiEventCallbacks *callbacks)
{
    callbacks->ClassFileLoadHook = on_class_file_load;
}

bool times_start(JNIEnv *jni)
{
    instrument_wake(jni, 0);
    jclass hook = instrument_define_hook(jni);
    started = hook && calls_start(jni, hook) && agent_set_events(jvmti, JVMTI_ENABLE, events);
    return started && instrument_retransform(jni, &everything, &probes);
}

void times_stop(JNIEnv *jni)
{
    calls_stop();
    if (started && agent_set_events(jvmti, JVMTI_DISABLE, events))
        instrument_retransform(jni, &everything, NULL);
    started = false;
}
