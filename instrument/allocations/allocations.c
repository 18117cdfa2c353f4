/* Starts and stops allocation tracking, and chooses its source. */
#include "tracking.h"

enum {
    DEFAULT_STACK_MEMORY = 256 << 20
};

jvmtiEnv *tracking_env;
int tracking_java_version;
struct allocation_options tracking;

static const struct agent_filter everything;
static const jvmtiCapabilities sampler = {.can_generate_sampled_object_alloc_events = 1};
static bool at_start_up, has_sampler;
static atomic_bool is_recording;

/* A call that outlives a stop keeps its probes. They fire during the agent's next run too, before
 * the tables are made, and even if that run tracks nothing. */
bool tracking_enter(void)
{
    if (!agent_enter())
        return false;
    if (is_recording)
        return true;
    agent_leave();
    return false;
}

void allocations_pause(bool paused)
{
    is_recording = !paused;
}

bool tracking_set_event(jvmtiEventMode mode, jvmtiEvent event)
{
    jvmtiEnv *jvmti = tracking_env;
    return AGENT_OK((*jvmti)->SetEventNotificationMode(jvmti, mode, event, NULL));
}

bool tracking_is_complete(void)
{
    return !tracking.weight && !tracking.filter->include && !tracking.filter->exclude;
}

void tracking_add(JNIEnv *jni, struct site *site, jobject object, jlong size)
{
    if (!site)
        return;
    double weight = tracking.weight ? tracking.weight(size) : 1;
    site->parts += (int64_t)(weight * WHOLE);
    site->bytes += (int64_t)(weight * (double)size);
    live_add(jni, object, site);
}

void JNICALL allocations_record(jvmtiEnv *env, JNIEnv *jni, jthread thread, jobject object,
                                jclass klass, jlong size)
{
    if (!tracking_enter())
        return;
    char *type;
    if (AGENT_OK((*env)->GetClassSignature(env, klass, &type, NULL))) {
        tracking_add(jni, sites_here(jni, 0, type, tracking.depth), object, size);
        agent_release(env, type);
    }
    agent_leave();
}

/* A thread draws the distance to its first sample when it is created. So the interval must be 0
 * before there is any thread, or each would go unseen for half a megabyte. */
static bool take_sampler(void)
{
    jvmtiEnv *jvmti = tracking_env;
    has_sampler = (*jvmti)->AddCapabilities(jvmti, &sampler) == JVMTI_ERROR_NONE;
    if (!has_sampler)
        agent_warn("another agent holds the JVM's allocation sampler: using bytecode probes");
    return !has_sampler || AGENT_OK((*jvmti)->SetHeapSamplingInterval(jvmti, 0));
}

bool allocations_setup(JavaVM *vm, const struct allocation_options *options)
{
    if ((*vm)->GetEnv(vm, (void **)&tracking_env, JVMTI_VERSION_1_2) != JNI_OK)
        return agent_fail("This JVM has no JVMTI 1.2");
    jvmtiEnv *jvmti = tracking_env;
    jvmtiCapabilities capabilities = {
        .can_tag_objects = 1,
        .can_get_bytecodes = 1,
        .can_get_line_numbers = 1,
        .can_get_source_file_name = 1,
        .can_generate_vm_object_alloc_events = 1,
    };
    jvmtiEventCallbacks callbacks = {
        .SampledObjectAlloc = allocations_record,
        .VMObjectAlloc = allocations_record,
        .ClassFileLoadHook = rewriting_on_load,
    };
    jvmtiPhase phase;
    if (!AGENT_OK((*jvmti)->AddCapabilities(jvmti, &capabilities)) ||
        !AGENT_OK((*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks)) ||
        !AGENT_OK((*jvmti)->GetPhase(jvmti, &phase)))
        return false;
    tracking_java_version = agent_java_version(jvmti);
    at_start_up = phase == JVMTI_PHASE_ONLOAD;
    /* After a large object, JDK 11's sampler passes over the rest of the thread's buffer. */
    bool wants_sampler =
        at_start_up && !options->weight && options->depth != 1 && tracking_java_version >= 17;
    return !wants_sampler || take_sampler();
}

static void give_up_sampler(void)
{
    jvmtiEnv *jvmti = tracking_env;
    tracking_set_event(JVMTI_DISABLE, JVMTI_EVENT_SAMPLED_OBJECT_ALLOC);
    AGENT_OK((*jvmti)->RelinquishCapabilities(jvmti, &sampler));
    has_sampler = false;
}

/* JDK 17 and 21 sample nothing from a buffer that a thread got before the event was enabled. A
 * collection takes those away. Where none can be forced, it is left to probes. */
static bool start_sampler(void)
{
    if (!tracking_set_event(JVMTI_ENABLE, JVMTI_EVENT_SAMPLED_OBJECT_ALLOC) ||
        !agent_force_collection())
        give_up_sampler();
    return has_sampler;
}

bool allocations_start(JNIEnv *jni, const struct allocation_options *options)
{
    tracking = *options;
    if (!tracking.filter)
        tracking.filter = &everything;
    if (!tracking.stack_memory)
        tracking.stack_memory = DEFAULT_STACK_MEMORY;
    if (tracking.depth > ALLOCATIONS_MAX_DEPTH)
        tracking.depth = ALLOCATIONS_MAX_DEPTH;
    if (!sites_start())
        return false;
    is_recording = true;
    if (at_start_up && tracking_is_complete())
        census_adopt_heap(jni);
    at_start_up = false;
    return tracking.weight || (has_sampler && start_sampler()) || probes_start(jni);
}

static bool forget(JNIEnv *jni, jweak object, struct site *site, void *context)
{
    return false;
}

void allocations_stop(JNIEnv *jni)
{
    is_recording = false;
    if (has_sampler)
        give_up_sampler();
    rewriting_stop(jni);
    live_cut();
    live_visit(jni, forget, NULL);
    sites_stop();
}
