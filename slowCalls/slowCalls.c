/* slowCalls: why are some calls of this method slow?
 *
 * Two probes time each call of a watched method, and tell which threads are inside one:
 *
 *     Quote quote() {
 *         long began = Hook.now(), slot = Hook.enter(id, began);
 *         try { ... } finally { Hook.exit(id, point, began, slot); }
 *     }
 *
 * sampler.c takes the stacks of those threads. Nobody knows yet whether a call will be slow, so
 * calls.c keeps each call's samples apart, and drops them if the call ends in time. */
#include <stdlib.h>

#include "durations.h"
#include "pauses.h"
#include "report.h"
#include "sampler.h"

#define MILLISECOND INT64_C(1000000)

static jvmtiEnv *jvmti;
static jclass hook;
/* Made before the probes go in, and freed after the last callback. */
static struct agent_point *points;

static const char *method_list;
static bool has_interval;

static const struct agent_option options[] = {
    {"at", NULL, "time this method, as in com.acme.Shop.pay", .list = &method_list},
    {"slower", "100ms", "a call that takes this long is slow", .nanos = &settings.slower},
    {"interval", NULL, "time between samples (default: a tenth of slower=, from 1ms to 10ms)",
     .nanos = &settings.interval, .min = MILLISECOND, .max = 3600000 * MILLISECOND,
     .given = &has_interval},
    {"depth", "256", "keep this many frames of a stack", .number = &settings.depth, .min = 1,
     .max = 1024},
    {"max", "10", "list at most this many calls", .number = &settings.max, .max = 100000},
    {0},
};

static const jvmtiEvent events[] = {JVMTI_EVENT_GARBAGE_COLLECTION_FINISH,
                                    JVMTI_EVENT_GARBAGE_COLLECTION_START, 0};

static int index_of(const struct agent_point *point)
{
    int index = 0;
    for (const struct agent_point *other = points; other != point; other = other->next)
        index++;
    return index;
}

/* Each watch of a method has two local variables: the call's start, and its slot. */
static void probe_entry(void *context, struct classfile_site *site)
{
    const struct watched_method *method = context;
    classfile_declare_longs(site, 2 * method->count);
    for (uint8_t i = 0; i < method->count; i++) {
        const struct watch *watch = method->watches[i];
        classfile_call(site, instrument_hook_name(), "now", "()J");
        classfile_set_long(site, 2 * i);
        if (watch->is_inherited)
            classfile_push_argument(site, 0);
        classfile_push_int(site, watch->id);
        classfile_push_long(site, 2 * i);
        classfile_call(site, instrument_hook_name(), "enter",
                       watch->is_inherited ? "(Ljava/lang/Object;IJ)J" : "(IJ)J");
        classfile_set_long(site, 2 * i + 1);
    }
}

/* The watch that came first may have the slot, and so goes last. */
static void probe_exit(void *context, struct classfile_site *site)
{
    const struct watched_method *method = context;
    for (uint8_t i = method->count; i-- > 0;) {
        classfile_push_int(site, method->watches[i]->id);
        classfile_push_int(site, index_of(method->watches[i]->point));
        classfile_push_long(site, 2 * i);
        classfile_push_long(site, 2 * i + 1);
        classfile_call(site, instrument_hook_name(), "exit", "(IIJJ)V");
    }
}

static const struct classfile_probes probes = {
    .on_entry = probe_entry,
    .on_return = probe_exit,
    .on_throw = probe_exit,
};

static jboolean JNICALL accepts(JNIEnv *jni, jclass klass, jint id, jobject receiver)
{
    if (!agent_enter())
        return false;
    const struct watch *watch = watch_of(id);
    bool is_accepted = watch && watch_accepts(jni, watch, receiver);
    agent_leave();
    return is_accepted;
}

/* Is the thread inside another call of the same point, as in a recursion? */
static bool is_inside(JNIEnv *jni, jthread thread, const struct agent_point *point)
{
    jlong id = agent_java_thread_id(jni, thread);
    for (int i = 0; i < GROUP_SIZE; i++) {
        int slot = (int)(id % GROUPS) * GROUP_SIZE + i;
        const struct watch *outer =
            slots->owner[slot] == id ? watch_of((int32_t)slots->watch[slot]) : NULL;
        if (outer)
            return outer->point == point;
    }
    return false;
}

/* For a call that has ended before its first sample: a stack of the watched method alone. The two
 * frames above that method are the hook's. */
static struct agent_stack *stack_without_samples(JNIEnv *jni)
{
    jvmtiFrameInfo frame;
    jint count = 0;
    AGENT_OK((*jvmti)->GetStackTrace(jvmti, NULL /* this thread */, 2, 1, &frame, &count));
    frame.location = 0;
    struct agent_stack_key key = {&frame, count, false, NOT_SAMPLED, 0};
    return agent_stack_hold(call_stacks, jvmti, jni, &key, NULL);
}

/* Runs on the thread that has made the call, just before the call returns. */
static void JNICALL ended_slowly(JNIEnv *jni, jclass klass, jint id, jint slot, jlong began,
                                 jlong took)
{
    if (!agent_enter())
        return;
    const struct watch *watch = watch_of(id);
    jthread thread;
    if (watch && AGENT_OK((*jvmti)->GetCurrentThread(jvmti, &thread))) {
        if (slot != NESTED) { /* the time of a nested call is part of the outermost call's */
            struct agent_stack *unsampled = stack_without_samples(jni);
            calls_keep(slot, began, began + took, unsampled);
            agent_stack_release(unsampled);
        }
        bool is_listed = thread && (slot != NESTED || !is_inside(jni, thread, watch->point));
        char *name = is_listed ? agent_thread_name(jvmti, jni, thread) : NULL;
        calls_count((struct listed_call){watch->point, name, agent_wall_time() - took, took, NULL},
                    index_of(watch->point));
    }
    agent_leave();
}

static bool setup(JavaVM *vm)
{
    jvmtiCapabilities capabilities = {
        .can_generate_garbage_collection_events = 1,
        .can_get_current_thread_cpu_time = 1,
        .can_get_source_file_name = 1,
        .can_get_line_numbers = 1,
    };
    jvmtiEventCallbacks callbacks = {
        .GarbageCollectionStart = pauses_on_start,
        .GarbageCollectionFinish = pauses_on_finish,
    };
    return agent_set_up_env(vm, &jvmti, &capabilities, &callbacks);
}

static bool check(void)
{
    int64_t tenth = settings.slower / 10;
    if (!has_interval)
        settings.interval = tenth < MILLISECOND        ? MILLISECOND
                            : tenth > 10 * MILLISECOND ? 10 * MILLISECOND
                                                       : tenth;
    return watch_read_points(&points, method_list);
}

static bool start_hook(JNIEnv *jni)
{
    static const JNINativeMethod natives[] = {
        {"accepts", "(ILjava/lang/Object;)Z", accepts},
        {"endedSlowly", "(IIJJ)V", ended_slowly},
    };
    void *durations = durations_reset();
    if (!durations)
        return agent_fail("No address space for the histograms");
    hook = instrument_define_hook(jni);
    if (!hook || !instrument_register_natives(jni, hook, natives, 2))
        return false;
    (*jni)->CallStaticVoidMethod(
        jni, hook, (*jni)->GetStaticMethodID(jni, hook, "start", "(JJJI)V"), (jlong)(intptr_t)slots,
        (jlong)(intptr_t)durations, (jlong)settings.slower, (jint)watch_first_id());
    return agent_check_jni(jni, "start the hook");
}

/* The probes come last, since a probe may fire at once. */
static bool start(JNIEnv *jni)
{
    pauses_forget();
    return calls_start() && start_hook(jni) && agent_set_events(jvmti, JVMTI_ENABLE, events) &&
           sampler_start(jvmti, jni, hook) && watch_start(jni, points, &probes);
}

static void report(JNIEnv *jni, enum agent_cause cause, struct agent_text *out)
{
    int64_t now = java_time(jvmti);
    sampler_sample(jni); /* so that each call that is slow by now has a stack */
    struct findings findings = calls_take(now);
    write_report(out, jni, points, &findings, cause);
    findings_finish(&findings);
    calls_sweep();
}

static void stop(JNIEnv *jni)
{
    if (hook) {
        (*jni)->CallStaticVoidMethod(jni, hook,
                                     (*jni)->GetStaticMethodID(jni, hook, "stop", "()V"));
        agent_check_jni(jni, "stop the hook");
    }
    sampler_stop(jni);
    agent_set_events(jvmti, JVMTI_DISABLE, events);
    watch_stop(jni);
    calls_stop();
    agent_points_finish(&points, jni);
}

static const struct agent agent = {
    .name = "slowCalls",
    .purpose = "times a method's calls, and shows where the slow ones spent their time",
    .options = options,
    .formats = AGENT_JSON | AGENT_PROFILES,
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
