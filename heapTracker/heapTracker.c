/* heapTracker: which line allocated what is still alive?
 *
 * Three things are needed: to hear of each new object, to take the stack of the thread that made
 * it, and to notice when it dies. agent_util/allocations/ does all three exactly, at a high
 * price.
 *
 * This file shows the cheap way to hear of objects. The JVM picks one byte at random in about every
 * `sample` bytes allocated, and sends SampledObjectAlloc for the object that holds it. Between
 * samples, the program runs at full speed. */
#include <stdlib.h>

#include "heapTracker.h"

enum {
    ATTACH_INTERVAL = 512 << 10,
    EXACT_DEPTH = 6,
    SAMPLED_DEPTH = 256
};

static struct agent agent;
static jvmtiEnv *jvmti;
static bool attached;    /* did this start come by attach? */
static bool has_sampler; /* only start and stop touch it */
static jint max_frames;

static struct agent_filter filter;
static struct view view;
static int64_t sample, depth, stack_memory;
static bool exact, walk, probes, dormant;

static const struct agent_option options[] = {
    {"maxDump", "20", "list at most this many sites", .number = &view.max_sites},
    {"depth", NULL, "frames in a stack (6, or 256 if sampled); 1 is much faster", .number = &depth,
     .min = 1, .max = ALLOCATIONS_MAX_DEPTH},
    {"sample", NULL, "estimate from one sample in so many bytes (on attach, 512k)",
     .bytes = &sample, .min = 1, .max = INT32_MAX},
    {"exact", NULL, "track every object, even on attach", .flag = &exact},
    {"walk", NULL, "if exact, walk the stack for every object: slow", .flag = &walk},
    {"probes", NULL, "if exact, always use probes: quicker, but they miss the JVM's own objects",
     .flag = &probes},
    {"dormant", NULL, "at a stop, leave the probes in for the next attach", .flag = &dormant},
    {"types", NULL, "show the allocated type in text", .flag = &view.types},
    {"diff", NULL, "rank by growth in live bytes since the previous report", .flag = &view.diff},
    {"allocated", NULL, "rank and draw by bytes ever allocated", .flag = &view.allocated},
    {"live", "y", "with n, count allocation alone: quicker, and no collection", .flag = &view.live,
     .shown = "=y|n"},
    AGENT_FILTER_OPTIONS(filter),
    {"stackMemory", "256m", "native memory for distinct stacks", .bytes = &stack_memory, .min = 1},
    {0},
};

static const jvmtiCapabilities sampler = {.can_generate_sampled_object_alloc_events = 1};
static const jvmtiEvent events[] = {JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, 0};

/* Runs on the allocating thread, before the object's constructor. `object` is a local reference.
 * allocations_record keeps a weak global reference, which outlives this call and does not keep the
 * object alive. */
static void JNICALL on_sampled_object_alloc(jvmtiEnv *env, JNIEnv *jni, jthread thread,
                                            jobject object, jclass klass, jlong size)
{
    if (!agent_enter())
        return;
    int64_t samples = weights_count_samples(jni, size);
    /* The frames go in allocated memory, because the thread's stack may be nearly full. */
    jvmtiFrameInfo *frames = samples > 0 ? agent_calloc(max_frames, sizeof *frames) : NULL;
    jint count;
    if (frames) {
        if ((*env)->GetStackTrace(env, NULL, 0, max_frames, frames, &count) != JVMTI_ERROR_NONE)
            count = 0; /* a thread that is still attaching */
        for (int64_t i = 0; i < samples; i++)
            allocations_record(jni, object, klass, size, frames, count);
    }
    free(frames);
    agent_leave();
}

/* Only one environment in a JVM can have this capability, so it is held only while in use. */
static bool take_sampler(jint jvm_interval)
{
    jvmtiError error = (*jvmti)->AddCapabilities(jvmti, &sampler);
    if (error == JVMTI_ERROR_NOT_AVAILABLE)
        return agent_fail(
            "Another agent holds the JVM's allocation sampler: stop it, or use exact");
    has_sampler = AGENT_OK(error);
    return has_sampler && AGENT_OK((*jvmti)->SetHeapSamplingInterval(jvmti, jvm_interval));
}

/* Works out what the options leave open. */
static struct allocation_options choose_mode(void)
{
    bool by_default = attached && !exact && agent_java_version(jvmti) >= 11;
    view.interval = sample ? sample : by_default ? ATTACH_INTERVAL : 0;
    return (struct allocation_options){
        .depth = depth                                     ? (int)depth
                 : view.interval || agent_filters_stacks() ? SAMPLED_DEPTH
                                                           : EXACT_DEPTH,
        .stack_memory = stack_memory,
        .filter = &filter,
        .always_walk = walk,
        .always_probe = probes,
        .dormant = dormant,
        .weight = view.interval ? weights_of_sample : NULL,
        .counts_only = !view.live,
    };
}

static bool setup(JavaVM *vm)
{
    jvmtiEventCallbacks callbacks = {.SampledObjectAlloc = on_sampled_object_alloc,
                                     .ThreadEnd = missed_on_thread_end};
    if (!agent_set_up_env(vm, &jvmti, NULL, &callbacks))
        return false;
    struct allocation_options mode = choose_mode();
    /* Take the sampler now, before a later agent on the command line takes it for exact tracking.
     * If the JVM refuses, `start` reports that. */
    if (view.interval && !attached)
        (*jvmti)->AddCapabilities(jvmti, &sampler);
    return allocations_setup(vm, &mode);
}

static bool check(void)
{
    if (sample && agent_java_version(jvmti) < 11)
        return agent_fail("Option sample needs JDK 11 or later");
    if (sample && exact)
        return agent_fail("Options sample and exact exclude each other");
    if (dormant && (choose_mode().weight || !agent_filter_is_empty(&filter)))
        return agent_fail("Option dormant is for probes in every class: exact, with no filter");
    if (view.diff && view.allocated)
        return agent_fail("Options diff and allocated exclude each other");
    if (view.diff && !view.live)
        return agent_fail(
            "Option diff ranks by live bytes, which live=n does not count: use delta");
    return true;
}

static bool start(JNIEnv *jni)
{
    struct allocation_options mode = choose_mode();
    agent.collects = view.live;
    view.allocated |= !view.live;
    view.allocated |= agent_is_delta() && !view.diff; /* live bytes belong to no interval */
    max_frames = mode.depth + ALLOCATIONS_EXTRA_FRAMES;
    jint jvm_interval = view.interval ? weights_start(jvmti, jni, (jint)view.interval) : 0;
    view.biased = view.interval && weights_are_biased();
    if (view.biased)
        agent_warn("%s; use exact to be sure", BIAS);
    if (!agent_filter_init(&filter))
        return false;
    /* With a filter, most bytes are in no site because the user has asked for that. */
    view.tells_missed =
        !view.live && !view.interval && agent_filter_is_empty(&filter) && !agent_filters_stacks();
    if (view.tells_missed)
        missed_start(jvmti, jni);
    if (!allocations_start(jni, &mode))
        return false;
    return !view.interval ||
           (take_sampler(jvm_interval) && agent_set_events(jvmti, JVMTI_ENABLE, events));
}

static void report(JNIEnv *jni, enum agent_cause cause, struct agent_text *out)
{
    size_t count;
    const struct allocation_site **sites =
        allocations_census(jni, agent_collected() || cause == AGENT_EVENT, &count);
    if (view.tells_missed && sites)
        view.missed = missed_bytes(jvmti, jni, sites, count);
    view.cause = cause;
    view.note = filter.include && sites && count == 0
                    ? "include= leaves out what its methods allocate by calling others; under= "
                      "counts that too"
                    : NULL;
    agent_check_filter(jni, &filter);
    if (sites)
        write_report(out, sites, count, &view);
    free(sites);
    allocations_sweep();
}

static void stop(JNIEnv *jni)
{
    if (has_sampler) {
        agent_set_events(jvmti, JVMTI_DISABLE, events);
        AGENT_OK((*jvmti)->RelinquishCapabilities(jvmti, &sampler));
        has_sampler = false;
    }
    missed_stop(jvmti);
    allocations_stop(jni);
    agent_filter_finish(&filter);
}

static struct agent agent = {
    .name = "heapTracker",
    .purpose = "finds the lines that allocated the live objects",
    .options = options,
    .formats = AGENT_JSON | AGENT_PROFILES,
    .takes = AGENT_TAKES_DELTA | AGENT_TAKES_UNDER | AGENT_TAKES_OOM,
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
    attached = true;
    return agent_attach(&agent, vm, args);
}
