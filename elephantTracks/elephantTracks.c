/* elephantTracks: when did each object die? Traces every allocation, reference store, call and
 * return, and places the deaths among them. README.md says which file does what. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "options.h"
#include "record/frames.h"
#include "record/hooks.h"
#include "record/objects.h"
#include "rewrite/classes.h"
#include "system/system.h"

static const char *option_text;
static FILE *command; /* the input of the command that reads the trace, if one does */

static bool send_to_command(const void *bytes, size_t size)
{
    return fwrite(bytes, 1, size, command) == size && fflush(command) == 0;
}

static struct agent_stream *open_command(const char *path)
{
    char *line = strndup(path + 2, strlen(path) - 3);
    command = line ? system_start_command(line) : NULL;
    free(line);
    if (command)
        return agent_stream_open(&(struct agent_target){path, .send = send_to_command});
    agent_fail("Cannot run %s: %s", path, strerror(errno));
    return NULL;
}

static struct agent_stream *open_output(const char *path)
{
    return agent_stream_open(&(struct agent_target){path, .users_choice = true});
}

static bool open_files(const char *unused)
{
    if (!options_read(option_text))
        return false;
    const char *path = options.trace_file;
    bool is_command = agent_starts_with(path, ">(") && path[strlen(path) - 1] == ')';
    struct agent_stream *trace = is_command ? open_command(path) : open_output(path);
    struct agent_stream *names = trace ? open_output(options.names_file) : NULL;
    trace_open(trace, &options.format);
    names_open(names);
    return names != NULL;
}

static void JNICALL on_vm_object_alloc(jvmtiEnv *env, JNIEnv *jni, jthread real_thread,
                                       jobject object, jclass klass, jlong size)
{
    struct thread *thread = hook_begin(jni, HOOK_ALLOCATE);
    if (!thread)
        return;
    objects_meet_as(jni, thread, object, identity_hash(object), 'V');
    recorder_unlock();
}

static void JNICALL on_thread_end(jvmtiEnv *env, JNIEnv *jni, jthread thread)
{
    hooks_forget_thread(); /* the system's thread may attach again, as main's does to end the JVM */
}

static bool setup(JavaVM *vm)
{
    jvmtiCapabilities capabilities = {
        .can_tag_objects = 1,
        .can_retransform_classes = 1,
        .can_generate_vm_object_alloc_events = 1,
    };
    jvmtiEventCallbacks callbacks = {
        .VMObjectAlloc = on_vm_object_alloc,
        .ThreadEnd = on_thread_end,
    };
    classes_set_callbacks(&callbacks);
    recorder_setup_lock();
    return agent_set_up_env(vm, &jvmti, &capabilities, &callbacks);
}

static bool start(JNIEnv *jni)
{
    static const jvmtiEvent events[] = {JVMTI_EVENT_VM_OBJECT_ALLOC, JVMTI_EVENT_THREAD_END, 0};
    instrument_probe_at_any_cost();
    jclass hook = instrument_define_hook(jni);
    if (!hook || !hooks_register(jni, hook) || !frames_register(jni, hook) ||
        !births_register(jni, hook) || !stores_register(jni, hook) || !classes_start(jni, hook))
        return false;
    return !options.engage_callbacks ||
           (agent_set_events(jvmti, JVMTI_ENABLE, events) && hooks_start(jni));
}

static void print_totals(void)
{
    static const char *const hooks[HOOKS] = {"entry", "exit",  "exception", "allocation",
                                             "use",   "store", "stored",    "other"};
    for (int i = 0; options.count_calls && i < HOOKS; i++)
        agent_warn("%s hooks: %" PRIu64, hooks[i], totals.calls[i]);
    agent_warn("%" PRIu64 " records, %" PRIu64 " objects, %" PRIu64 " deaths, %" PRIu64
               " collections",
               trace_records(), totals.objects, totals.deaths, totals.batches);
    agent_warn("%" PRIu64 " late deaths, %" PRIu64 " repaired references, %" PRIu64
               " methods or classes not traced",
               totals.late_deaths, totals.repairs, (uint64_t)totals.skipped);
    if (totals.overtaken_stores > 0)
        agent_warn("%" PRIu64 " stores were held up for so long that others overtook them",
                   totals.overtaken_stores);
}

static void report(JNIEnv *jni, enum agent_cause cause, struct agent_text *out)
{
    if (cause != AGENT_EXIT)
        return;
    bool whole = hooks_finish(jni);
    whole = names_close() && whole;
    if (command && pclose(command) != 0)
        whole = agent_fail("The command that reads the trace has failed");
    print_totals();
    if (whole)
        fputs("Elephant Tracks Completed.\n", stderr);
    else
        agent_fail("The trace is incomplete");
}

static const struct agent agent = {
    .name = "elephantTracks",
    .stand_in = &(const struct agent_stand_in){.open = open_files, .error_status = 1},
    .setup = setup,
    .start = start,
    .catch_up = classes_catch_up,
    .report = report,
};

/* The options have a syntax of their own, so agent_util is given none. */
JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    option_text = args;
    return agent_load(&agent, vm, NULL);
}
