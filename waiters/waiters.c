/* waiters: which monitors do threads block on, and for how long?
 *
 * A thread's record is kept in its thread-local storage, and a monitor's record is found by the tag
 * of the monitor's object. A record is freed when its thread ends or its object is collected, so
 * memory grows only with what is alive. records.c keeps the records. */
#include <stdatomic.h>
#include <stdlib.h>

#include "records.h"

static jvmtiEnv *jvmti;
static jclass thread_class;
static jmethodID holds_lock;
/* A marker, put in the thread-local storage of a thread that has had its ThreadEnd. Another agent's
 * callback for that event may still block, and the thread must not get a new record, or be listed
 * again. */
static struct thread ended;

static const struct agent_option options[] = {
    {"top", NULL, "rank this many monitors by the time spent blocked", .number = &run.top},
    {"depth", "64", "keep this many frames of a stack", .number = &run.depth,
     .max = AGENT_MAX_DEPTH},
    {"quiet", NULL, "only the ranking (top=10), with no line for each thread", .flag = &run.quiet},
    {0},
};

/* In each pair of events the closing one is enabled first, so that the agent never sees a beginning
 * and then misses its end. */
static const jvmtiEvent events[] = {JVMTI_EVENT_OBJECT_FREE,
                                    AGENT_EVENT_VIRTUAL_THREAD_END,
                                    AGENT_EVENT_VIRTUAL_THREAD_START,
                                    JVMTI_EVENT_THREAD_END,
                                    JVMTI_EVENT_THREAD_START,
                                    JVMTI_EVENT_MONITOR_CONTENDED_ENTERED,
                                    JVMTI_EVENT_MONITOR_CONTENDED_ENTER,
                                    JVMTI_EVENT_MONITOR_WAITED,
                                    JVMTI_EVENT_MONITOR_WAIT,
                                    0};

/* JVMTI's storage follows a virtual thread from carrier to carrier; C's would stay behind. */
static struct thread *stored(void)
{
    void *record = NULL;
    AGENT_OK((*jvmti)->GetThreadLocalStorage(jvmti, NULL /* this thread */, &record));
    return record;
}

/* The current thread's record, made at first sight. NULL once it has ended. */
static struct thread *this_thread(JNIEnv *jni, jthread thread)
{
    struct thread *record = stored();
    if (!record && (record = add_thread(jni, thread)))
        AGENT_OK((*jvmti)->SetThreadLocalStorage(jvmti, NULL, record));
    return record == &ended ? NULL : record;
}

/* No tag is used twice, so a tag that is left over from an earlier start does no harm. */
static jlong tag_of(jobject object)
{
    static struct agent_mutex tagging = AGENT_MUTEX_INIT;
    static jlong last_tag;
    jlong tag = 0;
    if (!AGENT_OK((*jvmti)->GetTag(jvmti, object, &tag)) || tag)
        return tag;
    agent_lock(&tagging); /* two threads can meet a new monitor at once */
    if (AGENT_OK((*jvmti)->GetTag(jvmti, object, &tag)) && !tag &&
        AGENT_OK((*jvmti)->SetTag(jvmti, object, ++last_tag)))
        tag = last_tag;
    agent_unlock(&tagging);
    return tag;
}

static struct monitor *monitor_of(JNIEnv *jni, jobject object)
{
    jlong tag = tag_of(object);
    struct monitor *monitor = find_monitor(tag);
    if (monitor || !tag)
        return monitor;
    jint hash = 0;
    AGENT_OK((*jvmti)->GetObjectHashCode(jvmti, object, &hash));
    char *signature = agent_class_signature(jvmti, (*jni)->GetObjectClass(jni, object));
    char *locked_class = agent_locked_class(jvmti, jni, object);
    monitor = signature ? add_monitor(tag, signature, locked_class, hash) : NULL;
    free(locked_class);
    free(signature);
    return monitor;
}

/* Is this the JVM's own locking of a Thread object as the thread exits? That locking follows
 * ThreadEnd, which may have come before the agent started. The thread has no frames by then, or
 * JVMTI already refuses to count its frames. */
static bool is_clean_up(JNIEnv *jni, jthread thread, jobject object)
{
    jint frames;
    return (*jni)->IsSameObject(jni, thread, object) &&
           ((*jvmti)->GetFrameCount(jvmti, NULL, &frames) != JVMTI_ERROR_NONE || frames == 0);
}

static void begin_block(JNIEnv *jni, jthread thread, jobject object, int64_t since)
{
    struct thread *self = is_clean_up(jni, thread, object) ? NULL : this_thread(jni, thread);
    struct monitor *monitor = self ? monitor_of(jni, object) : NULL;
    if (!monitor)
        return;
    if (run.top || agent_format() & AGENT_PROFILES || agent_filters_stacks()) {
        jvmtiFrameInfo frames[AGENT_MAX_DEPTH + 1]; /* one more tells that the stack was cut */
        jint count = 0;
        AGENT_OK((*jvmti)->GetStackTrace(jvmti, NULL, 0, (jint)run.depth + 1, frames, &count));
        struct agent_stack *stack = hold_blocked_stack(jvmti, jni, monitor, frames, count);
        if (!stack)
            return;
        agent_stack_release(atomic_exchange(&self->stack, stack));
    }
    self->contends++;
    monitor->contends++;
    self->monitor = monitor;
    agent_stack_count(self->stack, BLOCKS, 1);
    self->blocked_since = since; /* set last, since a report may be reading the record */
}

/* The thread is about to block, and does not hold the monitor. All the slow work is done here,
 * where it delays no other thread. */
static void JNICALL on_contended_enter(jvmtiEnv *env, JNIEnv *jni, jthread thread, jobject object)
{
    if (!agent_enter())
        return;
    begin_block(jni, thread, object, agent_now());
    write_freed_monitors();
    agent_leave();
}

/* The thread now holds the monitor, and other threads may be waiting for it. So this callback
 * normally reads no tag, takes no stack and writes no output. */
static void JNICALL on_contended_entered(jvmtiEnv *env, JNIEnv *jni, jthread thread, jobject object)
{
    if (!agent_enter())
        return;
    struct thread *self = stored();
    if (!self) { /* the block began before the agent started: record it now */
        begin_block(jni, thread, object, agent_report_since());
        self = stored();
    }
    /* Cleared first, so that no report counts this block twice. */
    int64_t since = self ? atomic_exchange(&self->blocked_since, 0) : 0;
    if (since) {
        int64_t length = agent_now() - since;
        struct agent_stack *stack = atomic_exchange(&self->stack, NULL);
        add_block(self->monitor, stack, length);
        agent_stack_count(stack, TIME_BLOCKED, length);
        agent_stack_release(stack);
    }
    agent_leave();
}

static void count_wait(JNIEnv *jni, jthread thread, jobject object)
{
    struct thread *self = this_thread(jni, thread);
    struct monitor *monitor = self ? monitor_of(jni, object) : NULL;
    if (monitor) {
        self->waits++;
        monitor->waits++;
    }
}

/* The event comes before Object.wait checks its caller and argument, and perhaps throws. */
static void JNICALL on_wait(jvmtiEnv *env, JNIEnv *jni, jthread thread, jobject object, jlong limit)
{
    if (limit < 0 || !agent_enter())
        return;
    bool is_owner = (*jni)->CallStaticBooleanMethod(jni, thread_class, holds_lock, object);
    is_owner |= (*jni)->ExceptionCheck(jni); /* on a stack overflow, assume ownership */
    (*jni)->ExceptionClear(jni);
    if (is_owner)
        count_wait(jni, thread, object);
    agent_leave();
}

static void JNICALL on_waited(jvmtiEnv *env, JNIEnv *jni, jthread thread, jobject object,
                              jboolean timed_out)
{
    if (!agent_enter())
        return;
    if (!stored()) /* it began to wait before the agent started */
        count_wait(jni, thread, object);
    struct monitor *monitor = timed_out ? monitor_of(jni, object) : NULL;
    if (monitor)
        monitor->timeouts++;
    write_freed_monitors();
    agent_leave();
}

/* The object is gone, and the collector may be waiting for this callback. So it uses only the tag,
 * calls no JNI and writes no output. */
static void JNICALL on_object_free(jvmtiEnv *env, jlong tag)
{
    if (!agent_enter())
        return;
    free_monitor(tag);
    agent_leave();
}

static void JNICALL on_thread_start(jvmtiEnv *env, JNIEnv *jni, jthread thread)
{
    if (!agent_enter())
        return;
    this_thread(jni, thread);
    agent_leave();
}

static void JNICALL on_thread_end(jvmtiEnv *env, JNIEnv *jni, jthread thread)
{
    if (!agent_enter())
        return;
    struct thread *self = this_thread(jni, thread);
    if (self && AGENT_OK((*jvmti)->SetThreadLocalStorage(jvmti, NULL, &ended)))
        end_thread(jvmti, jni, self);
    agent_leave();
}

static bool setup(JavaVM *vm)
{
    jvmtiCapabilities capabilities = {
        .can_generate_monitor_events = 1,
        .can_tag_objects = 1,
        .can_generate_object_free_events = 1,
        .can_get_source_file_name = 1,
        .can_get_line_numbers = 1,
    };
    jvmtiEventCallbacks callbacks = {
        .MonitorContendedEnter = on_contended_enter,
        .MonitorContendedEntered = on_contended_entered,
        .MonitorWait = on_wait,
        .MonitorWaited = on_waited,
        .ObjectFree = on_object_free,
        .ThreadStart = on_thread_start,
        .ThreadEnd = on_thread_end,
    };
    if (!agent_set_up_env(vm, &jvmti, &capabilities, NULL))
        return false;
    /* A virtual thread has no ThreadStart or ThreadEnd, but two events of its own. */
    agent_add_virtual_threads(jvmti);
    return AGENT_OK(agent_set_callbacks(jvmti, &callbacks, on_thread_start, on_thread_end));
}

static bool start(JNIEnv *jni)
{
    run.top = run.quiet && !run.top ? 10 : run.top;
    run.has_lines = !run.quiet && !(agent_format() & AGENT_PROFILES);
    run.attached = !agent_starting_up();
    run.stacks = agent_stack_table_create(50000);
    if (!thread_class)
        thread_class = (*jni)->NewGlobalRef(jni, (*jni)->FindClass(jni, "java/lang/Thread"));
    holds_lock = (*jni)->GetStaticMethodID(jni, thread_class, "holdsLock", "(Ljava/lang/Object;)Z");
    agent_print("Agent created..");
    if (!run.attached)
        agent_print("VMInit...");
    return run.stacks && agent_set_events(jvmti, JVMTI_ENABLE, events);
}

static void report(JNIEnv *jni, enum agent_cause cause, struct agent_text *out)
{
    report_records(out, jvmti, jni, cause, monitor_of);
    if (cause == AGENT_EXIT)
        agent_write_cells(out, "VMDeath...\n", NULL);
    if (cause == AGENT_EXIT || cause == AGENT_STOP)
        agent_write_cells(out, "Agent reclaimed..\n", NULL);
}

static void stop(JNIEnv *jni)
{
    agent_set_events(jvmti, JVMTI_DISABLE, events);
    finish_records(jvmti, jni);
    agent_stack_table_destroy(run.stacks);
    run.stacks = NULL;
}

static const struct agent agent = {
    .name = "waiters",
    .purpose = "counts the waits on each monitor, and times the contention",
    .options = options,
    .formats = AGENT_JSON | AGENT_PROFILES,
    .takes = AGENT_TAKES_DELTA | AGENT_TAKES_UNDER,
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
