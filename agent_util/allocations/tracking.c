/* Starts and stops allocation tracking, and chooses its source. */
#include <stdlib.h>
#include <string.h>

#include "jvm/internal.h"
#include "tracking.h"

enum {
    DEFAULT_STACK_MEMORY = 256 << 20
};

static const struct agent_filter everything;
static const jvmtiCapabilities sampler = {.can_generate_sampled_object_alloc_events = 1};
static const jvmtiEvent samples[] = {JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, 0};
static const jvmtiEvent starts[] = {JVMTI_EVENT_THREAD_START, 0};
static const jvmtiEvent pauses[] = {JVMTI_EVENT_GARBAGE_COLLECTION_FINISH, 0};
static bool at_start_up;
static atomic_bool has_sampler;

/* Up to JDK 17, the JVM works out an event's size in 32 bits. */
static jlong true_size(const struct site *site, jobject object, jlong size)
{
    if (tracking_java_version < 21 && site && *site->shown.type == '[')
        AGENT_OK((*tracking_env)->GetObjectSize(tracking_env, object, &size));
    return size;
}

void allocations_record(JNIEnv *jni, jobject object, jclass klass, jlong size,
                        const jvmtiFrameInfo *frames, jint count)
{
    if (!tracking_enter())
        return;
    char *type = agent_class_signature(tracking_env, klass);
    struct site *site = type ? sites_at(jni, type, frames, count) : NULL;
    live_count_and_add(jni, site, object, true_size(site, object, size));
    free(type);
    agent_leave();
}

/* Might the JVM make another of this type at an instruction that is no site, such as an ldc? */
static bool jvm_makes_too(const struct site *site)
{
    return !site || site->shown.flavor != ALLOCATION_BYTECODE || site->is_of_jvm_type;
}

static void JNICALL on_object_alloc(jvmtiEnv *env, JNIEnv *jni, jthread thread, jobject object,
                                    jclass klass, jlong size)
{
    if (!tracking_enter())
        return;
    struct sighting seen = {.klass = klass, .depth = tracking.depth};
    jlong id = has_sampler && rewriting_has_context() ? context_thread_id(jni, thread) : 0;
    seen.has_context = id && context_read(id, 0, tracking.depth, &seen.context);
    struct site *site = shortcuts_site(jni, &seen);
    if (seen.has_context && jvm_makes_too(site))
        context_use_up(id);
    live_count_and_add(jni, site, object, true_size(site, object, size));
    agent_leave();
}

/* JDK 25 sends this event for every lambda, even from C2's code. A probe counts those, and
 * the name of the class is quicker to get than a stack. */
static void JNICALL on_vm_object_alloc(jvmtiEnv *env, JNIEnv *jni, jthread thread, jobject object,
                                       jclass klass, jlong size)
{
    char *type = tracking_java_version >= 21 ? agent_class_signature(env, klass) : NULL;
    bool is_lambda = type && *type == 'L' && strstr(type, LAMBDA_MARK);
    free(type);
    if (!is_lambda)
        on_object_alloc(env, jni, thread, object, klass, size);
}

static void JNICALL on_thread_start(jvmtiEnv *env, JNIEnv *jni, jthread thread)
{
    context_begin_thread(jni, thread);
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
    jvmtiCapabilities capabilities = {
        .can_tag_objects = 1,
        .can_get_bytecodes = 1,
        .can_get_line_numbers = 1,
        .can_get_source_file_name = 1,
        .can_generate_vm_object_alloc_events = 1,
        .can_generate_garbage_collection_events = 1,
    };
    jvmtiEventCallbacks callbacks = {
        .SampledObjectAlloc = on_object_alloc,
        .VMObjectAlloc = on_vm_object_alloc,
        .GarbageCollectionFinish = live_on_pause,
        .ThreadStart = on_thread_start,
        .ClassPrepare = unseen_on_prepare,
        .ClassFileLoadHook = rewriting_on_load,
    };
    if (!agent_set_up_env(vm, &tracking_env, &capabilities, &callbacks))
        return false;
    tracking_java_version = agent_java_version(tracking_env);
    at_start_up = agent_starting_up();
    /* After a large object, JDK 11's sampler passes over the rest of the thread's buffer. And
     * start_sampler forces a collection, which `counts_only` rules out. */
    bool wants_sampler = at_start_up && !options->weight && !options->always_probe &&
                         !options->counts_only && options->depth != 1 &&
                         tracking_java_version >= 17;
    return !wants_sampler || take_sampler();
}

static void give_up_sampler(void)
{
    jvmtiEnv *jvmti = tracking_env;
    agent_set_events(jvmti, JVMTI_DISABLE, samples);
    AGENT_OK((*jvmti)->RelinquishCapabilities(jvmti, &sampler));
    has_sampler = false;
}

/* JDK 17 and 21 sample nothing from a buffer that a thread got before the event was enabled. A
 * collection takes those away. Where none can be forced, it is left to probes. */
static bool start_sampler(JNIEnv *jni)
{
    if (!agent_set_events(tracking_env, JVMTI_ENABLE, samples) || !agent_force_collection(jni))
        give_up_sampler();
    return has_sampler;
}

/* With a filter, probes go only into the methods that pass it. That costs less than a calling
 * context, which every method has to keep, so probes then do without the context. */
static int choose_purposes(void)
{
    bool fits = !tracking.always_walk && tracking.depth > 1 && tracking.depth <= CONTEXT_DEPTH;
    if (has_sampler)
        return fits ? FOR_CONTEXT : 0;
    return fits && tracking_is_complete() ? FOR_OBJECTS | FOR_CONTEXT : FOR_OBJECTS;
}

static bool start_probes(JNIEnv *jni, int purposes)
{
    jthread thread;
    if (!purposes)
        return true;
    if (!probes_start(jni, purposes) || !rewriting_start(jni, purposes))
        return false;
    if (!(purposes & FOR_CONTEXT))
        return true;
    if (at_start_up && AGENT_OK((*tracking_env)->GetCurrentThread(tracking_env, &thread)))
        context_begin_thread(jni, thread); /* it goes on to run main */
    return agent_set_events(tracking_env, JVMTI_ENABLE, starts);
}

void allocations_pause(bool paused)
{
    tracking_is_on = !paused;
    counters_turn(!paused);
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
    rewriting_wake(jni, tracking_is_complete() ? choose_purposes() : 0);
    if (!sites_start() || !shortcuts_start())
        return false;
    if (!tracking.counts_only && !agent_set_events(tracking_env, JVMTI_ENABLE, pauses))
        return false;
    /* A weak reference shows whether its object is alive only after a collection. So a census
     * counts only the objects that were recorded before the collection began. An object that was
     * recorded later may be garbage that only looks alive. */
    agent_collection_listener = live_cut;
    tracking_is_on = true;
    /* What the rewriting allocates is not the program's, so the sampler starts after it. */
    bool ok = !has_sampler || start_probes(jni, choose_purposes());
    if (at_start_up && tracking_covers_heap())
        census_adopt_heap(jni);
    if (ok && !tracking.weight && !(has_sampler && start_sampler(jni))) {
        rewriting_stop(jni, false);
        ok = start_probes(jni, choose_purposes());
    }
    at_start_up = false;
    return ok;
}

static bool forget(JNIEnv *jni, jweak object, struct allocation_site *site, void *context)
{
    return false;
}

void allocations_stop(JNIEnv *jni)
{
    /* Probes that only keep the context do not stay: a later attach could not use them. */
    bool stays = tracking.dormant && !has_sampler;
    allocations_pause(true);
    if (has_sampler)
        give_up_sampler();
    agent_set_events(tracking_env, JVMTI_DISABLE, starts);
    agent_set_events(tracking_env, JVMTI_DISABLE, pauses);
    rewriting_stop(jni, stays);
    counters_stop();
    shortcuts_stop(jni);
    allocations_visit(jni, forget, NULL);
    sites_stop();
}
