/* threadViewer: what is each thread doing, who holds what it waits for, and is there a deadlock?
 *
 * One call gives the stack and state of every platform thread, all at the same moment. The monitors
 * take a call for each thread, and two capabilities that only an agent at start-up can have. */
#include "snapshot.h"

#define SECOND_LOOK INT64_C(50000000) /* nanoseconds until a deadlock is checked again */

static jvmtiEnv *jvmti;
static bool has_monitor_calls, has_virtual_threads;

static int64_t depth;
static const char *patterns;
static bool wants_virtual;

static const struct agent_option options[] = {
    {"depth", "64", "show this many frames of a stack", .number = &depth, .max = 10000},
    {"thread", NULL, "only threads whose name starts so; * is any text", .list = &patterns},
    {"virtual", "y", "look for virtual threads, which takes a walk of the heap",
     .flag = &wants_virtual},
    {0},
};

/* The stacks' frames are one allocation with the array, so one Deallocate frees them all. */
static void add_threads(struct snapshot *snapshot, JNIEnv *jni, jvmtiStackInfo *stacks, jint count,
                        bool is_virtual)
{
    agent_declare_references(jni, count);
    bool ok = agent_grow(&snapshot->threads, &snapshot->room, snapshot->count + count,
                         sizeof *snapshot->threads);
    for (const jvmtiStackInfo *info = stacks; ok && info < stacks + count; info++) {
        if (info->state & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER)
            agent_mend_blocked_frame(jvmti, info->frame_buffer, info->frame_count);
        bool is_cut = info->frame_count > depth;
        struct agent_stack_key key = {info->frame_buffer, info->frame_count - is_cut, is_cut,
                                      agent_state_name(info->state), 0};
        struct thread thread = {
            .object = info->thread, .state = info->state, .is_virtual = is_virtual};
        if (!(info->state & JVMTI_THREAD_STATE_ALIVE) ||
            !(thread.stack = agent_stack_hold(snapshot->stacks, jvmti, jni, &key, NULL)))
            continue;
        thread.place = hash_of_place(info);
        thread.name = agent_thread_name(jvmti, jni, info->thread);
        thread.id = agent_java_thread_id(jni, info->thread);
        (*jvmti)->GetThreadCpuTime(jvmti, info->thread, &thread.cpu_time); /* none if virtual */
        snapshot->threads[snapshot->count++] = thread;
    }
    AGENT_OK((*jvmti)->Deallocate(jvmti, (unsigned char *)stacks));
}

/* No function lists the virtual threads, but they are objects like any other. Asked about a single
 * thread that has ended or not yet started, the JVM gives an error or no stack at all. */
static void add_virtual_threads(struct snapshot *snapshot, JNIEnv *jni, jint frames)
{
    jint count = 0;
    jvmtiStackInfo *stacks = NULL;
    jthread *found = find_virtual_threads(jni, &count);
    jvmtiError error = found && count > 0 ? (*jvmti)->GetThreadListStackTraces(jvmti, count, found,
                                                                               frames, &stacks)
                                          : JVMTI_ERROR_THREAD_NOT_ALIVE;
    if (error != JVMTI_ERROR_THREAD_NOT_ALIVE && agent_check(error, "GetThreadListStackTraces") &&
        stacks) {
        for (jint i = 0; i < count; i++)
            stacks[i].thread = found[i];
        add_threads(snapshot, jni, stacks, count, true);
    }
    agent_release(jvmti, found);
}

/* GetOwnedMonitorInfo stops one thread. The thread may have ended since the snapshot, so an error
 * only means that it owns no monitor. A monitor is tagged with its owner's id, since its class and
 * hash may be another monitor's too. */
static void add_owned_monitors(struct thread *thread, JNIEnv *jni, jvmtiEnv *owners)
{
    jint count;
    jobject *owned;
    if ((*jvmti)->GetOwnedMonitorInfo(jvmti, thread->object, &count, &owned) != JVMTI_ERROR_NONE)
        return;
    for (jint i = 0; i < count; i++) {
        add_held(thread, lock_name(jvmti, jni, owned[i]));
        AGENT_OK((*owners)->SetTag(owners, owned[i], thread->id));
        (*jni)->DeleteLocalRef(jni, owned[i]);
    }
    AGENT_OK((*jvmti)->Deallocate(jvmti, (unsigned char *)owned));
}

/* A thread in Object.wait has given its monitor up, and JVMTI before JDK 23 calls that monitor
 * contended. */
static void add_awaited_monitor(struct thread *thread, JNIEnv *jni, jvmtiEnv *owners)
{
    jobject awaited;
    if ((*jvmti)->GetCurrentContendedMonitor(jvmti, thread->object, &awaited) || !awaited)
        return;
    thread->awaited = lock_name(jvmti, jni, awaited);
    AGENT_OK((*owners)->GetTag(owners, awaited, &thread->owner_id));
    (*jni)->DeleteLocalRef(jni, awaited);
}

static void add_monitors(struct snapshot *snapshot, JNIEnv *jni, bool asks_virtual)
{
    jvmtiEnv *owners = agent_tag_env(jni);
    if (!owners)
        return;
    struct thread *first = snapshot->threads, *end = first + snapshot->count;
    while (!asks_virtual && end > first && end[-1].is_virtual)
        end--;
    for (struct thread *t = first; t < end; t++)
        add_owned_monitors(t, jni, owners);
    for (struct thread *t = first; t < end; t++)
        add_awaited_monitor(t, jni, owners);
    AGENT_OK((*owners)->DisposeEnvironment(owners));
}

static void take_snapshot(struct snapshot *snapshot, JNIEnv *jni)
{
    jint count;
    jvmtiStackInfo *stacks;
    jint frames = (jint)depth + 1; /* one more tells that a stack was cut */
    if (AGENT_OK((*jvmti)->GetAllStackTraces(jvmti, frames, &stacks, &count)))
        add_threads(snapshot, jni, stacks, count, false);
    if (has_virtual_threads && wants_virtual)
        add_virtual_threads(snapshot, jni, frames);

    /* For a virtual thread, JDK 21 returns local references of some other thread. */
    bool asks_virtual = has_monitor_calls && agent_java_version(jvmti) >= 23;
    if (has_monitor_calls)
        add_monitors(snapshot, jni, asks_virtual);
    else
        snapshot->remark = ask_for_monitors(snapshot, jvmti, jni);
    if (!asks_virtual && snapshot->count && snapshot->threads[snapshot->count - 1].is_virtual)
        snapshot->remark = "the monitors of virtual threads are not shown: that takes JDK 23 or "
                           "later, and the option standby at start-up";
    else if (has_virtual_threads && !wants_virtual && !snapshot->remark)
        snapshot->remark = "virtual threads are not shown";
    add_blockers(snapshot, jvmti, jni);
    find_owners(snapshot);
}

/* The locks were not all read at one moment, so a cycle counts only if a second look finds it too.
 */
static void confirm_deadlocks(struct snapshot *first, JNIEnv *jni)
{
    struct snapshot second = {.stacks = first->stacks, .cause = first->cause};
    agent_sleep(SECOND_LOOK);
    take_snapshot(&second, jni);
    find_deadlocks(&second);
    for (struct thread *a = first->threads; a < first->threads + first->count; a++) {
        bool is_still = false;
        for (const struct thread *b = second.threads;
             a->in_deadlock && b < second.threads + second.count; b++)
            is_still |= b->id == a->id && b->in_deadlock && b->stack == a->stack &&
                        b->owner->id == a->owner->id;
        if (a->in_deadlock && !is_still)
            a->owner = NULL;
    }
    find_deadlocks(first);
    snapshot_finish(&second);
}

static void report(JNIEnv *jni, enum agent_cause cause, struct agent_text *out)
{
    struct snapshot snapshot = {.stacks = agent_stack_table_create(100000), .cause = cause};
    if (!snapshot.stacks)
        return;
    take_snapshot(&snapshot, jni);
    note_who_moved(&snapshot);
    if (find_deadlocks(&snapshot))
        confirm_deadlocks(&snapshot, jni);
    choose_threads(&snapshot, patterns);
    write_snapshot(out, &snapshot);
    snapshot_finish(&snapshot);
    agent_stack_table_destroy(snapshot.stacks);
}

static bool setup(JavaVM *vm)
{
    jvmtiCapabilities capabilities = {.can_get_source_file_name = 1,
                                      .can_get_line_numbers = 1,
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
