/* parkers: where do threads wait on java.util.concurrent locks, and for how long?
 *
 * JVMTI has no event for these locks. But they wait in LockSupport.park and its like, and only when
 * they must. So the agent makes its own two events, by probes in that one class:
 *
 *     static void park(Object blocker) { Hook.parking(blocker); ...; Hook.parked(); }
 *
 * unsafe_parks.c has the few classes of the JDK that go round LockSupport. */
#include <stdlib.h>
#include <string.h>

#include "instrument.h"
#include "parks.h"
#include "unsafe_parks.h"

#define LOCK_SUPPORT "java/util/concurrent/locks/LockSupport"

static jvmtiEnv *jvmti;
static jfieldID park_blocker;
static struct agent_stack_table *stacks;
static _Atomic bool is_recording; /* a probe of an earlier run can fire at any time */

static int64_t top, depth;
static bool quiet, idle;

static const struct agent_option options[] = {
    {"top", "10", "rank this many stacks by the time spent parked", .number = &top, .min = 1},
    {"depth", "64", "keep this many frames of a stack", .number = &depth, .max = AGENT_MAX_DEPTH},
    {"quiet", NULL, "only the ranking, with no line for each class of blocker", .flag = &quiet},
    {"idle", NULL, "also count pool workers that wait for a task", .flag = &idle},
    {0},
};

static const struct agent_filter parks = {.include = LOCK_SUPPORT ".park"};

/* Returns a stack that the caller must release, or NULL if the park is not to be counted. A
 * Condition passes no blocker to park, but sets the thread's field parkBlocker itself. */
static struct agent_stack *stack_of(JNIEnv *jni, jthread thread, jobject blocker,
                                    const jvmtiFrameInfo *frames, jint count)
{
    if (!idle && agent_is_idle(jvmti, jni, frames, count))
        return NULL;
    blocker = blocker ? blocker : (*jni)->GetObjectField(jni, thread, park_blocker);
    char *signature =
        blocker ? agent_class_signature(jvmti, (*jni)->GetObjectClass(jni, blocker)) : NULL;
    struct agent_stack_key key = {frames, count > depth ? (jint)depth : count, count > depth,
                                  signature ? signature : "(no blocker)", 0};
    struct agent_stack *stack = agent_stack_hold(stacks, jvmti, jni, &key, agent_frames_pass);
    free(signature);
    return stack;
}

static jint frames_wanted(void)
{
    return depth < AGENT_IDLE_DEPTH ? AGENT_IDLE_DEPTH : (jint)depth + 1;
}

/* JVMTI's storage follows a virtual thread from carrier to carrier. It holds the park's number. */
static uintptr_t latest_park(jthread thread)
{
    void *number = NULL;
    (*jvmti)->GetThreadLocalStorage(jvmti, thread, &number); /* an ending thread has none */
    return (uintptr_t)number;
}

/* The thread is about to wait anyway, so the slow work is done here. Frame 0 is this method. */
static void JNICALL parking(JNIEnv *jni, jclass hook, jobject blocker)
{
    if (!agent_enter())
        return;
    jvmtiFrameInfo frames[AGENT_MAX_DEPTH + 1];
    jint count;
    jthread thread;
    if (is_recording && (*jvmti)->GetCurrentThread(jvmti, &thread) == JVMTI_ERROR_NONE && thread &&
        (*jvmti)->GetStackTrace(jvmti, NULL, 1, frames_wanted(), frames, &count) ==
            JVMTI_ERROR_NONE) {
        uintptr_t number =
            park_begin(stack_of(jni, thread, blocker, frames, count), latest_park(NULL));
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): never dereferenced */
        AGENT_OK((*jvmti)->SetThreadLocalStorage(jvmti, NULL, (void *)number));
    }
    agent_leave();
}

static void JNICALL parked(JNIEnv *jni, jclass hook)
{
    if (!agent_enter())
        return;
    park_end(latest_park(NULL));
    agent_leave();
}

static bool select_method(void *context, const struct classfile_method *method)
{
    return instrument_selects(&parks, method);
}

static void probe_entry(void *context, struct classfile_site *site)
{
    if (site->method->descriptor[1] == 'L')
        classfile_push_argument(site, 0);
    else
        classfile_push_object(site); /* an entry has no object, so this pushes null */
    classfile_call(site, instrument_hook_name(), "parking", "(Ljava/lang/Object;)V");
}

static void probe_exit(void *context, struct classfile_site *site)
{
    classfile_call(site, instrument_hook_name(), "parked", "()V");
}

static void warn_skipped(void *context, const char *class_name,
                         const struct classfile_method *method, const char *reason)
{
    agent_fail("Cannot wrap LockSupport.%s: %s", method ? method->name : "park", reason);
}

static const struct classfile_probes probes = {
    .select = select_method,
    .on_entry = probe_entry,
    .on_return = probe_exit,
    .on_throw = probe_exit,
    .skipped = warn_skipped,
};

static void JNICALL on_class_file_load(jvmtiEnv *env, JNIEnv *jni, jclass redefined, jobject loader,
                                       const char *name, jobject domain, jint size,
                                       const unsigned char *data, jint *new_size,
                                       unsigned char **new_data)
{
    if (loader || !name || !agent_enter())
        return;
    struct instrument_load load = {loader, name, size, data, new_size, new_data};
    if (strcmp(name, LOCK_SUPPORT) == 0)
        instrument_rewrite(jni, &parks, &probes, &load);
    else
        unsafe_parks_rewrite(jni, &load);
    agent_leave();
}

/* With the event on, the class gets its probes; with it off, it loses them. The event stays on
 * while the agent runs, since each retransformation by another agent starts from the original
 * bytes. */
static bool wrap(JNIEnv *jni, jvmtiEventMode mode)
{
    jclass klass = (*jni)->FindClass(jni, LOCK_SUPPORT);
    return agent_check_jni(jni, "find LockSupport") &&
           AGENT_OK((*jvmti)->SetEventNotificationMode(jvmti, mode,
                                                       JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, NULL)) &&
           AGENT_OK((*jvmti)->RetransformClasses(jvmti, 1, &klass)) &&
           unsafe_parks_retransform(jvmti, jni);
}

/* A call that was running at the attach keeps its old code, and so has no probes. */
static void add_older_parks(JNIEnv *jni, struct agent_table *rows)
{
    jint count;
    jvmtiStackInfo *all;
    if (!AGENT_OK((*jvmti)->GetAllStackTraces(jvmti, frames_wanted() + 1, &all, &count)))
        return;
    agent_declare_references(jni, 3 * count);
    for (const jvmtiStackInfo *info = all; info < all + count; info++) {
        if (!(info->state & JVMTI_THREAD_STATE_PARKED) || info->frame_count < 2 ||
            park_is_of_this_run(latest_park(info->thread)))
            continue;
        const struct agent_method *caller =
            agent_method_of(jvmti, jni, info->frame_buffer[1].method);
        struct agent_stack *stack =
            agent_filter_class(&parks, caller->class_name) || unsafe_parks_has(caller->class_name)
                ? stack_of(jni, info->thread, NULL, info->frame_buffer + 1, info->frame_count - 1)
                : NULL;
        if (stack)
            add_unfinished(rows, stack, agent_report_since());
        agent_stack_release(stack);
    }
    agent_release(jvmti, all);
}

static void report(JNIEnv *jni, enum agent_cause cause, struct agent_text *out)
{
    struct agent_table rows = {0};
    add_older_parks(jni, &rows);
    add_parks(&rows, stacks);
    write_rows(out, &rows, top, quiet, cause);
    agent_table_finish(&rows);
    agent_stack_table_sweep(stacks);
}

static bool setup(JavaVM *vm)
{
    jvmtiCapabilities capabilities = {
        .can_retransform_classes = 1, .can_get_source_file_name = 1, .can_get_line_numbers = 1};
    jvmtiEventCallbacks callbacks = {.ClassFileLoadHook = on_class_file_load};
    if (!agent_set_up_env(vm, &jvmti, &capabilities, &callbacks))
        return false;
    agent_add_virtual_threads(jvmti);
    return true;
}

static bool start(JNIEnv *jni)
{
    static const JNINativeMethod natives[] = {{"parking", "(Ljava/lang/Object;)V", parking},
                                              {"parked", "()V", parked}};
    jclass hook = instrument_define_hook(jni);
    if (!hook || !instrument_register_natives(jni, hook, natives, 2))
        return false;
    park_blocker = (*jni)->GetFieldID(jni, (*jni)->FindClass(jni, "java/lang/Thread"),
                                      "parkBlocker", "Ljava/lang/Object;");
    stacks = agent_stack_table_create(50000);
    is_recording = agent_check_jni(jni, "find Thread.parkBlocker") && stacks;
    return is_recording && wrap(jni, JVMTI_ENABLE);
}

static void stop(JNIEnv *jni)
{
    if (is_recording)
        wrap(jni, JVMTI_DISABLE);
    is_recording = false;
    parks_finish();
    agent_stack_table_destroy(stacks);
    stacks = NULL;
    agent_idle_finish();
}

static const struct agent agent = {
    .name = "parkers",
    .purpose = "times the waits on java.util.concurrent locks",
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
