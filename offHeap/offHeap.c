/* offHeap: what lies outside the heap, and which line of Java allocated it?
 *
 * JVMTI has no event for native memory. But the JDK allocates and frees such memory in a dozen
 * classes, so the agent retransforms those, with probes that call the native methods below:
 *
 *     long address = unsafe.allocateMemory(size);  Hook.allocated(address, size, ...);
 *     Hook.freeing(address);  unsafe.freeMemory(address);
 *
 * A ledger has each live block by its address, with the stack that allocated the block. The ledger
 * refers to no Java object, and so keeps none alive. What is older than the agent comes from one
 * walk of the heap, in older.c, and from the JDK's and Netty's own counters, in counters.c. */
#include "callers.h"
#include "counters.h"
#include "ledger.h"
#include "older.h"
#include "probes.h"
#include "report.h"
#include "threads.h"

#define MILLISECOND INT64_C(1000000)

enum {
    DEPTH_FOR_ROWS = 6,
    DEPTH_FOR_PROFILES = 64
};

static jvmtiEnv *jvmti;
static _Atomic bool is_recording; /* a probe of an earlier run can fire at any time */

/* Only the life cycle's functions use these, and they run one at a time. */
static bool has_probes, has_all_buffers;
static struct agent_table reading; /* for the next report, if that has been taken already */

static int64_t max_sites, depth;
static bool diff, collect;
static jint frames_kept; /* depth=, or its default; set before is_recording */

static const struct agent_option options[] = {
    {"max", "10", "list at most this many lines of the program", .number = &max_sites},
    {"depth", NULL,
     "keep this many frames, from the program's line on: 6, or 64 for a profile or under=",
     .number = &depth, .min = 1, .max = AGENT_MAX_DEPTH},
    {"diff", NULL, "show the growth since the previous report, or since the start", .flag = &diff},
    {"collect", NULL, "collect garbage before each report, which frees dead buffers",
     .flag = &collect},
    {0},
};

static struct agent agent; /* defined at the end */

/* Frame 0 is the hook's own method. If the JVM gives no stack, the block still counts. */
static struct callers read_stack(JNIEnv *jni, jvmtiFrameInfo *frames, jint wanted)
{
    jint count;
    if ((*jvmti)->GetStackTrace(jvmti, NULL, 1, wanted, frames, &count) != JVMTI_ERROR_NONE)
        count = 0;
    return callers_in(jvmti, jni, frames, count, frames_kept);
}

/* The account of the stack that has reached a probe. Reading frames is most of the agent's cost, so
 * the first try takes only as many as the last stack of this source needed. */
static struct agent_stack *current_account(JNIEnv *jni, enum source source)
{
    static _Atomic jint last_needed[SOURCES];
    jvmtiFrameInfo frames[MOST_LIBRARY_FRAMES + AGENT_MAX_DEPTH];
    jint wanted = last_needed[source];
    struct callers callers = read_stack(jni, frames, wanted);
    if (callers.needed > wanted)
        callers = read_stack(jni, frames, callers.needed);
    if (callers.needed != wanted)
        last_needed[source] = callers.needed;
    if (source == UNSAFE_BLOCK && callers.is_netty_buffer)
        source = NETTY_BUFFER;
    return ledger_account(jvmti, jni, source, callers.frames, callers.count, callers.is_cut);
}

/* The three native methods of Hook.java. They run on the program's threads, virtual ones too. */

static void JNICALL allocated(JNIEnv *jni, jclass hook, jlong address, jlong size, jlong in_pool,
                              jint source)
{
    if (!agent_enter())
        return;
    bool is_known = source >= 0 && source < SOURCES; /* the method is public */
    if (is_recording && address != 0 && is_known)    /* Unsafe gives 0 for no bytes */
        ledger_add(address, sources[source].estimate ? sources[source].estimate : size,
                   current_account(jni, in_pool ? SEGMENT_IN_POOL : (enum source)source));
    agent_leave();
}

static void JNICALL freeing(JNIEnv *jni, jclass hook, jlong address)
{
    if (!agent_enter())
        return;
    if (is_recording)
        ledger_remove(address);
    agent_leave();
}

/* The event ThreadStart comes on the new thread, when the stack of its starter has moved on. */
static void JNICALL starting(JNIEnv *jni, jclass hook, jthread thread)
{
    if (!agent_enter())
        return;
    if (is_recording)
        thread_starting(thread, current_account(jni, THREAD_STACK));
    agent_leave();
}

static void JNICALL on_class_file_load(jvmtiEnv *env, JNIEnv *jni, jclass redefined, jobject loader,
                                       const char *name, jobject domain, jint size,
                                       const unsigned char *data, jint *new_size,
                                       unsigned char **new_data)
{
    if (!agent_enter())
        return;
    probes_rewrite(jvmti, jni,
                   &(struct instrument_load){loader, name, size, data, new_size, new_data});
    agent_leave();
}

/* The event stays on while the agent runs: for the classes that load later, and since each
 * retransformation by another agent starts from the original bytes. */
static bool switch_probes(JNIEnv *jni, jvmtiEventMode mode)
{
    has_probes = mode == JVMTI_ENABLE;
    return AGENT_OK((*jvmti)->SetEventNotificationMode(jvmti, mode,
                                                       JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, NULL)) &&
           probes_retransform(jvmti, jni, mode);
}

static int64_t count_blocks(void)
{
    struct agent_amount totals[SOURCES], sum = {0};
    ledger_totals(totals);
    for (int source = 0; source < SOURCES; source++)
        agent_amount_add(&sum, totals[source]);
    return sum.objects;
}

/* A collection only finds the dead buffers. Threads of the JDK's free their memory afterwards, so
 * wait until the number of blocks has stopped falling. */
static void wait_for_cleaners(void)
{
    int64_t limit = agent_now() + 3000 * MILLISECOND, before;
    do {
        before = count_blocks();
        agent_sleep(100 * MILLISECOND);
    } while (count_blocks() < before && agent_now() < limit);
}

/* Also the agent's catch_up: for the last report the ledger is read while the probes still record.
 * After that the ledger stands still, and the JDK's counters would move away from it. */
static void take_reading(JNIEnv *jni)
{
    if (agent_collected())
        wait_for_cleaners();
    ledger_begin_reading(&reading);
    add_counted_blocks(&reading, jvmti, jni, has_all_buffers);
    add_threads(&reading, jni);
}

static void report(JNIEnv *jni, enum agent_cause cause, struct agent_text *out)
{
    if (agent_table_count(&reading) == 0)
        take_reading(jni);
    struct process process = process_now(jni, cause);
    write_report(out, &reading, &process, &(struct view){cause, max_sites, diff, probes_missing()});
    ledger_end_reading(&reading);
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

/* The order matters. Recording begins when all the probes are in, or a block could be seen to come
 * and not to go. The walk comes after that, or a block could be seen by neither. */
static bool start(JNIEnv *jni)
{
    static const JNINativeMethod natives[] = {{"allocated", "(JJJI)V", allocated},
                                              {"freeing", "(J)V", freeing},
                                              {"starting", "(Ljava/lang/Object;)V", starting}};
    bool wants_callers = (agent_format() & AGENT_PROFILES) || agent_filters_stacks();
    frames_kept = depth ? (jint)depth : wants_callers ? DEPTH_FOR_PROFILES : DEPTH_FOR_ROWS;
    agent.collects = collect;
    process_init(jvmti, jni);

    jclass hook = instrument_define_hook(jni);
    if (!hook || !instrument_register_natives(jni, hook, natives, 3) || !ledger_init() ||
        !threads_init(jni) || !switch_probes(jni, JVMTI_ENABLE))
        return false;
    is_recording = true;
    has_all_buffers = add_older_blocks(jni);

    if (diff) { /* what the first report compares with */
        take_reading(jni);
        ledger_end_reading(&reading);
    }
    return true;
}

static void stop(JNIEnv *jni)
{
    is_recording = false;
    if (has_probes)
        switch_probes(jni, JVMTI_DISABLE);
    agent_table_finish(&reading);
    threads_finish();
    ledger_finish();
    process_finish(jni);
}

static struct agent agent = {
    .name = "offHeap",
    .purpose = "shows the memory outside the heap, by the line that allocated it",
    .options = options,
    .formats = AGENT_JSON | AGENT_PROFILES,
    .takes = AGENT_TAKES_UNDER,
    .first_report = 5000 * MILLISECOND,
    .setup = setup,
    .start = start,
    .catch_up = take_reading,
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
