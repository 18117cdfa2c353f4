/* heapViewer: what fills the heap? Teaches tags and heap iteration.
 *
 * A heap walk tells of each object's size, but names its class only by that class's tag: a number
 * that an agent may attach to any object. So each class is tagged with the number of its row in a
 * table, and the walk adds up the rows. No other object is tagged, so memory follows the classes.
 */
#include <stdatomic.h>
#include <stdlib.h>

#include "agent.h"
#include "report.h"

static jvmtiEnv *jvmti;
static struct census previous; /* the tags point into it; only report touches it */
static atomic_bool exhausted;

static int64_t max_rows;
static bool diff, on_oom;

static const struct agent_option options[] = {
    {"max", "21", "list at most this many classes", .number = &max_rows},
    {"diff", NULL, "show the growth since the previous report", .flag = &diff},
    {"onOOM", NULL, "also report when the heap first runs out", .flag = &on_oom, .stays = true},
    {0},
};

/* Gives a class a row, and the row's number as its tag. */
static void add_class(struct census *census, jclass klass)
{
    jlong old_tag, tag = (jlong)census->count++;
    struct row *row = &census->rows[tag];
    if (AGENT_OK((*jvmti)->GetTag(jvmti, klass, &old_tag)) && old_tag != UNTAGGED &&
        old_tag < (jlong)previous.count)
        row->before = previous.rows[old_tag].now;
    row->signature = agent_class_signature(jvmti, klass);
    AGENT_OK((*jvmti)->SetTag(jvmti, klass, tag)); /* a tag does not keep its object alive */
}

/* Runs for each object while the JVM stands still, so it may call no JNI and almost no JVMTI. */
static jint JNICALL on_object(jlong class_tag, jlong size, jlong *tag, jint length, void *data)
{
    struct census *census = data;
    struct amount *amount = &census->rows[class_tag < (jlong)census->count ? class_tag : 0].now;
    amount->objects++;
    amount->bytes += size;
    return 0; /* go on */
}

static bool take_census(JNIEnv *jni, struct census *census)
{
    jint count;
    jclass *classes = agent_loaded_classes(jvmti, jni, &count);
    census->rows = classes ? agent_calloc(count + 1, sizeof *census->rows) : NULL;
    if (census->rows) {
        census->count = 1; /* the row of UNTAGGED: classes that load while this runs */
        for (jint i = 0; i < count; i++)
            add_class(census, classes[i]);
    }
    agent_release(jvmti, classes);

    /* The walk visits garbage too, under most collectors. That is why the agent asks, with
     * `.collects` below, for ForceGarbageCollection to be called before each report. */
    jvmtiHeapCallbacks callbacks = {.heap_iteration_callback = on_object};
    if (!census->rows ||
        !AGENT_OK((*jvmti)->IterateThroughHeap(jvmti, 0, NULL, &callbacks, census)))
        return false;
    for (size_t i = 0; i < census->count; i++) {
        if (agent_is_filler(census->rows[i].signature)) /* the gaps that the collection left */
            census->rows[i].now = (struct amount){0};
    }
    return true;
}

static void report(JNIEnv *jni, enum agent_cause cause, struct agent_text *out)
{
    struct census census = {0};
    if (take_census(jni, &census))
        write_census(out, &census, &previous, &(struct view){cause, max_rows, diff});
    if (census.rows) {
        census_finish(&previous);
        previous = census;
    }
}

/* Runs on the thread whose allocation failed, before its OutOfMemoryError unwinds anything. The
 * JVM has just collected all that it could, and a report takes nothing from the Java heap. */
static void JNICALL on_resource_exhausted(jvmtiEnv *env, JNIEnv *jni, jint flags,
                                          const void *reserved, const char *description)
{
    if ((flags & JVMTI_RESOURCE_EXHAUSTED_JAVA_HEAP) && !atomic_exchange(&exhausted, true))
        agent_report(jni);
}

static bool setup(JavaVM *vm)
{
    if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK)
        return agent_fail("This JVM has no JVMTI 1.2");
    jvmtiCapabilities capabilities = {
        .can_tag_objects = 1,
        .can_generate_resource_exhaustion_heap_events = 1,
    };
    jvmtiEventCallbacks callbacks = {.ResourceExhausted = on_resource_exhausted};
    return AGENT_OK((*jvmti)->AddCapabilities(jvmti, &capabilities)) &&
           AGENT_OK((*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks));
}

static bool start(JNIEnv *jni)
{
    exhausted = false;
    return !on_oom || AGENT_OK((*jvmti)->SetEventNotificationMode(
                          jvmti, JVMTI_ENABLE, JVMTI_EVENT_RESOURCE_EXHAUSTED, NULL));
}

/* The last census stays, for a later attach with diff. */
static void stop(JNIEnv *jni)
{
    AGENT_OK((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_DISABLE,
                                                JVMTI_EVENT_RESOURCE_EXHAUSTED, NULL));
}

static const struct agent agent = {
    .name = "heapViewer",
    .purpose = "counts the live objects of each class",
    .options = options,
    .formats = AGENT_JSON,
    .collects = true,
    .one_shot = true,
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
