/* gctest: how long does the collector stop the program?
 *
 * The two GC events arrive while every Java thread stands still. Their callbacks may use no JNI
 * and, of JVMTI, little but raw monitors; and any time that they take makes the pause longer. So
 * the callbacks only read the clock, put the pause in a queue, and wake a thread of the agent's to
 * do the rest. */
#include "pauses.h"

enum {
    QUEUE_SIZE = 1024
};

static jvmtiEnv *jvmti;
static const jvmtiEvent events[] = {JVMTI_EVENT_GARBAGE_COLLECTION_FINISH,
                                    JVMTI_EVENT_GARBAGE_COLLECTION_START, 0};

/* The monitor guards what follows. Its holder must make no other call to the JVM, and must not
 * write output. A call to the JVM would stop at the next pause, and that pause's callback would
 * wait for the monitor forever. */
static jrawMonitorID monitor;
static struct pause queue[QUEUE_SIZE];
static int64_t added, taken;
static struct pauses pauses;
static int64_t started, pause_began;
static uintptr_t run_number; /* a worker serves one run, from a start to its stop */

static bool summary, quiet;

static const struct agent_option options[] = {
    {"summary", NULL, "end with the number and lengths of the pauses", .flag = &summary},
    {"quiet", NULL, "write the summary and not each pause", .flag = &quiet},
    {0},
};

static void lock(void)
{
    AGENT_OK((*jvmti)->RawMonitorEnter(jvmti, monitor));
}

static void unlock(void)
{
    AGENT_OK((*jvmti)->RawMonitorExit(jvmti, monitor));
}

static void JNICALL on_gc_start(jvmtiEnv *env)
{
    int64_t now = agent_now();
    if (!agent_enter())
        return;
    lock();
    pause_began = now;
    unlock();
    agent_leave();
}

/* If the queue is full, the pause is not listed, but still counts in the summary. Waiting for room
 * would hang the JVM, since the worker cannot go on until this pause is over. */
static void enqueue(struct pause pause)
{
    if (added - taken == QUEUE_SIZE) {
        pauses.unlisted++;
        return;
    }
    queue[added++ % QUEUE_SIZE] = pause;
    AGENT_OK((*jvmti)->RawMonitorNotifyAll(jvmti, monitor));
}

static void JNICALL on_gc_finish(jvmtiEnv *env)
{
    if (!agent_enter())
        return;
    lock();
    if (pause_began) { /* 0 if the agent started between the two events */
        struct pause pause = {pause_began - started, agent_now() - pause_began};
        pauses_add(&pauses, pause.length);
        if (!quiet)
            enqueue(pause);
        pause_began = 0;
    }
    unlock();
    agent_leave();
}

/* Moves the oldest pause from the queue to out. False if there is none. */
static bool dequeue(struct agent_text *out)
{
    lock();
    bool found = taken < added;
    struct pause pause = found ? queue[taken++ % QUEUE_SIZE] : (struct pause){0};
    unlock();
    if (found)
        write_pause(out, &pause);
    return found;
}

/* False when the run is over. A wait can end for no reason, or by an interrupt: hence the loop. */
static bool await_pause(uintptr_t run)
{
    jvmtiError error = JVMTI_ERROR_NONE;
    lock();
    while (run == run_number && taken == added && (!error || error == JVMTI_ERROR_INTERRUPT))
        error = (*jvmti)->RawMonitorWait(jvmti, monitor, 0);
    bool go_on = run == run_number;
    unlock();
    return go_on && (error == JVMTI_ERROR_INTERRUPT || AGENT_OK(error));
}

/* An agent thread is a daemon Java thread that runs C. Unlike the GC callbacks, it may call JNI and
 * write output. */
static void JNICALL work(jvmtiEnv *env, JNIEnv *jni, void *run)
{
    while (await_pause((uintptr_t)run) && agent_enter()) {
        struct agent_text out = {0};
        dequeue(&out);
        agent_emit(&out);
        agent_leave();
    }
}

static void report(JNIEnv *jni, enum agent_cause cause, struct agent_text *out)
{
    bool last = cause == AGENT_STOP || cause == AGENT_EXIT;
    while (last && dequeue(out))
        continue; /* dequeue writes the pauses that the worker has not yet written */

    lock();
    struct summary now = pauses_summarize(&pauses, agent_now() - started);
    unlock();
    if (summary || quiet || cause != AGENT_EXIT || now.unlisted || agent_format() == AGENT_JSON)
        write_summary(out, &now, cause);
}

static bool setup(JavaVM *vm)
{
    jvmtiCapabilities capabilities = {.can_generate_garbage_collection_events = 1};
    jvmtiEventCallbacks callbacks = {
        .GarbageCollectionStart = on_gc_start,
        .GarbageCollectionFinish = on_gc_finish,
    };
    return agent_set_up_env(vm, &jvmti, &capabilities, &callbacks) &&
           AGENT_OK((*jvmti)->CreateRawMonitor(jvmti, "gctest", &monitor));
}

static bool start(JNIEnv *jni)
{
    if (agent_starting_up())
        agent_print("VMInit...");
    lock();
    started = agent_now();
    void *run = (void *)run_number; /* NOLINT(performance-no-int-to-ptr): never dereferenced */
    unlock();

    /* RunAgentThread needs a java.lang.Thread, so the worker cannot start before the live phase. */
    jthread worker = agent_new_thread(jni, "worker");
    if (!worker ||
        !AGENT_OK((*jvmti)->RunAgentThread(jvmti, worker, work, run, JVMTI_THREAD_NORM_PRIORITY)))
        return false;
    agent_print("GC worker started...");
    return agent_set_events(jvmti, JVMTI_ENABLE, events);
}

static void stop(JNIEnv *jni)
{
    agent_set_events(jvmti, JVMTI_DISABLE, events);
    lock();
    pauses = (struct pauses){0};
    added = taken = pause_began = 0;
    run_number++;
    AGENT_OK((*jvmti)->RawMonitorNotifyAll(jvmti, monitor));
    unlock();
}

static const struct agent agent = {
    .name = "gctest",
    .purpose = "times the collector's pauses",
    .options = options,
    .formats = AGENT_JSON,
    .setup = setup,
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
