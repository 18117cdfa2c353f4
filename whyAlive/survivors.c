/* A target that the survey did not reach is one of two things. It is garbage that a running program
 * has made since the collection. Or the JVM holds it in a place that no walk shows, such as a call
 * site. One more collection tells which. */
#include <stdlib.h>
#include <string.h>

#include "answer.h"

enum {
    PART_OF_HEAP = 10 /* that is worth a row, in add_unseen_classes */
};

/* Tags the first objects of each target class. A collection puts the older objects first, as a
 * rule, and those are the ones that the JVM may hold. */
static jint JNICALL on_object(jlong class_tag, jlong size, jlong *tag, jint length, void *data)
{
    struct graph *graph = data;
    struct type *type = &graph->types->all[type_of(graph->types, class_tag)];
    agent_amount_add(&type->in_heap, (struct agent_amount){1, size});
    if (type->is_target && type->in_heap.objects <= FEW_TARGETS && !*tag) {
        *tag = TAG_UNSEEN;
        graph->unseen++;
    }
    return walk_is_overdue(&graph->walk) ? JVMTI_VISIT_ABORT : 0;
}

bool count_heap(struct graph *graph)
{
    jvmtiEnv *jvmti = graph->walk.jvmti;
    jvmtiHeapCallbacks callbacks = {.heap_iteration_callback = on_object};
    walk_start_clock(&graph->walk);
    return AGENT_OK((*jvmti)->IterateThroughHeap(jvmti, 0, NULL, &callbacks, graph));
}

struct survivors {
    struct answer *answer;
    const struct search *search;
    struct graph *graph;
    bool has_more; /* a class that has survivors has objects that were not tagged */
    bool ok;
};

static bool is_unexplained(const struct search *search, uint32_t node)
{
    const struct graph *graph = search->graph;
    return graph->types->all[graph->nodes[node].type].is_target && !search->reached[node];
}

/* Only objects that were there at the survey have a tag. */
static jint JNICALL on_survivor(jlong class_tag, jlong size, jlong *tag, jint length, void *data)
{
    struct survivors *survivors = data;
    struct graph *graph = survivors->graph;
    const struct type *type = &graph->types->all[type_of(graph->types, class_tag)];
    uint32_t node = *tag > 0 ? graph->walk.marks[*tag].group : ROOT;
    if (*tag == TAG_UNSEEN ||
        (graph->nodes[node].is_individual && is_unexplained(survivors->search, node))) {
        survivors->has_more |= type->in_heap.objects > FEW_TARGETS;
        survivors->ok &= add_to_row(survivors->answer, (struct row_key){NULL, type->name, UNKNOWN},
                                    (struct agent_amount){1, size});
    }
    return walk_is_overdue(&graph->walk) ? JVMTI_VISIT_ABORT : 0;
}

static bool collect_and_count(struct survivors *survivors, JNIEnv *jni)
{
    /* Under ZGC and Shenandoah, a collection that the JVM's exit overtakes never returns. The exit
     * would then wait for this report. */
    if (agent_concurrent_collector() || !agent_force_collection(jni)) {
        add_remark(survivors->answer, "objects that the walk finds no chain for; with this "
                                      "collector they cannot be told from new garbage");
        return true;
    }
    struct walk *walk = &survivors->graph->walk;
    jvmtiEnv *jvmti = walk->jvmti;
    jvmtiHeapCallbacks callbacks = {.heap_iteration_callback = on_survivor};
    walk_start_clock(walk);
    bool ok = AGENT_OK((*jvmti)->IterateThroughHeap(jvmti, JVMTI_HEAP_FILTER_UNTAGGED, NULL,
                                                    &callbacks, survivors));
    if (walk->is_cut_short)
        add_remark(survivors->answer, "some objects with no chain, since the count would have been "
                                      "longer than pause= allows");
    if (survivors->has_more)
        add_remark(survivors->answer, "objects with no chain, beyond a sample of each large class");
    return ok && survivors->ok;
}

bool add_survivors(struct answer *answer, const struct search *search, struct graph *graph,
                   JNIEnv *jni)
{
    struct survivors survivors = {answer, search, graph, .ok = true};
    bool has_doubts = graph->unseen > 0;
    for (uint32_t i = 1; i < graph->walk.group_count; i++) {
        const struct node *node = &graph->nodes[i];
        struct agent_amount amount = graph->walk.groups[i].visited;
        if (!is_unexplained(search, i) || amount.objects == 0)
            continue;
        has_doubts |= node->is_individual;
        struct row_key key = {NULL, graph->types->all[node->type].name, UNKNOWN};
        if (!node->is_individual)
            survivors.ok &= add_to_row(answer, key, amount); /* a walk has reached them */
    }
    return has_doubts && !graph->walk.is_cut_short ? collect_and_count(&survivors, jni)
                                                   : survivors.ok;
}

/* A collector plugs gaps in the heap with dummy objects, which before JDK 19 are int arrays. */
static bool may_be_filler(const struct types *types, const struct type *type)
{
    return type->is_filler ||
           (strcmp(type->name, "int[]") == 0 && agent_java_version(types->jvmti) < 19);
}

bool add_unseen_classes(struct answer *answer, const struct graph *graph)
{
    const struct types *types = graph->types;
    struct agent_amount *seen = agent_calloc(types->count, sizeof *seen);
    int64_t heap = 0;
    bool ok = seen != NULL;
    for (size_t i = 0; ok && i < graph->walk.group_count; i++)
        agent_amount_add(&seen[graph->nodes[i].type], graph->walk.groups[i].visited);
    for (uint32_t i = 0; i < types->count; i++)
        heap += types->all[i].in_heap.bytes;
    for (uint32_t i = 1; ok && i < types->count && !graph->walk.is_cut_short; i++) {
        const struct type *type = &types->all[i];
        struct agent_amount unseen = {type->in_heap.objects - seen[i].objects,
                                      type->in_heap.bytes - seen[i].bytes};
        if (unseen.bytes > heap / PART_OF_HEAP && !may_be_filler(types, type))
            ok = add_to_row(answer, (struct row_key){NULL, type->name, UNKNOWN}, unseen);
    }
    free(seen);
    return ok;
}
