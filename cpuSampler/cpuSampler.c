/* cpuSampler: where does the time go?
 *
 * A thread of the agent's wakes a hundred times a second, and reads each thread's CPU clock. If a
 * thread's clock has moved, the sampler takes the thread's stack, and charges to that stack the
 * time that the thread has used. Counting RUNNABLE threads would be simpler, but a thread that
 * sleeps in accept or read is RUNNABLE too. async.c samples from a signal instead, which JVMTI does
 * not offer. */
#include <stdlib.h>

#include "async.h"
#include "threads.h"

enum {
    DORMANT_TICKS = 50,   /* a thread is dormant after this many ticks without running */
    DORMANT_PER_TICK = 32 /* about this many dormant threads are checked in one tick */
};

static jvmtiEnv *jvmti;
static struct agent_worker *sampler;
static const char *mode;

static const struct agent_option options[] = {
    {"mode", "cpu", "weigh by CPU time, or by elapsed time", .text = &mode, .shown = "=cpu|wall"},
    {"async", NULL, "sample from a signal, between safepoints too (Linux)", .flag = &view.async},
    {"interval", "10ms", "time between samples", .nanos = &view.interval, .min = 1000000,
     .max = INT64_C(3600000000000)},
    {"depth", "256", "keep this many frames of a stack", .number = &view.depth, .min = 1,
     .max = 2048},
    {"threads", NULL, "keep the stacks of each thread name apart", .flag = &view.by_thread},
    {"max", "20", "list at most this many rows", .number = &view.max},
    {0},
};

static const jvmtiEvent events[] = {JVMTI_EVENT_THREAD_END, JVMTI_EVENT_THREAD_START, 0};

/* Negative if the thread has ended. */
static jlong cpu_time(jthread thread)
{
    jlong nanos;
    return (*jvmti)->GetThreadCpuTime(jvmti, thread, &nanos) == JVMTI_ERROR_NONE ? nanos : -1;
}

static void JNICALL on_thread_start(jvmtiEnv *env, JNIEnv *jni, jthread thread)
{
    if (!agent_enter())
        return;
    threads_add(jni, thread, cpu_time(thread));
    agent_leave();
}

/* A thread can start and end between two ticks. Its time then has no stack, and is charged to
 * NOT_CAUGHT. */
static void JNICALL on_thread_end(jvmtiEnv *env, JNIEnv *jni, jthread thread)
{
    if (!agent_enter())
        return;
    jlong used;
    if (AGENT_OK((*jvmti)->GetCurrentThreadCpuTime(jvmti, &used)))
        threads_remove(jni, thread, used);
    agent_leave();
}

/* Reading a clock is a system call, so each tick reads the clocks of only some dormant threads. No
 * time is lost: what a skipped thread has used is still on its clock at a later tick. */
static bool has_run(struct thread *thread, int64_t elapsed, size_t stride)
{
    if (++thread->idle_ticks > DORMANT_TICKS &&
        thread->idle_ticks % stride != thread->turn % stride)
        return false;
    jlong now = cpu_time(thread->object);
    if (now <= thread->cpu)
        return false;
    thread->was_busy = thread->idle_ticks == 1 && now - thread->cpu > elapsed * 9 / 10;
    thread->cpu = now;
    thread->idle_ticks = 0;
    thread->is_placed = false;
    return true;
}

/* A thread that has worked since the last tick may be back at rest, and its stack then says nothing
 * of that work. In a native method a thread is RUNNABLE even when it sleeps, so there the test is
 * whether its CPU clock is still moving. */
static bool is_running(const struct thread *thread, const jvmtiStackInfo *info)
{
    jint telling = JVMTI_THREAD_STATE_RUNNABLE | JVMTI_THREAD_STATE_SUSPENDED;
    if ((info->state & telling) != JVMTI_THREAD_STATE_RUNNABLE)
        return false;
    bool is_native = info->frame_count == 0 || info->frame_buffer[0].location == -1;
    return !is_native || thread->was_busy || thread->is_moving;
}

static void record(JNIEnv *jni, struct thread *thread, jvmtiStackInfo *info)
{
    jvmtiFrameInfo *frames = info->frame_buffer;
    jint count = info->frame_count;
    thread->is_placed = true;
    if (view.wall) {
        if (info->state & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER)
            agent_mend_blocked_frame(jvmti, frames, count);
        agent_stack_release(thread->stack);
        thread->stack =
            count ? threads_stack_of(jni, thread, frames, count, agent_state_name(info->state))
                  : NULL;
    } else if (is_running(thread, info)) { /* if not, a later tick charges the time */
        charge_and_release(threads_stack_of(jni, thread, frames, count, count ? NULL : NO_FRAMES),
                           1, thread->cpu - thread->charged);
        thread->charged = thread->cpu;
    }
}

/* The JVM stops the threads at safepoints to walk them, all in one pause. */
static void take_stacks(JNIEnv *jni, struct thread **chosen, jthread *objects, jint count)
{
    for (jint i = 0; i < count; i++) {
        jthread mounted = agent_mounted_thread(jvmti, chosen[i]->object);
        /* A carrier's stack omits these frames. */
        objects[i] = mounted ? mounted : chosen[i]->object;
        chosen[i]->is_moving = !view.wall && cpu_time(chosen[i]->object) > chosen[i]->cpu;
    }
    jvmtiStackInfo *stacks = NULL;
    jvmtiError error =
        (*jvmti)->GetThreadListStackTraces(jvmti, count, objects, (jint)view.depth + 1, &stacks);
    if (error == JVMTI_ERROR_THREAD_NOT_ALIVE || !agent_check(error, "GetThreadListStackTraces"))
        return; /* a virtual thread has just ended */
    for (jint i = 0; stacks && i < count; i++)
        record(jni, chosen[i], &stacks[i]);
    agent_release(jvmti, stacks);
}

static void sample(JNIEnv *jni, struct agent_table *threads, int64_t elapsed)
{
    size_t size = agent_table_count(threads), stride = view.wall ? 1 : 1 + size / DORMANT_PER_TICK;
    struct thread **chosen = agent_calloc(size, sizeof(void *));
    jthread *objects = agent_calloc(size, sizeof(jthread));
    jint count = 0;
    for (struct thread *t = agent_table_first(threads); t && chosen && objects;
         t = agent_table_next(t)) {
        if (has_run(t, elapsed, stride) || (view.wall && !t->is_placed && cpu_time(t->object) >= 0))
            chosen[count++] = t;
    }
    agent_declare_references(jni, 2 * count);
    if (count > 0)
        take_stacks(jni, chosen, objects, count);
    /* A thread that has not run is where it was, so even wall time needs few stacks. */
    for (struct thread *t = agent_table_first(threads); t && view.wall; t = agent_table_next(t))
        charge(t->stack, 1, elapsed);
    free(objects);
    free(chosen);
}

/* The waits are uneven, so that the ticks cannot fall into step with a timer of the program's. */
static void run_sampler(struct agent_worker *worker, JNIEnv *jni, void *unused)
{
    int64_t last = agent_now(), wait = 0;
    while (agent_worker_sleep_until(worker, agent_now() + wait) && agent_enter()) {
        int64_t now = agent_now();
        if (!agent_worker_cancelled(worker) && (*jni)->PushLocalFrame(jni, 16) == JNI_OK) {
            if (view.async)
                async_drain(jni);
            else
                threads_visit(jni, sample, now - last);
            (*jni)->PopLocalFrame(jni, NULL);
            wait = view.interval / 2 + view.interval * (now % 997) / 997;
        }
        agent_check_jni(jni, "take a sample");
        last = now;
        agent_leave();
    }
}

static bool setup(JavaVM *vm)
{
    jvmtiCapabilities capabilities = {
        .can_get_thread_cpu_time = 1,
        .can_get_current_thread_cpu_time = 1,
        .can_get_source_file_name = 1,
        .can_get_line_numbers = 1,
    };
    jvmtiEventCallbacks callbacks = {.ThreadStart = on_thread_start, .ThreadEnd = on_thread_end};
    if (!agent_set_up_env(vm, &jvmti, &capabilities, &callbacks))
        return false;
    agent_add_virtual_threads(jvmti);
    return true;
}

static bool check(void)
{
    view.wall = agent_same_word(mode, "wall");
    if (!view.wall && !agent_same_word(mode, "cpu"))
        return agent_fail("Option mode needs cpu or wall, not \"%.100s\"", mode);
    if (view.wall && view.async)
        return agent_fail("Option async follows a CPU timer, so it cannot go with mode=wall");
    return !view.async || async_check();
}

static bool watch_threads(JNIEnv *jni, jthread own)
{
    if (!threads_start(jni, own) || !agent_set_events(jvmti, JVMTI_ENABLE, events))
        return false;
    jint count;
    jthread *all = agent_all_threads(jvmti, jni, &count);
    for (jint i = 0; i < count; i++)
        threads_add(jni, all[i], cpu_time(all[i]));
    agent_release(jvmti, all);
    return all != NULL;
}

static bool start(JNIEnv *jni)
{
    jthread own = agent_new_thread(jni, "sampler");
    if (own && samples_start(jvmti) && (view.async ? async_start(jni) : watch_threads(jni, own)))
        sampler = agent_worker_start(jvmti, own, JVMTI_THREAD_MAX_PRIORITY, run_sampler, NULL);
    return sampler != NULL;
}

static void report(JNIEnv *jni, enum agent_cause cause, struct agent_text *out)
{
    bool is_last = cause == AGENT_STOP || cause == AGENT_EXIT;
    if (view.async && is_last) {
        async_release_signal();
        async_drain(jni);
    } else if (!view.async && (is_last || agent_is_delta())) {
        threads_settle(jni);
    }
    write_report(out, cause);
    agent_stack_table_sweep(sampled_stacks);
}

static void stop(JNIEnv *jni)
{
    agent_worker_cancel(&sampler);
    agent_set_events(jvmti, JVMTI_DISABLE, events);
    async_stop();
    threads_stop(jni);
    samples_stop();
}

static const struct agent agent = {
    .name = "cpuSampler",
    .purpose = "samples stacks, to find where CPU time or elapsed time goes",
    .options = options,
    .formats = AGENT_JSON | AGENT_PROFILES,
    .takes = AGENT_TAKES_DELTA | AGENT_TAKES_UNDER,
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
