/* A thread of the agent's wakes a hundred times a second, and reads each thread's CPU clock. If a
 * thread's clock has moved, the sampler takes the thread's stack, and charges to that stack the
 * time that the thread has used. Counting RUNNABLE threads would be simpler, but a thread that
 * sleeps in accept or read is RUNNABLE too. */
#include "plain.h"

#include <stdlib.h>

#include "threads.h"

enum {
    DORMANT_TICKS = 50,    /* a thread is dormant after this many ticks without running */
    DORMANT_PER_TICK = 32, /* about this many dormant threads are checked in one tick */
    FINE_CLOCK = 1000000,  /* a clock whose steps are below these nanoseconds shows any work */
    REST_AFTER_PAUSE = 30  /* see run_sampler */
};

static jvmtiEnv *jvmti;
static struct agent_worker *sampler;
/* With mode=wall: a thread can move while its CPU clock stands still, so each tick asks for all
 * stacks. On Windows the clock moves in steps of 16 ms. */
static bool asks_for_all;

static const jvmtiEvent events[] = {JVMTI_EVENT_THREAD_END, JVMTI_EVENT_THREAD_START, 0};

static void JNICALL on_thread_start(jvmtiEnv *env, JNIEnv *jni, jthread thread)
{
    if (!agent_enter())
        return;
    threads_add(jni, thread, cpu_time_of(jvmti, thread));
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
    jlong now = cpu_time_of(jvmti, thread->object);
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

/* For mode=wall: may the thread be elsewhere than when its stack was last taken? A notify takes a
 * thread from WAITING to BLOCKED, and the thread does not run for that. */
static bool needs_new_stack(const struct thread *thread)
{
    jint state;
    if (!thread->is_placed || asks_for_all)
        return cpu_time_of(jvmti, thread->object) >= 0;
    return (thread->state & JVMTI_THREAD_STATE_IN_OBJECT_WAIT) &&
           (*jvmti)->GetThreadState(jvmti, thread->object, &state) == JVMTI_ERROR_NONE &&
           state != thread->state;
}

/* A thread waits in a native method. A pool's worker is not idle while it runs the pool's own code,
 * or is blocked there. */
static const char *state_of(JNIEnv *jni, const jvmtiStackInfo *info)
{
    bool may_be_idle = !view.idle && info->frame_buffer[0].location == -1 &&
                       !(info->state & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER);
    return may_be_idle && agent_is_idle(jvmti, jni, info->frame_buffer, info->frame_count)
               ? IDLE
               : agent_state_name(info->state);
}

static void record(JNIEnv *jni, struct thread *thread, jvmtiStackInfo *info)
{
    jvmtiFrameInfo *frames = info->frame_buffer;
    jint count = info->frame_count;
    thread->is_placed = true;
    thread->state = info->state;
    if (view.wall) {
        if (info->state & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER)
            agent_mend_blocked_frame(jvmti, frames, count);
        agent_stack_release(thread->stack);
        thread->stack =
            count ? threads_stack_of(jni, thread, frames, count, state_of(jni, info)) : NULL;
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
        chosen[i]->is_moving = !view.wall && cpu_time_of(jvmti, chosen[i]->object) > chosen[i]->cpu;
    }
    jvmtiStackInfo *stacks = NULL;
    jint depth = view.depth < AGENT_IDLE_DEPTH ? AGENT_IDLE_DEPTH : (jint)view.depth + 1;
    jvmtiError error = (*jvmti)->GetThreadListStackTraces(jvmti, count, objects, depth, &stacks);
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
        if (has_run(t, elapsed, stride) || (view.wall && needs_new_stack(t)))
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

/* The waits are uneven, so that the ticks cannot fall into step with a timer of the program's.
 * To ask for all stacks is a long pause, so the program then gets many times as long to itself. */
static void run_sampler(struct agent_worker *worker, JNIEnv *jni, void *unused)
{
    int64_t last = agent_now(), wait = 0;
    while (agent_worker_sleep_until(worker, agent_now() + wait) && agent_enter()) {
        int64_t now = agent_now();
        if (!agent_worker_cancelled(worker) && (*jni)->PushLocalFrame(jni, 16) == JNI_OK) {
            threads_visit(jni, sample, now - last);
            (*jni)->PopLocalFrame(jni, NULL);
            wait = view.interval / 2 + view.interval * (now % 997) / 997;
            int64_t rest = asks_for_all ? REST_AFTER_PAUSE * (agent_now() - now) : 0;
            wait = rest > wait ? rest : wait;
        }
        agent_check_jni(jni, "take a sample");
        last = now;
        agent_leave();
    }
}

static bool has_fine_clock(void)
{
    jlong first = 0, second = 0;
    AGENT_OK((*jvmti)->GetCurrentThreadCpuTime(jvmti, &first));
    agent_sleep(1); /* is work enough for a fine clock */
    AGENT_OK((*jvmti)->GetCurrentThreadCpuTime(jvmti, &second));
    return first < second && second - first < FINE_CLOCK;
}

static bool start(jvmtiEnv *env, JNIEnv *jni, jthread own)
{
    jvmti = env;
    asks_for_all = view.wall && !has_fine_clock();
    jvmtiEventCallbacks callbacks = {.ThreadStart = on_thread_start, .ThreadEnd = on_thread_end};
    if (!threads_start(jni, own) || !agent_set_up_env(NULL, &jvmti, NULL, &callbacks) ||
        !agent_set_events(jvmti, JVMTI_ENABLE, events))
        return false;
    jint count;
    jthread *all = agent_all_threads(jvmti, jni, &count);
    for (jint i = 0; i < count; i++)
        threads_add(jni, all[i], cpu_time_of(jvmti, all[i]));
    if (all)
        sampler = agent_worker_start(jvmti, own, JVMTI_THREAD_MAX_PRIORITY, run_sampler, NULL);
    agent_release(jvmti, all);
    return sampler != NULL;
}

/* At exit the JVM waits a while for a thread that is in native code, so the sampler's must end. */
static void settle(JNIEnv *jni, bool is_last)
{
    if (is_last)
        agent_worker_cancel(&sampler);
    if (is_last || agent_is_delta())
        threads_settle(jni);
}

static void stop(JNIEnv *jni)
{
    agent_worker_cancel(&sampler);
    agent_set_events(jvmti, JVMTI_DISABLE, events);
    threads_stop(jni);
    agent_idle_finish();
}

const struct sampler plain_sampler = {start, settle, stop};
