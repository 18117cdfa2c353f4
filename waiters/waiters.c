/* waiters: which monitors do threads block on, and for how long? Teaches the monitor events,
 * thread-local storage and ObjectFree.
 *
 * A thread's record hangs in its thread-local storage, and a monitor's is found by its object's
 * tag. Each goes when its owner does, so memory follows what is alive. books.c keeps the records.
 */
#include <pthread.h>

#include "books.h"

static jvmtiEnv *jvmti;
static bool has_virtual_threads;
static struct thread ended; /* stands in the storage of a thread that has had its ThreadEnd */
static struct view view;
static int64_t depth;

static const struct agent_option options[] = {
    {"top", NULL, "rank this many monitors by the time spent blocked", .number = &view.top},
    {"depth", "64", "keep this many frames of a stack", .number = &depth, .max = MAX_DEPTH},
    {"quiet", NULL, "only the ranking (top=10), with no line for each thread", .flag = &view.quiet},
    {0},
};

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
    if (!record && (record = books_add_thread(jni, thread)))
        AGENT_OK((*jvmti)->SetThreadLocalStorage(jvmti, NULL, record));
    return record == &ended ? NULL : record;
}

/* No tag is used twice, so one left over from an earlier start does no harm. */
static jlong tag_of(jobject object)
{
    /* Not the books' lock: its holder must not call the JVM, since ObjectFree waits for it. */
    static pthread_mutex_t tagging = PTHREAD_MUTEX_INITIALIZER;
    static jlong last_tag;
    jlong tag = 0;
    if (!AGENT_OK((*jvmti)->GetTag(jvmti, object, &tag)) || tag)
        return tag;
    pthread_mutex_lock(&tagging); /* two threads can meet a new monitor at once */
    if (AGENT_OK((*jvmti)->GetTag(jvmti, object, &tag)) && !tag &&
        AGENT_OK((*jvmti)->SetTag(jvmti, object, ++last_tag)))
        tag = last_tag;
    pthread_mutex_unlock(&tagging);
    return tag;
}

static struct monitor *monitor_of(JNIEnv *jni, jobject object)
{
    jlong tag = tag_of(object);
    struct monitor *monitor = books_find_monitor(tag);
    if (monitor || !tag)
        return monitor;
    return books_add_monitor(tag,
                             agent_class_signature(jvmti, (*jni)->GetObjectClass(jni, object)));
}

static struct site *site_of(JNIEnv *jni, const struct monitor *monitor)
{
    jvmtiFrameInfo frames[MAX_DEPTH + 1]; /* one more tells that the stack was cut */
    jint count;
    if (!view_has_stacks(&view) ||
        !AGENT_OK((*jvmti)->GetStackTrace(jvmti, NULL, 0, (jint)depth + 1, frames, &count)))
        return NULL;
    bool cut = count > depth;
    return sites_find(jvmti, jni, monitor->kind->signature, frames, cut ? depth : count, cut);
}

/* After ThreadEnd, which may have come before the agent started, the JVM locks the Thread object.
 * The thread has no frames by then, or JVMTI already refuses to count them. */
static bool is_clean_up(JNIEnv *jni, jthread thread, jobject object)
{
    jint frames;
    return (*jni)->IsSameObject(jni, thread, object) &&
           ((*jvmti)->GetFrameCount(jvmti, NULL, &frames) != JVMTI_ERROR_NONE || frames == 0);
}

/* The thread is about to block, and does not hold the monitor: the time for all the slow work. */
static void JNICALL on_contended_enter(jvmtiEnv *env, JNIEnv *jni, jthread thread, jobject object)
{
    if (!agent_enter())
        return;
    int64_t now = agent_now();
    struct thread *self = is_clean_up(jni, thread, object) ? NULL : this_thread(jni, thread);
    struct monitor *monitor = self ? monitor_of(jni, object) : NULL;
    if (monitor)
        books_block(self, monitor, site_of(jni, monitor), now);
    agent_leave();
}

/* Now it holds the monitor, and others wait for this callback: no lock, no tag, no stack. */
static void JNICALL on_contended_entered(jvmtiEnv *env, JNIEnv *jni, jthread thread, jobject object)
{
    if (!agent_enter())
        return;
    struct thread *self = stored();
    if (self && self->blocked_since) /* or it blocked before the agent started */
        books_unblock(self, agent_now());
    agent_leave();
}

static void JNICALL on_wait(jvmtiEnv *env, JNIEnv *jni, jthread thread, jobject object, jlong limit)
{
    if (!agent_enter())
        return;
    struct thread *self = this_thread(jni, thread);
    struct monitor *monitor = self ? monitor_of(jni, object) : NULL;
    if (monitor) {
        self->waits++;
        monitor->waits++;
    }
    agent_leave();
}

static void JNICALL on_waited(jvmtiEnv *env, JNIEnv *jni, jthread thread, jobject object,
                              jboolean timed_out)
{
    if (!timed_out || !agent_enter())
        return;
    struct monitor *monitor = monitor_of(jni, object);
    if (monitor)
        monitor->timeouts++;
    agent_leave();
}

/* The object is gone and the collector may be at work: there is only the tag, and no JNI. */
static void JNICALL on_object_free(jvmtiEnv *env, jlong tag)
{
    if (!agent_enter())
        return;
    books_free_monitor(tag, &view);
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
        books_end_thread(jvmti, jni, self, &view);
    agent_leave();
}

static bool setup(JavaVM *vm)
{
    if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK)
        return agent_fail("This JVM has no JVMTI 1.2");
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
    /* A virtual thread has no ThreadStart or ThreadEnd, but two events of its own. */
    has_virtual_threads = agent_add_virtual_threads(jvmti);
    return AGENT_OK((*jvmti)->AddCapabilities(jvmti, &capabilities)) &&
           AGENT_OK(agent_set_callbacks(jvmti, &callbacks, on_thread_start, on_thread_end));
}

/* The event that ends a thing is enabled before the one that begins it. */
static bool listen(jvmtiEventMode mode)
{
    static const jvmtiEvent events[] = {
        AGENT_EVENT_VIRTUAL_THREAD_END,
        AGENT_EVENT_VIRTUAL_THREAD_START,
        JVMTI_EVENT_THREAD_END,
        JVMTI_EVENT_THREAD_START,
        JVMTI_EVENT_OBJECT_FREE,
        JVMTI_EVENT_MONITOR_CONTENDED_ENTERED,
        JVMTI_EVENT_MONITOR_CONTENDED_ENTER,
        JVMTI_EVENT_MONITOR_WAITED,
        JVMTI_EVENT_MONITOR_WAIT,
    };
    bool ok = true;
    for (size_t i = has_virtual_threads ? 0 : 2; i < sizeof events / sizeof *events; i++)
        ok &= AGENT_OK((*jvmti)->SetEventNotificationMode(jvmti, mode, events[i], NULL));
    return ok;
}

static bool start(JNIEnv *jni)
{
    if (view.quiet && !view.top)
        view.top = 10;
    agent_print("Agent created..");
    if (agent_starting_up())
        agent_print("VMInit...");
    return listen(JVMTI_ENABLE);
}

static void report(JNIEnv *jni, enum agent_cause cause, struct agent_text *out)
{
    books_report(out, jvmti, jni, &view, cause);
    if (agent_format() == AGENT_TEXT && cause == AGENT_EXIT)
        agent_line(out, "VMDeath...");
    if (agent_format() == AGENT_TEXT && (cause == AGENT_EXIT || cause == AGENT_STOP))
        agent_line(out, "Agent reclaimed..");
}

static void stop(JNIEnv *jni)
{
    listen(JVMTI_DISABLE);
    books_finish(jvmti, jni);
}

static const struct agent agent = {
    .name = "waiters",
    .purpose = "counts the waits on each monitor, and times the contention",
    .options = options,
    .formats = AGENT_JSON | AGENT_COLLAPSED | AGENT_HTML,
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
