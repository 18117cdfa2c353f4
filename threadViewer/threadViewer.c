/* threadViewer: what is each thread doing, who holds what it waits for, and is there a deadlock?
 *
 * One call gives the stack and state of every platform thread, all at the same moment. The monitors
 * take a call for each thread, and two capabilities that only an agent at start-up can have. */
#include "snapshot.h"

#define SECOND_LOOK INT64_C(50000000) /* nanoseconds until a deadlock is checked again */

static jvmtiEnv *jvmti;
static bool has_monitor_calls, has_virtual_monitor_calls, has_virtual_threads;

static int64_t depth;
static const char *patterns;
static bool wants_virtual;

static const struct agent_option options[] = {
    {"depth", "64", "show this many frames of a stack", .number = &depth, .max = 10000},
    {"thread", NULL, "only threads whose name starts so; * is any text", .list = &patterns},
    {"virtual", "y", "show virtual threads too", .flag = &wants_virtual},
    {0},
};

/* One frame more than is shown tells that a stack was cut. */
static jint frames_to_take(bool wants_all)
{
    return wants_all && depth < ALL_FRAMES ? ALL_FRAMES : (jint)depth + 1;
}

/* NULL if the thread is not alive, or memory ran out. */
static struct thread *add_thread(struct snapshot *snapshot, JNIEnv *jni, jthread object,
                                 const jvmtiStackInfo *info)
{
    if (info->state & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER)
        agent_mend_blocked_frame(jvmti, info->frame_buffer, info->frame_count);
    bool is_cut = info->frame_count > depth;
    struct agent_stack_key key = {info->frame_buffer, is_cut ? (jint)depth : info->frame_count,
                                  is_cut, agent_state_name(info->state), 0};
    struct thread thread = {.object = object, .state = info->state, .may_hold_more = true};
    if (!(info->state & JVMTI_THREAD_STATE_ALIVE) ||
        !agent_grow(&snapshot->threads, &snapshot->room, snapshot->count + 1, sizeof thread) ||
        !(thread.stack = agent_stack_hold(snapshot->stacks, jvmti, jni, &key, NULL)))
        return NULL;
    thread.place = hash_of_place(info, frames_to_take(false));
    thread.name = agent_thread_name(jvmti, jni, object);
    thread.id = agent_java_thread_id(jni, object);
    snapshot->threads[snapshot->count] = thread;
    return &snapshot->threads[snapshot->count++];
}

/* The stacks' frames are one allocation with the array, so one Deallocate frees them all. The
 * caller does that. */
static jvmtiStackInfo *add_platform_threads(struct snapshot *snapshot, JNIEnv *jni)
{
    jint count, frames = frames_to_take(!has_monitor_calls && needs_all_frames(jvmti));
    jvmtiStackInfo *stacks;
    if (!AGENT_OK((*jvmti)->GetAllStackTraces(jvmti, frames, &stacks, &count)))
        return NULL;
    agent_declare_references(jni, count);
    for (const jvmtiStackInfo *info = stacks; info < stacks + count; info++) {
        jthread object = thread_list_add(&snapshot->platform, jni, info->thread);
        (*jni)->DeleteLocalRef(jni, info->thread);
        struct thread *thread = object ? add_thread(snapshot, jni, object, info) : NULL;
        if (!thread)
            continue;
        thread->raw = info;
        (*jvmti)->GetThreadCpuTime(jvmti, object, &thread->cpu_time); /* it may have ended */
    }
    return stacks;
}

/* Asked about a list of threads, the JVM stops the whole program. Asked about a single thread, the
 * JVM stops only that one. If the thread has ended or not yet started, the JVM then gives an error
 * or no stack at all. */
static void add_virtual_thread(struct snapshot *snapshot, JNIEnv *jni, jthread object)
{
    jvmtiStackInfo *info = NULL;
    jint frames = frames_to_take(has_virtual_monitor_calls);
    jvmtiError error = (*jvmti)->GetThreadListStackTraces(jvmti, 1, &object, frames, &info);
    if (error == JVMTI_ERROR_THREAD_NOT_ALIVE || !agent_check(error, "GetThreadListStackTraces"))
        return;
    struct thread *thread = info ? add_thread(snapshot, jni, object, info) : NULL;
    if (thread) {
        thread->is_virtual = true;
        /* GetOwnedMonitorInfo goes through all the JVM's monitors, so most threads are spared it.
         */
        thread->may_hold_more =
            has_virtual_monitor_calls && may_hold_monitors(&snapshot->entered, jvmti, info);
    }
    agent_release(jvmti, info);
}

/* GetOwnedMonitorInfo stops one thread. The thread may have ended since the snapshot, so an error
 * only means that it owns no monitor. */
static void add_owned_monitors(struct snapshot *snapshot, JNIEnv *jni, struct thread *thread)
{
    jint count;
    jobject *owned;
    if ((*jvmti)->GetOwnedMonitorInfo(jvmti, thread->object, &count, &owned) != JVMTI_ERROR_NONE)
        return;
    for (jint i = 0; i < count; i++) {
        struct lock *lock = lock_of(snapshot, jvmti, jni, owned[i]);
        if (lock)
            lock->owner_id = thread->id;
        add_held(thread, lock_name(jvmti, jni, owned[i]));
        (*jni)->DeleteLocalRef(jni, owned[i]);
    }
    AGENT_OK((*jvmti)->Deallocate(jvmti, (unsigned char *)owned));
}

/* A thread in Object.wait has given its monitor up, and JVMTI before JDK 23 calls that monitor
 * contended. */
static void add_awaited_monitor(struct snapshot *snapshot, JNIEnv *jni, struct thread *thread)
{
    jobject awaited;
    if ((*jvmti)->GetCurrentContendedMonitor(jvmti, thread->object, &awaited) || !awaited)
        return;
    const struct lock *lock = lock_of(snapshot, jvmti, jni, awaited);
    thread->awaited = lock_name(jvmti, jni, awaited);
    thread->owner_id = lock ? lock->owner_id : 0;
    (*jni)->DeleteLocalRef(jni, awaited);
}

static void add_monitors(struct snapshot *snapshot, JNIEnv *jni)
{
    struct thread *first = snapshot->threads, *end = first + snapshot->count;
    for (struct thread *t = first; t < end; t++) {
        if (t->may_hold_more)
            add_owned_monitors(snapshot, jni, t);
    }
    for (struct thread *t = first; t < end; t++) {
        if (waits_for_monitor(t) && (!t->is_virtual || has_virtual_monitor_calls))
            add_awaited_monitor(snapshot, jni, t);
    }
}

/* Takes all platform threads, and the virtual threads of the list. `finds_virtual` fills the list
 * first. */
static void take_snapshot(struct snapshot *snapshot, JNIEnv *jni, struct thread_list *virtual,
                          bool finds_virtual)
{
    jvmtiStackInfo *stacks = add_platform_threads(snapshot, jni);
    size_t platform_count = snapshot->count;
    if (finds_virtual)
        find_virtual_threads(virtual, &snapshot->platform, jvmti, jni);
    for (size_t i = 0; i < virtual->count; i++)
        add_virtual_thread(snapshot, jni, virtual->threads[i]);

    if (has_monitor_calls)
        add_monitors(snapshot, jni);
    else
        snapshot->remark = ask_for_monitors(snapshot, jvmti, jni);
    if (!has_virtual_monitor_calls && snapshot->count > platform_count)
        snapshot->remark = "the monitors of virtual threads are not shown: that takes JDK 23 or "
                           "later, and the option standby at start-up";
    else if (has_virtual_threads && !wants_virtual && !snapshot->remark)
        snapshot->remark = "virtual threads are not shown";
    add_blockers(snapshot, jvmti, jni);
    find_owners(snapshot);
    agent_release(jvmti, stacks);
}

/* The locks were not all read at one moment, so a cycle counts only if a second look finds it too.
 * That look leaves out the virtual threads that are in no cycle. */
static void confirm_deadlocks(struct snapshot *first, JNIEnv *jni)
{
    struct snapshot second = {.stacks = first->stacks, .cause = first->cause};
    struct thread_list suspects = {0};
    for (const struct thread *t = first->threads; t < first->threads + first->count; t++) {
        if (t->is_virtual && t->in_deadlock)
            thread_list_add(&suspects, jni, t->object);
    }
    agent_sleep(SECOND_LOOK);
    take_snapshot(&second, jni, &suspects, false);
    keep_lasting_deadlocks(first, &second);
    snapshot_finish(&second, jni);
    thread_list_finish(&suspects, jni);
}

static void report(JNIEnv *jni, enum agent_cause cause, struct agent_text *out)
{
    struct snapshot snapshot = {.stacks = agent_stack_table_create(100000), .cause = cause};
    struct thread_list virtual = {0};
    if (!snapshot.stacks)
        return;
    take_snapshot(&snapshot, jni, &virtual, has_virtual_threads && wants_virtual);
    note_who_moved(&snapshot);
    if (find_deadlocks(&snapshot))
        confirm_deadlocks(&snapshot, jni);
    thread_list_finish(&virtual, jni);
    choose_threads(&snapshot, patterns);
    write_snapshot(out, &snapshot);
    snapshot_finish(&snapshot, jni);
    agent_stack_table_destroy(snapshot.stacks);
}

static bool setup(JavaVM *vm)
{
    jvmtiCapabilities capabilities = {.can_get_source_file_name = 1,
                                      .can_get_line_numbers = 1,
                                      .can_get_bytecodes = 1,
                                      .can_get_thread_cpu_time = 1,
                                      .can_get_monitor_info = 1};
    if (!agent_set_up_env(vm, &jvmti, &capabilities, NULL))
        return false;
    /* The JVM may refuse these two capabilities, which is no error. Before JDK 16 they are not
     * asked for, because holding the first turns off the JIT's escape analysis for good. */
    jvmtiCapabilities monitors = {.can_get_owned_monitor_info = 1,
                                  .can_get_current_contended_monitor = 1};
    has_monitor_calls = agent_java_version(jvmti) >= 16 &&
                        (*jvmti)->AddCapabilities(jvmti, &monitors) == JVMTI_ERROR_NONE;
    /* For a virtual thread, JDK 21 returns local references of some other thread. */
    has_virtual_monitor_calls = has_monitor_calls && agent_java_version(jvmti) >= 23;
    has_virtual_threads = agent_add_virtual_threads(jvmti);
    return true;
}

static const struct agent agent = {
    .name = "threadViewer",
    .purpose = "shows each thread, the locks that it holds and waits for, and deadlocks",
    .options = options,
    .formats = AGENT_JSON | AGENT_PROFILES,
    .one_shot = true,
    .takes = AGENT_TAKES_UNDER,
    .setup = setup,
    .report = report,
    .stop = forget_places,
};

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    return agent_load(&agent, vm, args);
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *args, void *reserved)
{
    return agent_attach(&agent, vm, args);
}
