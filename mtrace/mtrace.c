/* mtrace: how often is each method called?
 *
 * JVMTI has MethodEntry events, but they force every thread into the interpreter. It is far cheaper
 * to rewrite each class as it loads, so that its methods count themselves:
 *
 *     int size() { Hook.count(6); ...; Hook.count(7); return n; }
 *
 * The JIT then compiles the counting along with the method. */
#include <stdlib.h>

#include "counters.h"
#include "dormant.h"
#include "launcher.h"
#include "methods.h"

static jvmtiEnv *jvmti;

static const jvmtiEvent events[] = {JVMTI_EVENT_THREAD_END, JVMTI_EVENT_THREAD_START,
                                    JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, 0};

static struct agent_filter filter;
static int64_t max_classes, top_methods;
static bool with_returns, dormant;

static const struct agent_option options[] = {
    {"max", "10", "list at most this many classes", .number = &max_classes},
    {"top", NULL, "also rank this many methods, whatever their class", .number = &top_methods},
    {"returns", "y", "count returns too, which takes a second probe", .flag = &with_returns},
    AGENT_FILTER_OPTIONS(filter),
    {"dormant", NULL, "at a stop, leave the probes in for the next attach", .flag = &dormant},
    {0},
};

/* The rewriter takes one method at a time. The context holds the number of the current method's
 * first counter. */
static bool select_method(void *context, const struct classfile_method *method)
{
    int32_t *first_counter = context;
    *first_counter = instrument_selects(&filter, method) ? methods_add(method, with_returns) : -1;
    return *first_counter >= 0;
}

static void count(struct classfile_site *site, int32_t counter)
{
    classfile_push_int(site, counter);
    classfile_call(site, instrument_hook_name(), "count", "(I)V");
}

static bool needs_return_probes(const struct classfile_method *method)
{
    return with_returns && !method->cannot_throw;
}

static void probe_entry(void *context, struct classfile_site *site)
{
    count(site, *(int32_t *)context + (needs_return_probes(site->method) ? CALLS : BOTH));
}

static void probe_return(void *context, struct classfile_site *site)
{
    if (needs_return_probes(site->method))
        count(site, *(int32_t *)context + RETURNS);
}

static const struct classfile_probes probes = {
    .select = select_method,
    .on_entry = probe_entry,
    .on_return = probe_return,
    .skipped = methods_skip,
};

/* Gets the bytes of each class that is loaded, redefined or retransformed, and may replace them.
 * Many threads can be here at once. */
static void JNICALL on_class_file_load(jvmtiEnv *env, JNIEnv *jni, jclass redefined, jobject loader,
                                       const char *name, jobject domain, jint size,
                                       const unsigned char *data, jint *new_size,
                                       unsigned char **new_data)
{
    if (!agent_enter())
        return;
    int32_t first_counter;
    struct classfile_probes counting = probes;
    counting.context = &first_counter;
    instrument_rewrite(jni, &filter, &counting,
                       &(struct instrument_load){loader, name, size, data, new_size, new_data});
    agent_leave();
}

static void print_thread(JNIEnv *jni, const char *event, jthread thread)
{
    char *name = agent_thread_name(jvmti, jni, thread);
    agent_print("%s %s", event, name ? name : "?");
    free(name);
}

static void JNICALL on_vm_start(jvmtiEnv *env, JNIEnv *jni)
{
    agent_print("VMStart");
}

/* These two run on the platform thread that starts or ends. Virtual threads send neither. */
static void JNICALL on_thread_start(jvmtiEnv *env, JNIEnv *jni, jthread thread)
{
    if (!agent_enter())
        return;
    counters_add_thread(jni, thread);
    /* The launcher's thread has just run Thread's constructor without a row. That alone would slow
     * every probe for the rest of the program. */
    if (launcher_has_to_wait(jvmti, jni, thread))
        counters_forget_slow_path(jni);
    print_thread(jni, "ThreadStart", thread);
    agent_leave();
}

static void JNICALL on_thread_end(jvmtiEnv *env, JNIEnv *jni, jthread thread)
{
    if (!agent_enter())
        return;
    counters_remove_thread(jni, thread);
    print_thread(jni, "ThreadEnd", thread);
    agent_leave();
}

static bool setup(JavaVM *vm)
{
    /* With this, the JVM keeps each class's original bytes, to offer when retransforming. */
    jvmtiCapabilities capabilities = {.can_retransform_classes = 1};
    jvmtiEventCallbacks callbacks = {
        .VMStart = on_vm_start,
        .ThreadStart = on_thread_start,
        .ThreadEnd = on_thread_end,
        .ClassFileLoadHook = on_class_file_load,
    };
    return agent_set_up_env(vm, &jvmti, &capabilities, &callbacks) &&
           agent_set_events(jvmti, JVMTI_ENABLE, (jvmtiEvent[]){JVMTI_EVENT_VM_START, 0});
}

static bool check(void)
{
    return !dormant || agent_filter_is_empty(&filter) ||
           agent_fail("Option dormant is for probes in every class, with no include or exclude");
}

/* The order matters: a probe must not run before the class that it calls is ready. String,
 * HashMap and hundreds more were loaded before any agent could see them: retransform those. */
static bool start(JNIEnv *jni)
{
    if (agent_starting_up())
        print_thread(jni, "VMInit", NULL);
    dormant_wake(jni, &filter, with_returns);
    methods_forget_reports();
    jclass hook = instrument_define_hook(jni);
    if (!hook || !agent_filter_init(&filter) || !counters_start(jni, hook) ||
        !agent_set_events(jvmti, JVMTI_ENABLE, events))
        return false;
    counters_add_running_threads(jvmti, jni);
    return instrument_retransform(jni, &filter, &probes);
}

static void report(JNIEnv *jni, enum agent_cause cause, struct agent_text *out)
{
    if (cause == AGENT_EXIT)
        agent_print("VMDeath");
    agent_check_filter(jni, &filter);
    methods_report(out, cause, max_classes, top_methods);
}

/* With the event off, retransforming brings the original bytecode back. */
static void stop(JNIEnv *jni)
{
    agent_set_events(jvmti, JVMTI_DISABLE, events);
    if (!dormant || !dormant_stop(jni, with_returns)) {
        instrument_retransform(jni, &filter, NULL);
        counters_stop(jni);
    }
    agent_filter_finish(&filter);
}

static const struct agent agent = {
    .name = "mtrace",
    .purpose = "counts the calls and returns of each method",
    .options = options,
    .formats = AGENT_JSON,
    .takes = AGENT_TAKES_DELTA,
    .setup = setup,
    .check = check,
    .start = start,
    .report = report,
    .stop = stop,
};

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    return agent_load(&agent, vm, args);
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *args, void *reserved)
{
    return agent_attach(&agent, vm, args);
}
