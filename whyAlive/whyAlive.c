/* whyAlive: what holds the heap, and which chain of fields keeps these objects alive?
 *
 * FollowReferences tells of every reference that can be reached, and the callback decides which of
 * them the walk follows. So a walk that refuses one field counts what would be left if that field
 * were null. That walk is in this file. Before it comes a survey (survey.c), which sums up the heap
 * as a graph, to find the chains and the fields that are worth such a walk. */
#include <stdlib.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "answer.h"

static jvmtiEnv *jvmti;
static const char *class_names, *field_names;
static int64_t max_rows, longest_pause;
static bool loaders;

static const struct agent_option options[] = {
    {"class", NULL, "show the chains to the objects of this class, as in com.acme.Order or byte[]",
     .list = &class_names},
    {"loaders", NULL, "find what keeps each class loader alive", .flag = &loaders},
    {"retained", NULL, "count what would be freed if this field were null", .list = &field_names,
     .shown = "=CLASS.FIELD"},
    {"max", "10", "list at most this many holders or chains", .number = &max_rows},
    {"pause", "5s", "end a walk that stops the program for this long", .nanos = &longest_pause,
     .min = 1000000},
    {0},
};

/* A walk that leaves out one holder, or two that share objects. */
struct count {
    const struct graph *graph;
    uint64_t without;
    struct refused {
        int count;
        jint indexes[2];
    } * fields; /* for each class */
};

static bool refuses_field(const struct count *count, uint32_t owner, jint index)
{
    const struct refused *refused = &count->fields[owner];
    return (refused->count > 0 && refused->indexes[0] == index) ||
           (refused->count > 1 && refused->indexes[1] == index);
}

static bool refuses_root(struct walk *walk, jvmtiHeapReferenceKind kind,
                         const jvmtiHeapReferenceInfo *info)
{
    const struct count *count = walk->context;
    struct link_key key = key_of_root(count->graph, walk, kind, info);
    const struct link *link = link_if_known(count->graph, key);
    if (link ? link->is_ignored : key.is_passing)
        return true;
    walk->locals += kind == JVMTI_HEAP_REFERENCE_STACK_LOCAL;
    return link && link->holders & count->without;
}

/* The callback runs while the JVM stands still, so it may call no JNI and almost no JVMTI. It gets
 * tags, and no objects. A root has no referrer. The result 0 refuses this one reference: the walk
 * still visits the object if another reference leads there. */
static jint JNICALL on_reference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
                                 jlong class_tag, jlong referrer_class_tag, jlong size, jlong *tag,
                                 jlong *referrer_tag, jint length, void *data)
{
    struct walk *walk = data;
    const struct count *count = walk->context;
    const struct types *types = walk->types;
    if (!walk_step(walk, kind, info, referrer_class_tag, referrer_tag))
        return JVMTI_VISIT_ABORT;
    if (kind == JVMTI_HEAP_REFERENCE_FIELD) {
        uint32_t owner = type_of(types, referrer_class_tag);
        if (rank_of_field(&types->all[owner], info->field.index) != BY_STATIC ||
            refuses_field(count, owner, info->field.index))
            return 0; /* a soft or weak reference, or the holder */
    } else if (kind == JVMTI_HEAP_REFERENCE_STATIC_FIELD) {
        if (refuses_field(count, type_of(types, *referrer_tag), info->field.index))
            return 0;
    } else if (!referrer_tag && !walk_owns_root(walk, kind, *tag) &&
               refuses_root(walk, kind, info)) {
        return 0;
    }
    uint32_t type = type_of(types, class_tag);
    return walk_follow(walk, type, size, tag, type);
}

static bool count_without(struct walk *walk, const struct graph *graph, JNIEnv *jni,
                          uint64_t without)
{
    struct count count = {graph, without, agent_calloc(graph->types->count, sizeof *count.fields)};
    for (size_t i = 1; count.fields && i < graph->link_count; i++) {
        const struct link *link = &graph->links[i];
        struct refused *refused = &count.fields[link->key.type];
        bool is_field = link->key.kind == JVMTI_HEAP_REFERENCE_FIELD ||
                        link->key.kind == JVMTI_HEAP_REFERENCE_STATIC_FIELD;
        if (is_field && link->holders & without && refused->count < 2)
            refused->indexes[refused->count++] = (jint)link->key.index;
    }
    bool ok = count.fields && walk_run(walk, jni, on_reference, &count);
    free(count.fields);
    return ok;
}

/* A collection frees what is only weakly reachable, so after a collection a weak chain cannot be
 * what keeps an object alive. The JVM has just collected when the heap runs out. */
static bool take_survey(struct graph *graph, struct answer *answer, JNIEnv *jni,
                        enum agent_cause cause)
{
    bool has_targets = graph->types->has_targets;
    bool needs_count = has_targets || cause == AGENT_EVENT;
    graph->follows_weak = has_targets && !agent_collected() && cause != AGENT_EVENT;
    if (!hidden_add_edges(graph, jni) || (needs_count && !count_heap(graph)) ||
        !locals_note(graph) || !survey(graph, jni, answer->has_holders))
        return false;
    if (graph->walk.is_cut_short)
        add_remark(answer, "the rest of the heap, since the walk would have been longer than "
                           "pause= allows");
    if (graph->walk.has_virtual_threads)
        add_remark(answer, "what parked virtual threads hold through objects that the JIT has "
                           "optimized away, if anything");
    if (graph->hidden.is_incomplete)
        add_remark(answer, "the stack traces of some exceptions, which JDK 8 hides from a walk");
    return graph_settle(graph) && name_links(graph, jni);
}

static bool find_chains(struct graph *graph, struct answer *answer, JNIEnv *jni,
                        enum agent_cause cause)
{
    const struct types *types = graph->types;
    struct search search = {.graph = graph};
    struct route route = {WEAKLY, .from_all_classes = types->has_targets && !types->of_loaders};
    bool ok = search_run(&search, route) && add_rows(answer, &search);
    if (ok && types->has_targets)
        ok = add_survivors(answer, &search, graph, jni);
    else if (ok && cause == AGENT_EVENT)
        ok = add_unseen_classes(answer, graph);
    search_finish(&search);
    return ok;
}

static bool find_holders(struct graph *graph, struct answer *answer, JNIEnv *jni,
                         const struct question *question)
{
    for (size_t i = 0; i < question->field_count; i++)
        add_named_holder(answer, graph, jni, &question->fields[i]);
    return estimate_holders(answer, graph, max_rows) &&
           (graph->walk.is_cut_short || measure_holders(answer, graph, jni, count_without));
}

static void report(JNIEnv *jni, enum agent_cause cause, struct agent_text *out)
{
    struct types types = {0};
    struct question question = {
        .class_names = class_names, .field_names = field_names, .loaders = loaders};
    struct graph graph = {0};
    struct answer answer = {0};
    bool has_question = types_list(&types, jvmti, jni) && read_question(&question, &types, jni);
    answer.has_holders = question.wants_holders;
    if (has_question && graph_init(&graph, &types, jni, longest_pause) &&
        take_survey(&graph, &answer, jni, cause) && find_chains(&graph, &answer, jni, cause) &&
        (!question.wants_holders || find_holders(&graph, &answer, jni, &question)))
        write_answer(out, &answer, &types, max_rows, cause);
    answer_finish(&answer);
    hidden_finish(&graph.hidden, jni);
    graph_finish(&graph);
    question_finish(&question);
    types_finish(&types, jni);
#ifdef __GLIBC__
    malloc_trim(0); /* glibc would keep the freed tags for the process */
#endif
}

static bool setup(JavaVM *vm)
{
    return agent_set_up_env(vm, &jvmti, NULL, NULL);
}

static bool check(void);

static struct agent agent = {
    .name = "whyAlive",
    .purpose = "finds what holds the heap, and the chains of fields that keep objects alive",
    .options = options,
    .formats = AGENT_JSON | AGENT_PROFILES,
    .takes = AGENT_TAKES_OOM,
    .one_shot = true,
    .setup = setup,
    .check = check,
    .report = report,
};

/* A walk meets no garbage, so the holders need no collection. The objects of a class do: only a
 * collection shows which of them the JVM itself holds. */
static bool check(void)
{
    agent.collects = class_names || loaders;
    return true;
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    return agent_load(&agent, vm, args);
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *args, void *reserved)
{
    return agent_attach(&agent, vm, args);
}
