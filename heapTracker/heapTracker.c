/* heapTracker: which line allocated what is still alive? Teaches allocation events.
 *
 * Three things are needed: to hear of each new object, to take the stack of the thread that made
 * it, and to notice when it dies. instrument/allocations does all three exactly, at a high price.
 *
 * This file shows the cheap way to hear of objects. The JVM picks one byte at random in about every
 * `sample` bytes allocated, and sends SampledObjectAlloc for the object that holds it. Between
 * samples, the program runs at full speed. */
#include <stdlib.h>

#include "allocations.h"
#include "report.h"

enum {
    ATTACH_INTERVAL = 512 << 10,
    EXACT_DEPTH = 6,
    SAMPLED_DEPTH = 256
};

static jvmtiEnv *jvmti;
static bool attached;    /* did this start come by attach? */
static bool has_sampler; /* only start and stop touch it */
static int64_t interval; /* in force: bytes between samples, or 0 for exact tracking */

static struct agent_filter filter;
static struct view view;
static int64_t sample, depth, stack_memory;
static bool exact;

static const struct agent_option options[] = {
    {"maxDump", "20", "list at most this many sites", .number = &view.max_sites},
    {"depth", NULL, "frames in a stack (6, or 256 if sampled); 1 is much faster", .number = &depth,
     .min = 1, .max = ALLOCATIONS_MAX_DEPTH},
    {"sample", NULL, "estimate from one sample in so many bytes (on attach, 512k)",
     .bytes = &sample, .min = 1, .max = INT32_MAX},
    {"exact", NULL, "track every object, even on attach", .flag = &exact},
    {"types", NULL, "show the allocated type in text", .flag = &view.types},
    {"diff", NULL, "rank by growth in live bytes since the previous report", .flag = &view.diff},
    {"allocated", NULL, "rank and draw by bytes ever allocated", .flag = &view.allocated},
    AGENT_FILTER_OPTIONS(filter),
    {"stackMemory", "256m", "native memory for distinct stacks", .bytes = &stack_memory, .min = 1},
    {0},
};

static const jvmtiCapabilities sampler = {.can_generate_sampled_object_alloc_events = 1};

/* 1 - exp(-x), without libm: the chance of a hit in x, from the chance in half of x. */
static double chance_of_hit(double x)
{
    if (x < 1e-4)
        return x - x * x / 2;
    double in_half = chance_of_hit(x / 2);
    return in_half * (2 - in_half);
}

/* A large object is likelier to be picked than a small one. So that neither is favoured, a sample
 * counts for as many objects as it takes, on average, to have one of its size picked. */
static double weight_of_sample(jlong size)
{
    return 1 / chance_of_hit((double)size / (double)interval);
}

/* Runs on the allocating thread, before the object's constructor. The references are local ones:
 * to outlive this call without keeping the object alive, it takes a weak global reference. */
static void JNICALL on_sampled_object_alloc(jvmtiEnv *env, JNIEnv *jni, jthread thread,
                                            jobject object, jclass klass, jlong size)
{
    allocations_record(env, jni, thread, object, klass, size);
}

static bool set_sampling(jvmtiEventMode mode)
{
    return AGENT_OK(
        (*jvmti)->SetEventNotificationMode(jvmti, mode, JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, NULL));
}

/* Only one environment in a JVM can have this capability, so it is held only while in use. */
static bool take_sampler(void)
{
    jvmtiError error = (*jvmti)->AddCapabilities(jvmti, &sampler);
    if (error == JVMTI_ERROR_NOT_AVAILABLE)
        return agent_fail(
            "Another agent holds the JVM's allocation sampler: stop it, or use exact");
    has_sampler = AGENT_OK(error);
    return has_sampler && AGENT_OK((*jvmti)->SetHeapSamplingInterval(jvmti, (jint)interval));
}

/* Works out what the options leave open. */
static struct allocation_options choose_mode(void)
{
    bool by_default = attached && !exact && agent_java_version(jvmti) >= 11;
    view.interval = interval = sample ? sample : by_default ? ATTACH_INTERVAL : 0;
    return (struct allocation_options){
        .depth = depth      ? (int)depth
                 : interval ? SAMPLED_DEPTH
                            : EXACT_DEPTH,
        .stack_memory = stack_memory,
        .filter = &filter,
        .weight = interval ? weight_of_sample : NULL,
    };
}

static bool setup(JavaVM *vm)
{
    if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK)
        return agent_fail("This JVM has no JVMTI 1.2");
    jvmtiEventCallbacks callbacks = {.SampledObjectAlloc = on_sampled_object_alloc};
    struct allocation_options mode = choose_mode();
    return AGENT_OK((*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks)) &&
           allocations_setup(vm, &mode);
}

static bool check(void)
{
    if (sample && agent_java_version(jvmti) < 11)
        return agent_fail("Option sample needs JDK 11 or later");
    if (sample && exact)
        return agent_fail("Options sample and exact exclude each other");
    if (view.diff && view.allocated)
        return agent_fail("Options diff and allocated exclude each other");
    return true;
}

static bool start(JNIEnv *jni)
{
    struct allocation_options mode = choose_mode();
    if (!agent_filter_init(&filter) || !allocations_start(jni, &mode))
        return false;
    return !interval || (take_sampler() && set_sampling(JVMTI_ENABLE));
}

/* A weak reference is cleared only when its object is collected. That is why the agent asks, with
 * `.collects` below, for ForceGarbageCollection to be called before each report. */
static void report(JNIEnv *jni, enum agent_cause cause, struct agent_text *out)
{
    size_t count;
    const struct allocation_site **sites = allocations_census(jni, agent_collected(), &count);
    view.cause = cause;
    if (sites)
        write_report(out, sites, count, &view);
    free(sites);
    if (cause == AGENT_EXIT || cause == AGENT_STOP)
        agent_filter_warn_unused(&filter);
}

static void stop(JNIEnv *jni)
{
    if (has_sampler) {
        set_sampling(JVMTI_DISABLE);
        AGENT_OK((*jvmti)->RelinquishCapabilities(jvmti, &sampler));
        has_sampler = false;
    }
    allocations_stop(jni);
    agent_methods_finish();
    agent_filter_finish(&filter);
}

static const struct agent agent = {
    .name = "heapTracker",
    .purpose = "finds the lines that allocated the live objects",
    .options = options,
    .formats = AGENT_JSON | AGENT_COLLAPSED | AGENT_HTML,
    .collects = true,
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
