#include <string.h>

#include "cpu.h"
#include "options.h"
#include "output/tally.h"
#include "output/threads.h"

static struct agent_worker *sampler;
static _Atomic bool paused;
static bool may_ask_state; /* not on JDK 8: see trace_of_thread */

static struct agent_mutex lock = AGENT_MUTEX_INIT; /* its holder never calls the JVM */
static struct agent_table tally;                   /* guarded by lock */

static bool is_running(jint state)
{
    jint telling = JVMTI_THREAD_STATE_RUNNABLE | JVMTI_THREAD_STATE_SUSPENDED;
    return (state & telling) == JVMTI_THREAD_STATE_RUNNABLE;
}

static bool is_wanted(JNIEnv *jni, jthread thread)
{
    jint state = JVMTI_THREAD_STATE_RUNNABLE;
    if (may_ask_state && (*jvmti)->GetThreadState(jvmti, thread, &state) != JVMTI_ERROR_NONE)
        return false;
    return is_running(state) && thread_is_sampled(jni, thread);
}

/* From JDK 9 on, the JVM's Reference Handler spends its life "runnable" in this native method. */
static bool is_idle(JNIEnv *jni, const jvmtiFrameInfo *top)
{
    const struct agent_method *method = agent_method_of(jvmti, jni, top->method);
    return strcmp(method->name, "waitForReferencePendingList") == 0 &&
           strcmp(method->class_name, "java.lang.ref.Reference") == 0;
}

static bool has_work(JNIEnv *jni, const jvmtiStackInfo *stack)
{
    return stack->frame_count > 0 && is_running(stack->state) && !is_idle(jni, stack->frame_buffer);
}

/* Moves the threads that are worth stopping to the front, and returns their number. */
static jint choose(JNIEnv *jni, jthread *threads, jint count)
{
    jint chosen = 0;
    for (jint i = 0; i < count; i++) {
        jthread thread = threads[i], mounted = agent_mounted_thread(jvmti, thread);
        if (mounted) {
            (*jni)->DeleteLocalRef(jni, thread);
            thread = mounted;
        }
        if (is_wanted(jni, thread))
            threads[chosen++] = thread;
    }
    return chosen;
}

static void sample(JNIEnv *jni)
{
    jint count;
    jthread *threads = agent_all_threads(jvmti, jni, &count);
    count = choose(jni, threads, count);
    /* One safepoint for them all. It fails if a thread has just ended, which costs one tick. */
    jvmtiStackInfo *stacks = NULL;
    if (count == 0 || (*jvmti)->GetThreadListStackTraces(jvmti, count, threads, trace_raw_depth(),
                                                         &stacks) != JVMTI_ERROR_NONE)
        stacks = NULL;
    agent_declare_references(jni, count);
    for (jint i = 0; stacks && i < count; i++) {
        if (!has_work(jni, &stacks[i]))
            continue;
        struct trace *trace = trace_of_raw(jni, stacks[i].frame_buffer, stacks[i].frame_count,
                                           thread_for_traces(jni, threads[i]));
        trace_serial(trace);
        agent_lock(&lock);
        tally_add(&tally, &(struct row){trace, .count = 1, .weight = 1});
        agent_unlock(&lock);
    }
    agent_release(jvmti, stacks);
    agent_release(jvmti, threads);
}

/* Takes a sample if this thread's run still lasts. Returns the interval, or 0 if it does not. */
static int64_t tick(JNIEnv *jni, const struct agent_worker *worker)
{
    if (!agent_enter())
        return 0;
    int64_t interval = agent_worker_cancelled(worker) ? 0 : settings.interval * 1000000;
    if (interval && !paused && settings.depth > 0) {
        if ((*jni)->PushLocalFrame(jni, 16) == JNI_OK) {
            sample(jni);
            (*jni)->PopLocalFrame(jni, NULL);
        }
        agent_check_jni(jni, "take a sample");
    }
    agent_leave();
    return interval;
}

static void run_sampler(struct agent_worker *worker, JNIEnv *jni, void *unused)
{
    int64_t due = agent_now();
    for (int64_t interval; (interval = tick(jni, worker)) > 0;) {
        /* A steady beat; but after a long tick the program gets a whole interval to itself. */
        due = due + interval > agent_now() ? due + interval : agent_now() + interval;
        agent_worker_sleep_until(worker, due);
    }
}

bool samples_start(jthread thread)
{
    may_ask_state = agent_java_version(jvmti) > 8;
    sampler = agent_worker_start(jvmti, thread, JVMTI_THREAD_MAX_PRIORITY, run_sampler, NULL);
    return sampler != NULL;
}

void samples_stop(void)
{
    agent_worker_cancel(&sampler);
    agent_table_finish(&tally);
}

void samples_pause(bool pause)
{
    paused = pause;
}

struct agent_table samples_take(void)
{
    agent_lock(&lock);
    struct agent_table taken = tally_take(&tally);
    agent_unlock(&lock);
    return taken;
}
