/* exceptionTracker: which exceptions are thrown, where, and who swallows them?
 *
 * Each exception is counted in one row: the stack of its first throw, and the handler that caught
 * it last. As the exception is caught and thrown again, its count moves from row to row. */
#include <stdlib.h>

#include "choice.h"
#include "code.h"
#include "rows.h"
#include "unseen.h"

/* What an exception's tag says. It holds no pointer, since an exception may outlive its row. */
union note {
    jlong tag;
    struct {
        uint32_t row;              /* its number; 0 if the options leave the exception out */
        unsigned first_stack : 28; /* a hash of the stack of the first throw */
        unsigned source : 2;       /* enum source, at the first throw */
        unsigned is_reused : 1;    /* the object has served more than one failure */
        unsigned is_noted : 1;     /* always, so that the tag is not 0 */
    } is;
};

static jvmtiEnv *jvmti;
/* These are set before the events are enabled, and freed after the last callback. */
static jvmtiEnv *notes; /* holds the tags, and in thread-local storage each thread's latest row */
static struct agent_stack_table *throws;
static _Atomic bool is_ending; /* the last report is near: no new exception is counted */

static const char *class_list;
static struct agent_filter filter;
static int64_t depth, max;
static bool locals;
static struct agent_values values;

static const struct agent_option options[] = {
    {"class", NULL, "only exceptions of this class and its subclasses", .list = &class_list},
    {"include", NULL, "only those thrown in or under methods that start so, as in com.acme.",
     .list = &filter.include},
    {"exclude", NULL, "leave out those thrown in methods that start so", .list = &filter.exclude},
    {"depth", "64", "keep this many frames of a stack", .number = &depth, .min = 1,
     .max = AGENT_MAX_DEPTH},
    {"max", "20", "list at most this many rows", .number = &max},
    {"locals", NULL, "show the variables of each row's first throw", .flag = &locals},
    AGENT_VALUE_OPTIONS(values),
    {0},
};

/* ExceptionCatch is enabled first, so that the agent never sees a throw and then misses its
 * catch. */
static const jvmtiEvent events[] = {JVMTI_EVENT_EXCEPTION_CATCH, JVMTI_EVENT_EXCEPTION, 0};

static union note note_of(jobject exception)
{
    union note note = {0};
    AGENT_OK((*notes)->GetTag(notes, exception, &note.tag));
    return note;
}

/* 0 if this thread has thrown nothing since the start. */
static uint32_t latest_row(void)
{
    void *row = NULL;
    AGENT_OK((*notes)->GetThreadLocalStorage(notes, NULL /* this thread */, &row));
    return (uint32_t)(uintptr_t)row;
}

static void keep_note(jobject exception, union note note)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): never dereferenced */
    void *row = (void *)(uintptr_t)(note.is.row ? note.is.row : UINT32_MAX);
    AGENT_OK((*notes)->SetThreadLocalStorage(notes, NULL, row));
    AGENT_OK((*notes)->SetTag(notes, exception, note.tag));
}

/* An exception object that the program keeps may be in flight in several threads at once, so the
 * row in its tag may be another thread's. For such an object, use the row of this thread's latest
 * exception, if that row is for the same class. */
static uint32_t row_of(union note note)
{
    uint32_t row = note.is.is_reused || note.is.source == KEPT ? latest_row() : 0;
    return row && rows_have_same_class(row, note.is.row) ? row : note.is.row;
}

/* `frames` needs room for one more frame than `most`, which tells that the stack was cut. */
static struct agent_stack_key stack_here(jvmtiFrameInfo *frames, jint most, const char *label)
{
    jint count;
    if (!AGENT_OK(
            (*jvmti)->GetStackTrace(jvmti, NULL /* this thread */, 0, most + 1, frames, &count)))
        count = 0;
    return (struct agent_stack_key){frames, count > most ? most : count, count > most, label, 0};
}

/* Hashes a fixed number of innermost frames, so that the option depth= cannot change any count. */
static unsigned hash_of_stack(void)
{
    jvmtiFrameInfo frames[9];
    struct agent_stack_key key = stack_here(frames, 8, NULL);
    uint64_t hash = 0;
    for (jint i = 0; i < key.count; i++)
        hash = (hash + (uintptr_t)frames[i].method + ((uint64_t)frames[i].location << 32)) *
               UINT64_C(0x9E3779B97F4A7C15);
    return (unsigned)(hash >> 36);
}

/* The object has been thrown before. Is this the same failure on its way out, or a new failure for
 * which the program or the JVM reuses the object? No event tells which, so the bytecode around the
 * throw decides. */
static bool is_rethrow(union note note, jvmtiFrameInfo place, const char *signature)
{
    jvmtiFrameInfo handler = rows_handler(row_of(note));
    if (handler.method && code_drops_exception(jvmti, handler))
        return false; /* the failure ended there */
    if (note.is.source == MADE)
        return true;
    if (note.is.source == KEPT)
        return code_source(jvmti, place, signature) != KEPT;
    if (note.is.first_stack == hash_of_stack())
        return false; /* back where it started */
    return handler.method == place.method || !note.is.is_reused;
}

static jint hash_of(jobject exception)
{
    jint hash = 0;
    AGENT_OK((*jvmti)->GetObjectHashCode(jvmti, exception, &hash));
    return hash;
}

/* The exception has just been counted in the row. `thrown` is its stack if that is still whole. */
static void keep_example(JNIEnv *jni, jobject exception, uint32_t row,
                         const struct agent_stack *thrown)
{
    if (agent_format() & AGENT_PROFILES)
        return;
    bool has_variables = locals && thrown && rows_claim_variables(row);
    if (has_variables || rows_lack_example(row))
        rows_offer_example(row, example_create(jvmti, jni, exception, hash_of(exception),
                                               has_variables ? thrown : NULL));
}

/* Returns the exception's new note. */
static union note count_throw(JNIEnv *jni, jobject exception, jvmtiFrameInfo place,
                              const char *signature)
{
    union note note = note_of(exception);
    if (note.tag && is_rethrow(note, place, signature)) {
        note.is.row = rows_rethrow(row_of(note), hash_of(exception));
        return note;
    }
    note.is.is_reused = note.is.is_noted;
    note.is.is_noted = true;
    note.is.source = code_source(jvmti, place, signature);
    note.is.first_stack = note.is.source == PASSED ? hash_of_stack() : 0;

    jvmtiFrameInfo frames[AGENT_MAX_DEPTH + 1];
    struct agent_stack_key key = stack_here(frames, (jint)depth, signature);
    struct agent_stack *thrown = agent_stack_hold(throws, jvmti, jni, &key, choice_passes);
    note.is.row = thrown && !is_ending ? rows_throw(thrown) : 0;
    keep_example(jni, exception, note.is.row, thrown);
    agent_stack_release(thrown);
    return note;
}

/* Comes for every athrow, even the one that ends a finally block. The stack is still whole.
 * catch_method is only a forecast, which looks past native frames. No Java code is called here:
 * there may be no stack or heap left for it, and it could throw. */
static void JNICALL on_exception(jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method,
                                 jlocation location, jobject exception, jmethodID catch_method,
                                 jlocation catch_location)
{
    if (!agent_enter())
        return;
    char *signature = choice_signature(jni, exception);
    jvmtiFrameInfo place = {method, location};
    if (signature)
        keep_note(exception, count_throw(jni, exception, place, signature));
    free(signature);
    agent_leave();
}

/* The exception has reached a handler, or with no handler the end of its thread. An exception with
 * no tag was thrown either before the agent started, or without an event (see unseen.c). In the
 * second case it is counted here. */
static void settle(JNIEnv *jni, jobject exception, jvmtiFrameInfo handler)
{
    union note note = note_of(exception);
    char *signature = !note.tag && latest_row() ? choice_signature(jni, exception) : NULL;
    if (signature)
        note = count_throw(jni, exception, handler, signature);
    free(signature);
    if (!note.tag)
        return;
    note.is.row = rows_settle(jvmti, jni, row_of(note), hash_of(exception), handler);
    keep_example(jni, exception, note.is.row, NULL);
    keep_note(exception, note);
}

/* Comes at the first instruction of a handler. A finally or synchronized block has a handler
 * too. */
static void JNICALL on_exception_catch(jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method,
                                       jlocation location, jobject exception)
{
    if (!agent_enter())
        return;
    settle(jni, exception, (jvmtiFrameInfo){method, location});
    agent_leave();
}

static void on_uncaught(JNIEnv *jni, jobject exception)
{
    settle(jni, exception, (jvmtiFrameInfo){0});
}

/* HotSpot grants this capability only at start-up. Before JDK 17, merely holding it turns off the
 * JIT's escape analysis for good, so there `standby` does not take it. */
static bool can_read_variables(void)
{
    jvmtiCapabilities wanted = {.can_access_local_variables = 1};
    return (*jvmti)->AddCapabilities(jvmti, &wanted) == JVMTI_ERROR_NONE;
}

/* HotSpot grants can_generate_exception_events only at start-up: code that was compiled without it
 * throws and catches with no call to the JVM. Hence the option standby. */
static bool setup(JavaVM *vm)
{
    jvmtiCapabilities capabilities = {
        .can_generate_exception_events = 1,
        .can_get_bytecodes = 1,
        .can_retransform_classes = 1,
        .can_get_source_file_name = 1,
        .can_get_line_numbers = 1,
    };
    jvmtiEventCallbacks callbacks = {
        .Exception = on_exception,
        .ExceptionCatch = on_exception_catch,
        .ClassFileLoadHook = unseen_on_class_file_load,
    };
    if (!agent_set_up_env(vm, &jvmti, &capabilities, &callbacks))
        return false;
    bool is_standby = !agent_starting_up();
    if (locals || (is_standby && agent_java_version(jvmti) >= 17))
        can_read_variables();
    return true;
}

static bool check(void)
{
    if (locals && agent_format() & AGENT_PROFILES)
        return agent_fail("Option locals needs text or JSON: a profile has no place for variables");
    if (locals && !can_read_variables())
        return agent_fail("Option locals needs can_access_local_variables, which the JVM grants "
                          "only at start-up: start it with -agentlib:exceptionTracker=%s",
                          agent_java_version(jvmti) >= 17
                              ? "standby"
                              : "locals, or add -agentlib:logPoint=standby");
    return agent_values_init(&values);
}

static bool start(JNIEnv *jni)
{
    is_ending = false;
    notes = agent_tag_env(jni);
    throws = agent_stack_table_create(50000);
    return notes && throws && choice_start(jvmti, class_list, &filter) &&
           unseen_start(jvmti, jni, on_uncaught) && agent_set_events(jvmti, JVMTI_ENABLE, events);
}

/* Gives the exceptions that are on their way a moment to reach their handlers. */
static void catch_up(JNIEnv *jni)
{
    is_ending = true;
    for (int millis = 0; millis < 20 && rows_have_any_on_its_way(); millis++)
        agent_sleep(1000000);
}

static void report(JNIEnv *jni, enum agent_cause cause, struct agent_text *out)
{
    bool is_last = cause == AGENT_EXIT || cause == AGENT_STOP;
    struct tally tally = rows_take(is_last);
    choice_check(jni);
    write_report(out, &tally, max, cause);
    tally_finish(&tally);
    agent_stack_table_sweep(throws);
    code_forget();
}

static void stop(JNIEnv *jni)
{
    agent_set_events(jvmti, JVMTI_DISABLE, events);
    unseen_stop(jvmti, jni);
    if (notes) /* disposing of the environment drops every tag */
        AGENT_OK((*notes)->DisposeEnvironment(notes));
    choice_stop(jni);
    rows_finish();
    agent_values_finish(&values, jni);
    code_forget();
    agent_stack_table_destroy(throws);
    notes = NULL;
    throws = NULL;
}

static const struct agent agent = {
    .name = "exceptionTracker",
    .purpose = "counts exceptions by where they are thrown and where they are caught",
    .options = options,
    .formats = AGENT_JSON | AGENT_PROFILES,
    .takes = AGENT_TAKES_DELTA | AGENT_TAKES_UNDER,
    .shows_values = true,
    .setup = setup,
    .check = check,
    .start = start,
    .catch_up = catch_up,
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
