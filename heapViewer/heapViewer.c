/* heapViewer: what fills the heap? Counts the live objects of each class.
 *
 * A heap walk tells of each object's size, but names its class only by that class's tag: a number
 * that an agent may attach to any object. So each class is tagged with the number of its row in a
 * table, and the walk adds up the rows. agent_util/jvm/heap.c has the walk, which heapTracker and
 * hprof need too. The tags in this file lead from a class to its row in the previous report. */
#include <stdatomic.h>
#include <stdlib.h>

#include "agent.h"
#include "report.h"

static jvmtiEnv *jvmti;
static struct census previous; /* the classes' tags are its row numbers; used only by report */
static atomic_bool exhausted;

static struct agent_filter filter;
static int64_t max_rows;
static bool diff, on_oom;

static const struct agent_option options[] = {
    {"max", "21", "list at most this many classes", .number = &max_rows},
    {"include", NULL, "only classes that start so, as in com.acme.", .list = &filter.include},
    {"exclude", NULL, "leave out classes that start so", .list = &filter.exclude},
    {"diff", NULL, "show the growth since the previous report", .flag = &diff},
    {"onOOM", NULL, "also report when the heap first runs out", .flag = &on_oom, .stays = true},
    {0},
};

/* Gives a class a row, and the row's number as its tag. */
static void add_class(struct census *census, jclass klass, struct agent_amount amount)
{
    jlong old_tag, tag = (jlong)census->count++;
    struct row *row = &census->rows[tag];
    row->now = amount;
    if (AGENT_OK((*jvmti)->GetTag(jvmti, klass, &old_tag)) && old_tag != UNTAGGED &&
        old_tag < (jlong)previous.count)
        row->before = previous.rows[old_tag].now;
    char *signature;
    if (AGENT_OK((*jvmti)->GetClassSignature(jvmti, klass, &signature, NULL))) {
        row->signature = agent_strdup(signature);
        /* Memory from a JVMTI function goes back through Deallocate, never through free. */
        AGENT_OK((*jvmti)->Deallocate(jvmti, (unsigned char *)signature));
    }
    AGENT_OK((*jvmti)->SetTag(jvmti, klass, tag)); /* a tag does not keep its object alive */
}

static bool take_census(JNIEnv *jni, struct census *census)
{
    jint count;
    jclass *classes;
    if (!AGENT_OK((*jvmti)->GetLoadedClasses(jvmti, &count, &classes)))
        return false;
    agent_declare_references(jni, count); /* each is a local reference, until the report ends */
    struct agent_amount *amounts = agent_calloc(count + 1, sizeof *amounts);
    if (amounts && agent_count_reachable(jni, classes, count, amounts))
        census->rows = agent_calloc(count + 1, sizeof *census->rows);
    if (census->rows) {
        census->rows[census->count++].now = amounts[0]; /* classes that loaded while this ran */
        for (jint i = 0; i < count; i++)
            add_class(census, classes[i], amounts[i + 1]);
    }
    free(amounts);
    AGENT_OK((*jvmti)->Deallocate(jvmti, (unsigned char *)classes));
    return census->rows != NULL;
}

/* Only a collection unloads the classes that are no longer used, so a collection comes before each
 * report. ForceGarbageCollection can hang at exit, and can return without collecting.
 * agent_should_collect therefore decides whether to call it, and whether to call it again. */
static bool collect(JNIEnv *jni, enum agent_cause cause)
{
    struct agent_collection collection = {.quiet = true}; /* garbage is never counted */
    while (agent_should_collect(&collection, jni, cause))
        AGENT_OK((*jvmti)->ForceGarbageCollection(jvmti));
    return collection.done;
}

static void report(JNIEnv *jni, enum agent_cause cause, struct agent_text *out)
{
    struct census census = {0};
    agent_check_type_filter(jni, &filter);
    if (take_census(jni, &census))
        write_census(out, &census, &previous, &(struct view){cause, max_rows, diff, &filter});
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
    return agent_add_capabilities(jvmti, &capabilities) &&
           AGENT_OK((*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks));
}

static bool start(JNIEnv *jni)
{
    exhausted = false;
    if (on_oom)
        agent_warn_if_oom_ends_jvm(jni);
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
    .one_shot = true,
    .setup = setup,
    .start = start,
    .collect = collect,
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
