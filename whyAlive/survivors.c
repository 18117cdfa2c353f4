/* A target that the walk did not reach, or reached only through a weak reference, is one of two
 * things. It is garbage that a running program has made since the collection. Or the JVM holds it
 * in a place that no walk shows, such as a call site. One more collection tells which. */
#include "graph.h"

struct search {
    struct answer *answer;
    const struct graph *graph;
    bool ok;
};

static bool has_doubtful_targets(const struct graph *graph)
{
    bool found = graph->unseen > 0;
    for (const struct node *node = graph->nodes; node < graph->nodes + graph->node_count; node++)
        found |= graph->types[node->type].is_target && !node->is_counted;
    return found;
}

/* Only objects that were there at the walk have a tag. */
static jint JNICALL on_survivor(jlong class_tag, jlong size, jlong *tag, jint length, void *data)
{
    struct search *search = data;
    const struct graph *graph = search->graph;
    const struct type *type = &graph->types[graph_type_of(graph, class_tag)];
    if (type->is_target && (*tag < 0 || !graph->nodes[*tag].is_counted))
        search->ok &=
            add_to_row(search->answer, (struct row_key){NULL, type->name, UNKNOWN}, 1, size);
    return 0;
}

bool add_survivors(struct answer *answer, struct graph *graph, JNIEnv *jni)
{
    if (graph->is_partial || !has_doubtful_targets(graph))
        return true; /* a partial walk is the last one only if it has found all the targets */
    /* Under ZGC and Shenandoah, a collection that the JVM's exit overtakes never returns. The exit
     * would then wait for this report. */
    if (agent_concurrent_collector() || !agent_force_collection(jni)) {
        answer->remark =
            "objects that the walk finds no chain for; with this collector they cannot "
            "be told from new garbage";
        return true;
    }
    jvmtiEnv *jvmti = graph->jvmti;
    struct search search = {answer, graph, true};
    jvmtiHeapCallbacks callbacks = {.heap_iteration_callback = on_survivor};
    return AGENT_OK((*jvmti)->IterateThroughHeap(jvmti, JVMTI_HEAP_FILTER_UNTAGGED, NULL,
                                                 &callbacks, &search)) &&
           search.ok;
}
