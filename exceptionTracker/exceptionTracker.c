/* exceptionTracker: which exceptions are thrown, where, and who swallows them? Teaches the events
 * Exception and ExceptionCatch.
 *
 * Each exception is counted in one row: the stack of its first throw, and the handler that had it
 * last. As it is caught and thrown again, its count moves from row to row. */
#include <stdlib.h>
#include <string.h>

#include "report.h"

/* The tag of an exception is the address of its row, or this if the object serves many throws. */
enum {
    REUSED = 1
};

static jvmtiEnv *jvmti;
/* These are set before the events are enabled, and freed after the last callback. */
static jvmtiEnv *notes; /* holds the tags, and in thread-local storage each thread's latest row */
static struct agent_stack_table *throws, *rows;
static struct agent_point *classes;

static const char *class_list;
static struct agent_filter filter;
static int64_t depth, max;

static const struct agent_option options[] = {
    {"class", NULL, "only exceptions of this class and its subclasses", .list = &class_list},
    {"include", NULL, "only those thrown in or under methods that start so, as in com.acme.",
     .list = &filter.include},
    {"exclude", NULL, "leave out those thrown in methods that start so", .list = &filter.exclude},
    {"depth", "64", "keep this many frames of a stack", .number = &depth, .min = 1,
     .max = AGENT_MAX_DEPTH},
    {"max", "20", "list at most this many rows", .number = &max},
    {0},
};

/* The event that ends a thing is enabled before the one that begins it. */
static const jvmtiEvent events[] = {JVMTI_EVENT_EXCEPTION_CATCH, JVMTI_EVENT_EXCEPTION, 0};

static struct agent_stack *latest_row(void)
{
    void *row = NULL;
    AGENT_OK((*notes)->GetThreadLocalStorage(notes, NULL /* this thread */, &row));
    return row;
}

static jlong tag_of(jobject exception)
{
    jlong tag = 0;
    AGENT_OK((*notes)->GetTag(notes, exception, &tag));
    return tag;
}

static struct agent_stack *row_of(jlong tag)
{
    return (struct agent_stack *)(intptr_t)tag; /* NOLINT(performance-no-int-to-ptr) */
}

/* Takes one from the row `from`, which may be NULL, and adds it to the row that the key names. */
static void move(JNIEnv *jni, jobject exception, bool is_reused, struct agent_stack *from,
                 struct agent_stack *thrown, struct agent_stack_key key)
{
    key.number = (intptr_t)thrown;
    struct agent_stack *to = agent_stack_find(rows, &key);
    if (!to && !(to = agent_stack_add(rows, jvmti, jni, &key, thrown)))
        return;
    agent_stack_count(to, COUNT, 1);
    agent_stack_count(from, COUNT, -1);
    AGENT_OK((*notes)->SetThreadLocalStorage(notes, NULL, to));
    AGENT_OK((*notes)->SetTag(notes, exception, is_reused ? REUSED : (intptr_t)to));
}

static bool is_wanted(JNIEnv *jni, jobject exception)
{
    if (!classes)
        return true;
    bool wanted = false;
    for (jclass klass = (*jni)->GetObjectClass(jni, exception), super; klass; klass = super) {
        wanted |= agent_points_match(classes, jvmti, jni, klass, NULL);
        super = (*jni)->GetSuperclass(jni, klass);
        (*jni)->DeleteLocalRef(jni, klass);
    }
    return wanted;
}

static bool begins_in(JNIEnv *jni, const struct agent_stack *stack, jmethodID method)
{
    return method && stack->depth && stack->frames->method == agent_method_of(jvmti, jni, method);
}

static bool begins_at(JNIEnv *jni, const struct agent_stack *stack, jvmtiFrameInfo place)
{
    return begins_in(jni, stack, place.method) &&
           (stack->frames->bci == place.location || stack->frames->bci < 0 /* native */);
}

/* The object has been thrown before, and is counted in `row`. Is this the same failure on its way
 * out, or a new one for which the program or the JVM keeps the object? No event says. */
static bool is_rethrow(JNIEnv *jni, const struct agent_stack *row, bool is_reused,
                       jvmtiFrameInfo place, jvmtiFrameInfo handler)
{
    if (begins_at(jni, row->data, place))
        return false; /* back where it started */
    if (begins_in(jni, row, place.method))
        return true; /* from the finally or catch block that had it */
    return !is_reused && !begins_at(jni, row, handler);
}

static void count_throw(JNIEnv *jni, jobject exception, jvmtiFrameInfo place,
                        jvmtiFrameInfo handler, const char *signature)
{
    /* A reused object may be on its way in several threads, so its tag can name no one row. */
    jlong tag = tag_of(exception);
    bool is_reused = tag == REUSED;
    struct agent_stack *row = is_reused ? latest_row() : row_of(tag);
    struct agent_stack *thrown = row ? row->data : NULL;
    if (row && strcmp(thrown->label, signature) == 0 &&
        is_rethrow(jni, row, is_reused, place, handler)) {
        agent_stack_count(row, RETHROWS, 1);
    } else {
        is_reused = tag != 0;
        row = NULL;
        thrown = agent_stack_here(throws, jvmti, jni, (jint)depth, signature);
    }
    /* If there is a handler and no ExceptionCatch follows, native code has come between. */
    struct agent_stack_key key = {.label = handler.method ? NATIVE : UNCAUGHT};
    if (thrown)
        move(jni, exception, is_reused, row, thrown, key);
}

/* Comes for every athrow, even the one that ends a finally block. The stack is still whole.
 * catch_method is a forecast, which looks past native frames. No Java code is called here: there
 * may be no stack or heap left for it, and it could throw. */
static void JNICALL on_exception(jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method,
                                 jlocation location, jobject exception, jmethodID catch_method,
                                 jlocation catch_location)
{
    if (!agent_enter())
        return;
    char *signature = is_wanted(jni, exception)
                          ? agent_class_signature(jvmti, (*jni)->GetObjectClass(jni, exception))
                          : NULL;
    if (signature)
        count_throw(jni, exception, (jvmtiFrameInfo){method, location},
                    (jvmtiFrameInfo){catch_method, catch_location}, signature);
    free(signature);
    agent_leave();
}

/* Comes at the first instruction of a handler. A finally or synchronized block has one too. */
static void JNICALL on_exception_catch(jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method,
                                       jlocation location, jobject exception)
{
    if (!agent_enter())
        return;
    jlong tag = tag_of(exception); /* none if it is not wanted, or was thrown before the start */
    struct agent_stack *row = tag ? latest_row() : NULL;
    jvmtiFrameInfo handler = {method, location};
    if (row && row->depth == 0)
        move(jni, exception, tag == REUSED, row, row->data,
             (struct agent_stack_key){.frames = &handler, .count = 1});
    agent_leave();
}

/* HotSpot grants can_generate_exception_events only at start-up: code that was compiled without it
 * throws and catches with no call to the JVM. Hence the option standby. */
static bool setup(JavaVM *vm)
{
    if (!jvmti && (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK)
        return agent_fail("This JVM has no JVMTI 1.2");
    jvmtiCapabilities capabilities = {
        .can_generate_exception_events = 1,
        .can_get_source_file_name = 1,
        .can_get_line_numbers = 1,
    };
    jvmtiEventCallbacks callbacks = {
        .Exception = on_exception,
        .ExceptionCatch = on_exception_catch,
    };
    return agent_add_capabilities(jvmti, &capabilities) &&
           AGENT_OK((*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks));
}

static bool start(JNIEnv *jni)
{
    notes = agent_tag_env(jni);
    throws = agent_stack_table_create(50000);
    rows = agent_stack_table_create(100000);
    return notes && throws && rows && agent_filter_init(&filter) &&
           agent_points_init(&classes, "class", class_list, AGENT_POINT_CLASS) &&
           agent_set_events(jvmti, JVMTI_ENABLE, events);
}

static void report(JNIEnv *jni, enum agent_cause cause, struct agent_text *out)
{
    write_report(out, rows, &filter, max, cause);
    if (cause != AGENT_EXIT && cause != AGENT_STOP)
        return;
    agent_filter_warn_unused(&filter);
    if (classes && agent_points_match_loaded(classes, jvmti, jni, NULL))
        agent_points_explain(classes, jvmti, jni);
}

static void stop(JNIEnv *jni)
{
    agent_set_events(jvmti, JVMTI_DISABLE, events);
    if (notes) /* with it goes every pointer to a row */
        AGENT_OK((*notes)->DisposeEnvironment(notes));
    agent_points_finish(&classes, jni);
    agent_filter_finish(&filter);
    agent_stack_table_destroy(rows);
    agent_stack_table_destroy(throws);
    agent_methods_finish();
    notes = NULL;
    rows = throws = NULL;
}

static const struct agent agent = {
    .name = "exceptionTracker",
    .purpose = "counts exceptions by where they are thrown and where they are caught",
    .options = options,
    .formats = AGENT_JSON | AGENT_PROFILES,
    .setup = setup,
    .start = start,
    .report = report,
    .stop = stop,
    .takes = AGENT_TAKES_DELTA | AGENT_TAKES_UNDER,
};

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    return agent_load(&agent, vm, args);
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *args, void *reserved)
{
    return agent_attach(&agent, vm, args);
}
