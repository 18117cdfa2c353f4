/* Samples without safepoint bias. The signal's handler walks the running thread's stack where the
 * thread stands. This file, on the sampler's thread, completes those walks from what JVMTI has: the
 * code at the interrupted address, and the thread's stack at its next safepoint. */
#include "../async.h"

#include <stdlib.h>

#include "code.h"
#include "signal_handler.h"
#include "splice.h"
#include "thread_ids.h"

static const jvmtiEvent events[] = {
    JVMTI_EVENT_CLASS_LOAD,
    JVMTI_EVENT_COMPILED_METHOD_UNLOAD,
    JVMTI_EVENT_COMPILED_METHOD_LOAD,
    JVMTI_EVENT_DYNAMIC_CODE_GENERATED,
    JVMTI_EVENT_GARBAGE_COLLECTION_FINISH,
    JVMTI_EVENT_GARBAGE_COLLECTION_START,
    JVMTI_EVENT_THREAD_END,
    JVMTI_EVENT_THREAD_START,
    0,
};

static jvmtiEnv *jvmti;
static struct agent_worker *worker;
static bool older_code_is_exact; /* the JVM was started with -XX:+DebugNonSafepoints */
static jvmtiFrameInfo *seen_frames, *later_frames; /* for the sampler's thread */

/* One more than depth= tells that a stack was cut. */
static jint frames_wanted(void)
{
    return (jint)view.depth + 1;
}

/* No frames if the thread has ended. */
static struct frames stack_at_safepoint(jthread thread, const struct walk *walk)
{
    struct frames later = {.all = later_frames};
    jthread mounted =
        walk->is_virtual || walk->count == 0 ? agent_mounted_thread(jvmti, thread) : NULL;
    if ((*jvmti)->GetStackTrace(jvmti, mounted ? mounted : thread, 0, frames_wanted(), later.all,
                                &later.count) != JVMTI_ERROR_NONE)
        later.count = 0;
    later.is_cut = later.count == frames_wanted();
    if (later.count > 0 && !later.is_cut)
        walk_learn_root(later.all[later.count - 1].method);
    return later;
}

/* Does the later stack tell where the sample's time went? A thread that was not held may have gone
 * to rest in a native method, and a carrier may have taken up another virtual thread. */
static bool is_near(const struct sample *sample, const struct frames *later)
{
    return later->count > 0 &&
           (sample->is_held || (later->all[0].location != -1 && !sample->walk.is_virtual));
}

/* The JVM makes a jmethodID for each method in a stack that it gives, so later walks can name those
 * methods too. To make the ids beforehand, for every method of every class, takes quadratic time on
 * JDK 8, and memory that no JDK gives back. */
static void complete(struct frames *seen, const struct sample *sample, const struct frames *later)
{
    bool is_spliced = is_near(sample, later) && splice(seen, later);
    bool had_nameless = remove_nameless(seen);
    if (is_spliced)
        return;
    if (is_near(sample, later) && (had_nameless || sample->walk.count == 0)) {
        if (had_nameless)
            seen->count = 0;
        splice_end_to_end(seen, later);
    } else if (seen->count > 0) {
        seen->is_cut = had_nameless || !walk_is_root(seen->all[seen->count - 1].method);
    }
}

/* The row for a thread that is not the program's. The thread named VM Thread runs the pauses of
 * the collector, but other operations too. */
static const char *row_of_thread(const struct sample *sample)
{
    static const struct agent_filter compilers = {.include = "C1;C2;JVMCI;Sweeper"};
    static const struct agent_filter not_collectors = {.include = "VM;JFR;Archive;AsyncLog;Native"};
    switch (sample->kind) {
    case NATIVE_THREAD:
        return NATIVE_THREADS;
    case SAMPLER_THREAD:
        return OWN_THREAD;
    case JVM_THREAD:
        return sample->is_in_collection || !agent_filter_name(&not_collectors, sample->system_name)
                   ? COLLECTOR
                   : OTHER_JVM_WORK;
    default:
        return agent_filter_name(&compilers, sample->system_name) ? JIT : OTHER_JVM_WORK;
    }
}

/* A method may have returned since the sample, and its class been unloaded. The JVM then refuses
 * the method's jmethodID, but several JDKs crash if a concurrent collection is just unloading the
 * class. Such a collection must have paused the program twice since the sample. */
static bool is_old(const struct sample *sample)
{
    return signal_pauses_since(sample) >= 2;
}

/* Old frames get no lines. They lose their locations too, so that the table of stacks does not take
 * them for the same frames with lines. */
static void make_old(struct frames *frames)
{
    frames->is_old = true;
    for (jvmtiFrameInfo *frame = frames->all; frame < frames->all + frames->count; frame++)
        frame->location = frame->location < 0 ? -1 : 0;
}

static void record_java_thread(JNIEnv *jni, const struct sample *sample, struct java_thread thread)
{
    const struct walk *walk = &sample->walk;
    struct frames seen = {.all = seen_frames}, later = {0};
    if (!walk->is_whole && thread.object) /* first of all, while the thread is held */
        later = stack_at_safepoint(thread.object, walk);

    struct compiled_method running = code_method_at(walk->address);
    if (walk->lacks_top && running.id)
        seen.all[seen.count++] = (jvmtiFrameInfo){running.id, 0};
    walk_copy_frames(walk, seen.all + seen.count);
    seen.count += walk->count;
    if (!walk->is_whole)
        complete(&seen, sample, &later);

    const char *name = thread.name ? thread.name : sample->system_name;
    if (seen.count == 0 && later.count > 0) {
        charge_unwalked(jni, NOT_WALKED "the sampler came too late]", name, 1, sample->nanos);
        return;
    }
    const char *label = seen.count == 0 ? NO_FRAMES
                        : running.id    ? NULL
                                        : code_stub_at(walk->address);
    if (is_old(sample))
        make_old(&seen);
    struct agent_stack *stack = stack_of(jni, seen, label, name);
    if (running.is_older && !older_code_is_exact)
        agent_stack_count(stack, TIME_IN_OLDER_CODE, sample->nanos);
    charge_and_release(stack, 1, sample->nanos);
}

static void record(JNIEnv *jni, const struct sample *sample)
{
    struct java_thread thread = {0};
    if (sample->kind == JAVA_THREAD)
        thread = thread_ids_find(jvmti, jni, sample->thread);
    if (thread.is_known || (sample->kind == JAVA_THREAD && sample->walk.count > 0))
        record_java_thread(jni, sample, thread);
    else
        charge_and_release(stack_of(jni, NO_STACK, row_of_thread(sample), sample->system_name), 1,
                           sample->nanos);
    free(thread.name);
}

/* The slots fill up when a long collection keeps the sampler's thread out of the JVM. */
static void record_overflow(JNIEnv *jni)
{
    struct overflow lost = signal_take_overflow(true);
    if (lost.samples || lost.nanos)
        charge_and_release(stack_of(jni, NO_STACK, COLLECTOR, NULL), lost.samples, lost.nanos);
    lost = signal_take_overflow(false);
    if (lost.samples || lost.nanos)
        charge_unwalked(jni, NOT_WALKED "no room]", NULL, lost.samples, lost.nanos);
}

static void record_all(JNIEnv *jni)
{
    for (struct sample *sample; (sample = signal_take()); signal_free(sample)) {
        if ((*jni)->PushLocalFrame(jni, 16) == JNI_OK) {
            record(jni, sample);
            (*jni)->PopLocalFrame(jni, NULL);
        }
        agent_check_jni(jni, "record a sample");
    }
    record_overflow(jni);
    thread_ids_sweep();
}

static void run_sampler(struct agent_worker *self, JNIEnv *jni, void *unused)
{
    while (!agent_worker_cancelled(self)) {
        signal_await();
        if (!agent_enter())
            return;
        if (!agent_worker_cancelled(self))
            record_all(jni);
        agent_leave();
    }
}

/* AsyncGetCallTrace refuses to work unless someone listens to this event. */
static void JNICALL on_class_load(jvmtiEnv *env, JNIEnv *jni, jthread thread, jclass klass)
{
}

static bool listen(JNIEnv *jni)
{
    jvmtiCapabilities capabilities = {.can_generate_compiled_method_load_events = 1,
                                      .can_generate_garbage_collection_events = 1};
    jvmtiEventCallbacks callbacks = {
        .ClassLoad = on_class_load,
        .CompiledMethodLoad = code_on_method_load,
        .CompiledMethodUnload = code_on_method_unload,
        .DynamicCodeGenerated = code_on_stub,
        .GarbageCollectionStart = signal_on_collection_start,
        .GarbageCollectionFinish = signal_on_collection_finish,
        .ThreadStart = thread_ids_on_start,
        .ThreadEnd = thread_ids_on_end,
    };
    return agent_set_up_env(NULL, &jvmti, &capabilities, &callbacks) &&
           agent_set_events(jvmti, JVMTI_ENABLE, events) && code_replay(jvmti) &&
           thread_ids_add_running(jvmti, jni);
}

const char *async_obstacle(JNIEnv *jni)
{
    const char *obstacle = walk_obstacle();
    return obstacle ? obstacle : signal_obstacle(jni);
}

static bool start(jvmtiEnv *env, JNIEnv *jni, jthread own)
{
    jvmti = env;
    const char *flags = agent_jvm_flags(jvmti, jni);
    older_code_is_exact = flags && strstr(flags, " -XX:+DebugNonSafepoints ");
    seen_frames = agent_calloc(2 * frames_wanted() + 1, sizeof *seen_frames);
    later_frames = agent_calloc(frames_wanted(), sizeof *later_frames);
    walk_start(jni);
    if (seen_frames && later_frames && listen(jni) &&
        signal_start(jni, view.interval, frames_wanted()))
        worker = agent_worker_start(jvmti, own, JVMTI_THREAD_MAX_PRIORITY, run_sampler, NULL);
    return worker != NULL;
}

/* Samples are recorded as they come, so a report lacks only those of its last moment. At exit the
 * JVM waits a while for a thread that is in native code, so the sampler's thread must end. */
static void settle(JNIEnv *jni, bool is_last)
{
    if (!is_last)
        return;
    agent_worker_cancel(&worker);
    signal_release();
}

static void stop(JNIEnv *jni)
{
    agent_worker_cancel(&worker);
    signal_stop();
    agent_set_events(jvmti, JVMTI_DISABLE, events);
    thread_ids_forget(jni);
    code_forget();
    free(seen_frames);
    free(later_frames);
}

const struct sampler async_sampler = {start, settle, stop};
