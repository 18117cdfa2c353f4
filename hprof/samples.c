#include <pthread.h>
#include <string.h>
#include <time.h>

#include "hprof.h"
#include "samples.h"
#include "tally.h"
#include "threads.h"

#define NAP INT64_C(100000000) /* how long the thread of a run that has stopped may linger */

static _Atomic uintptr_t current_run;
static _Atomic bool paused;
static jvmtiExtensionFunction get_virtual_thread; /* NULL if there are none */
static bool may_ask_state;                        /* not on JDK 8: see trace_of_thread */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* its holder never calls the JVM */
static struct agent_table tally;                         /* guarded by lock */

/* No standard function tells which virtual thread a carrier runs, but HotSpot has an extension. */
static void find_extension(void)
{
    jint count;
    jvmtiExtensionFunctionInfo *all;
    if (!AGENT_OK((*jvmti)->GetExtensionFunctions(jvmti, &count, &all)))
        return;
    for (jvmtiExtensionFunctionInfo *info = all; info < all + count; info++) {
        if (strcmp(info->id, "com.sun.hotspot.functions.GetVirtualThread") == 0)
            get_virtual_thread = info->func;
        for (jint i = 0; i < info->param_count; i++)
            agent_release(jvmti, info->params[i].name);
        void *parts[] = {info->id, info->short_description, info->params, info->errors};
        for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
            agent_release(jvmti, parts[i]);
    }
    agent_release(jvmti, all);
}

static bool is_running(jint state)
{
    jint telling =
        JVMTI_THREAD_STATE_RUNNABLE | JVMTI_THREAD_STATE_SUSPENDED | JVMTI_THREAD_STATE_INTERRUPTED;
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
        jthread thread = threads[i], mounted = NULL;
        if (get_virtual_thread && get_virtual_thread(jvmti, thread, &mounted) == JVMTI_ERROR_NONE &&
            mounted) {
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
        pthread_mutex_lock(&lock);
        tally_add(&tally, &(struct row){trace, .count = 1, .weight = 1});
        pthread_mutex_unlock(&lock);
    }
    agent_release(jvmti, stacks);
    agent_release(jvmti, threads);
}

/* Takes a sample if this thread's run still lasts. Returns the interval, or 0 if it does not. */
static int64_t tick(JNIEnv *jni, uintptr_t run)
{
    if (!agent_enter())
        return 0;
    int64_t interval = run == current_run ? settings.interval * 1000000 : 0;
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

static void JNICALL run_sampler(jvmtiEnv *env, JNIEnv *jni, void *run)
{
    int64_t due = agent_now();
    for (int64_t interval; (interval = tick(jni, (uintptr_t)run)) > 0;) {
        /* A steady beat; but after a long tick the program gets a whole interval to itself. */
        due = due + interval > agent_now() ? due + interval : agent_now() + interval;
        for (int64_t left; (left = due - agent_now()) > 0 && (uintptr_t)run == current_run;)
            nanosleep(&(struct timespec){.tv_nsec = left < NAP ? left : NAP}, NULL);
    }
}

bool samples_start(jthread sampler)
{
    find_extension();
    may_ask_state = agent_java_version(jvmti) > 8;
    void *run = (void *)current_run; /* NOLINT(performance-no-int-to-ptr): only a number */
    return AGENT_OK(
        (*jvmti)->RunAgentThread(jvmti, sampler, run_sampler, run, JVMTI_THREAD_MAX_PRIORITY));
}

void samples_stop(void)
{
    current_run++;
    agent_table_finish(&tally);
}

void samples_pause(bool pause)
{
    paused = pause;
}

struct agent_table samples_take(void)
{
    pthread_mutex_lock(&lock);
    struct agent_table taken = tally_take(&tally);
    pthread_mutex_unlock(&lock);
    return taken;
}
