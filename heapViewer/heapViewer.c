/* heapViewer: what fills the heap? Counts the live objects of each class.
 *
 * A heap walk tells of each object's size, but names its class only by that class's tag: a number
 * that an agent may attach to any object. So each class is tagged with the number of its row in a
 * table, and the walk adds up the rows. agent_util/jvm/heap.c has the walk, which heapTracker and
 * hprof need too. The tags in this file lead from a class to its row in the previous report. */
#include <stdlib.h>

#include "report.h"

static jvmtiEnv *jvmti;
/* The classes' tags are its row numbers. It stays after a stop, for a later attach with diff. */
static struct census previous;

static struct agent_filter filter = {.of_types = true};
static int64_t max_rows;
static bool diff;

static const struct agent_option options[] = {
    {"max", "21", "list at most this many classes", .number = &max_rows},
    {"include", NULL, "only classes that start so, as in com.acme.", .list = &filter.include},
    {"exclude", NULL, "leave out classes that start so", .list = &filter.exclude},
    {"diff", NULL, "show the growth since the previous report", .flag = &diff},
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
    row->signature = agent_class_signature(jvmti, klass);
    AGENT_OK((*jvmti)->SetTag(jvmti, klass, tag)); /* a tag does not keep its object alive */
}

static bool take_census(JNIEnv *jni, struct census *census)
{
    jint count;
    jclass *classes = agent_loaded_classes(jvmti, jni, &count);
    struct agent_amount *amounts = classes ? agent_calloc(count + 1, sizeof *amounts) : NULL;
    if (amounts && agent_count_reachable(jni, classes, count, amounts))
        census->rows = agent_calloc(count + 1, sizeof *census->rows);
    if (census->rows) {
        census->rows[census->count++].now = amounts[0]; /* classes that loaded while this ran */
        for (jint i = 0; i < count; i++)
            add_class(census, classes[i], amounts[i + 1]);
    }
    free(amounts);
    agent_release(jvmti, classes);
    return census->rows != NULL;
}

static void report(JNIEnv *jni, enum agent_cause cause, struct agent_text *out)
{
    struct census census = {0};
    agent_check_filter(jni, &filter);
    if (!take_census(jni, &census))
        return;
    write_census(out, &census, &previous, &(struct view){cause, max_rows, diff, &filter});
    for (size_t i = 0; i < previous.count; i++)
        free(previous.rows[i].signature);
    free(previous.rows);
    previous = census;
}

static bool setup(JavaVM *vm)
{
    return agent_set_up_env(vm, &jvmti, &(jvmtiCapabilities){.can_tag_objects = 1}, NULL);
}

static const struct agent agent = {
    .name = "heapViewer",
    .purpose = "counts the live objects of each class",
    .options = options,
    .formats = AGENT_JSON,
    .takes = AGENT_TAKES_OOM,
    .collects = true, /* only a collection unloads the classes that are no longer used */
    .one_shot = true,
    .setup = setup,
    .report = report,
};

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    return agent_load(&agent, vm, args);
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *args, void *reserved)
{
    return agent_attach(&agent, vm, args);
}
