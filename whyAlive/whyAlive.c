/* whyAlive: which chain of fields keeps these objects alive?
 *
 * FollowReferences tells of every reference that can be reached, but names its two ends only by
 * their tags, and tagging an object costs twenty times as much as visiting it. A target is an
 * object that the user asks about. So there are two walks. The first tags few objects, and learns
 * which classes refer to which. The second tags only the objects whose class can lead to a target,
 * and copies their references. chains.c then searches that graph. */
#include <stdlib.h>

#include "graph.h"

static const char *class_names;
static int64_t max_rows;
static bool loaders;

static const struct agent_option options[] = {
    {"class", NULL, "as in com.acme.Order or byte[]; by default the three with most bytes",
     .list = &class_names},
    {"loaders", NULL, "find what keeps each class loader alive", .flag = &loaders},
    {"max", "10", "list at most this many chains", .number = &max_rows},
    {0},
};

/* The first walk records each pair of kinds such that one refers to the other. The kind of an
 * instance is its class's number, and the kind of a Class object is minus that class's number. */
struct pair {
    int32_t from, to;
};

struct survey {
    struct graph *graph;
    struct suspects *suspects;
    struct agent_table pairs;
    struct pair recent[1024]; /* a cache, so that most references need no look-up in `pairs` */
};

static int32_t kind_of(const struct graph *graph, jlong tag, jlong class_tag)
{
    return (int32_t)(graph_is_class(graph, tag) ? -tag : graph_type_of(graph, class_tag));
}

static bool *leads(struct graph *graph, int32_t kind)
{
    return kind < 0 ? &graph->types[-kind].class_leads : &graph->types[kind].instance_leads;
}

/* The callbacks run while the JVM stands still, so they may call no JNI and almost no JVMTI. A root
 * has no referrer. The references from an object are reported once, however many references lead to
 * the object. */
static jint JNICALL on_survey(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
                              jlong class_tag, jlong referrer_class_tag, jlong size, jlong *tag,
                              jlong *referrer_tag, jint length, void *data)
{
    struct survey *survey = data;
    struct graph *graph = survey->graph;
    suspects_note(survey->suspects, graph,
                  kind == JVMTI_HEAP_REFERENCE_STATIC_FIELD ? info->field.index : -1, class_tag,
                  tag, referrer_tag);
    if (!referrer_tag || (graph_is_class(graph, *tag) && graph->types[*tag].is_root))
        return JVMTI_VISIT_OBJECTS;
    struct pair pair = {kind_of(graph, *referrer_tag, referrer_class_tag),
                        kind_of(graph, *tag, class_tag)};
    struct pair *recent = &survey->recent[((uint32_t)pair.from * 31 + pair.to) % 1024];
    if (recent->from != pair.from || recent->to != pair.to)
        graph->failed |= !agent_table_put(&survey->pairs, &pair, sizeof pair, 0);
    *recent = pair;
    return graph->failed ? JVMTI_VISIT_ABORT : JVMTI_VISIT_OBJECTS;
}

/* Adds the pairs for the references that no walk reports. At this point the graph's only edges are
 * those references, which hidden.c has added. */
static void add_hidden_pairs(struct survey *survey)
{
    struct graph *graph = survey->graph;
    for (uint32_t from = 1; from < graph->node_count; from++) {
        for (uint32_t e = graph->nodes[from].first_edge; e; e = graph->edges[e].next) {
            uint32_t to = graph->edges[e].to;
            struct pair pair = {kind_of(graph, from, graph->nodes[from].type),
                                kind_of(graph, to, graph->nodes[to].type)};
            if (!graph_is_class(graph, to) || !graph->types[to].is_root)
                graph->failed |= !agent_table_put(&survey->pairs, &pair, sizeof pair, 0);
        }
    }
}

/* Marks each class that refers to a marked class, from the targets on, until no mark is added. */
static bool survey_classes(struct graph *graph, struct suspects *suspects)
{
    jvmtiEnv *env = graph->jvmti;
    struct survey survey = {.graph = graph, .suspects = suspects};
    jvmtiHeapCallbacks callbacks = {.heap_reference_callback = on_survey};
    bool ok = AGENT_OK(
        (*env)->FollowReferences(env, 0, NULL, NULL /* from the roots */, &callbacks, &survey));
    add_hidden_pairs(&survey);
    for (bool grew = true; grew;) {
        grew = false;
        for (void *at = agent_table_first(&survey.pairs); at; at = agent_table_next(at)) {
            const struct pair *pair = agent_table_key(at);
            if (*leads(graph, pair->to) && !*leads(graph, pair->from))
                grew = *leads(graph, pair->from) = true;
        }
    }
    agent_table_finish(&survey.pairs);
    return ok && !graph->failed;
}

/* To tag an object here, write through the pointer. `info` is valid for some kinds only. */
static jint JNICALL on_reference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
                                 jlong class_tag, jlong referrer_class_tag, jlong size, jlong *tag,
                                 jlong *referrer_tag, jint length, void *data)
{
    struct graph *graph = data;
    uint32_t type = graph_type_of(graph, class_tag);
    if (graph->is_partial && (graph_is_class(graph, *tag) || graph->types[type].is_reference))
        return 0; /* the walk does not go on from here */
    if (*tag == TAG_UNSEEN)
        graph->unseen--;
    if (*tag <= 0 && graph->types[type].instance_leads && !(*tag = graph_add_node(graph)))
        return JVMTI_VISIT_ABORT;
    if (*tag <= 0)
        return JVMTI_VISIT_OBJECTS;
    graph->nodes[*tag].type = type;
    graph->nodes[*tag].size = size;
    if (kind == JVMTI_HEAP_REFERENCE_JNI_GLOBAL && graph->nodes[*tag].is_pinned) {
        graph->nodes[*tag].is_pinned = false; /* the agent's own reference is no root */
        return JVMTI_VISIT_OBJECTS;
    }
    if (graph_is_class(graph, *tag) &&
        (graph->types[*tag].is_root || !graph->types[*tag].class_leads))
        return JVMTI_VISIT_OBJECTS;

    jlong from = referrer_tag && *referrer_tag > 0 ? *referrer_tag : 0;
    struct edge edge = {.to = *tag, .kind = referrer_tag && !from ? NEW_REFERRER : (int32_t)kind};
    if (edge.kind == JVMTI_HEAP_REFERENCE_FIELD || edge.kind == JVMTI_HEAP_REFERENCE_STATIC_FIELD)
        edge.index = info->field.index;
    else if (kind == JVMTI_HEAP_REFERENCE_STACK_LOCAL)
        edge.method = info->stack_local.method;
    else if (kind == JVMTI_HEAP_REFERENCE_JNI_LOCAL)
        edge.method = info->jni_local.method;
    graph_add_edge(graph, from, edge);
    return graph->failed ? JVMTI_VISIT_ABORT : JVMTI_VISIT_OBJECTS;
}

/* The second walk. It starts at `from`, or at the roots if `from` is NULL. */
static bool copy_references(struct graph *graph, jobject from)
{
    jvmtiEnv *env = graph->jvmti;
    jvmtiHeapCallbacks callbacks = {.heap_reference_callback = on_reference};
    graph->is_partial = from != NULL;
    return AGENT_OK((*env)->FollowReferences(env, 0, NULL, from, &callbacks, graph)) &&
           !graph->failed;
}

/* Each report has a JVMTI environment of its own, because disposing of an environment drops all its
 * tags at once. */
static void report(JNIEnv *jni, enum agent_cause cause, struct agent_text *out)
{
    struct graph graph = {.jvmti = agent_tag_env(jni)};
    struct suspects suspects = {0};
    struct hidden hidden = {0};
    struct answer answer = {0};
    jvmtiEnv *env = graph.jvmti;
    if (!env)
        return;
    bool has_graph = types_list(&graph, jni, !class_names && !loaders) &&
                     types_choose(&graph, class_names, loaders) && graph_init(&graph) &&
                     hidden_add_edges(&hidden, &graph, jni) && survey_classes(&graph, &suspects) &&
                     types_count(&graph) &&
                     (suspects_explain(&suspects, &graph, jni, copy_references) ||
                      copy_references(&graph, NULL));
    hidden_unpin(&hidden, jni);
    /* A collection frees what is only weakly reachable, so after a collection a weak chain cannot
     * be what keeps an object alive. */
    bool has_collected = agent_collected() || cause == AGENT_EVENT;
    if (has_graph && find_chains(&answer, &graph, jni, !has_collected) &&
        add_survivors(&answer, &graph, jni))
        write_rows(out, &answer, max_rows, cause);
    AGENT_OK((*env)->DisposeEnvironment(env));
    answer_finish(&answer);
    types_finish(&graph, jni);
    hidden_finish(&hidden);
    free(suspects.all);
    free(graph.nodes);
    free(graph.edges);
}

static const struct agent agent = {
    .name = "whyAlive",
    .purpose = "finds the chains of fields that keep objects alive",
    .options = options,
    .formats = AGENT_JSON | AGENT_PROFILES,
    .collects = true,
    .takes = AGENT_TAKES_OOM,
    .one_shot = true,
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
