/* The graph's nodes and edges. The survey looks for an edge at each reference in the heap, so the
 * edges have a hash table of their own, which is smaller and faster than an agent_table. */
#include <stdlib.h>

#include "graph.h"

uint32_t graph_add_node(struct graph *graph, struct node node)
{
    struct walk *walk = &graph->walk;
    walk->failed |=
        !agent_grow(&graph->nodes, &graph->node_room, walk->group_count + 1, sizeof node);
    uint32_t number = walk_add_group(walk);
    if (number)
        graph->nodes[number] = node;
    return number;
}

jlong graph_add_individual(struct graph *graph, uint32_t type, uint32_t parent, uint32_t link)
{
    struct node node = {.type = type, .parent = parent, .link = link, .is_individual = true};
    struct mark mark = {.group = graph_add_node(graph, node), .weight = 1};
    return walk_add_mark(&graph->walk, mark);
}

/* The slot that has this edge's number, or the empty slot where the number belongs. */
static uint32_t *slot_of(const struct graph *graph, uint32_t from, uint32_t link, uint32_t target)
{
    uint64_t hash = (((uint64_t)from << 32 | target) + link * UINT64_C(0x10001000)) *
                    UINT64_C(0x9e3779b97f4a7c15);
    for (size_t at = hash >> 32;; at++) {
        uint32_t *slot = &graph->edge_slots[at & (graph->slot_count - 1)];
        const struct edge *edge = &graph->edges[*slot];
        if (!*slot || (edge->from == from && edge->link == link && edge->target == target))
            return slot;
    }
}

static bool make_room_for_an_edge(struct graph *graph)
{
    if (!agent_grow(&graph->edges, &graph->edge_room, graph->edge_count + 1, sizeof(struct edge)))
        return false;
    if (2 * graph->edge_count < graph->slot_count)
        return true;
    size_t count = graph->slot_count ? 2 * graph->slot_count : 1024;
    uint32_t *slots = agent_calloc(count, sizeof *slots);
    if (!slots)
        return false;
    free(graph->edge_slots);
    graph->edge_slots = slots;
    graph->slot_count = count;
    for (uint32_t i = 1; i < graph->edge_count; i++)
        *slot_of(graph, graph->edges[i].from, graph->edges[i].link, graph->edges[i].target) = i;
    return true;
}

const struct edge *graph_find_edge(const struct graph *graph, uint32_t from, uint32_t link,
                                   uint32_t target)
{
    uint32_t known = *slot_of(graph, from, link, target);
    return known ? &graph->edges[known] : NULL;
}

struct edge *graph_edge(struct graph *graph, uint32_t from, uint32_t link, uint32_t target)
{
    uint32_t known = *slot_of(graph, from, link, target);
    if (known)
        return &graph->edges[known];
    graph->walk.failed |= !make_room_for_an_edge(graph);
    if (graph->walk.failed)
        return NULL;
    *slot_of(graph, from, link, target) = (uint32_t)graph->edge_count;
    graph->edges[graph->edge_count] = (struct edge){from, link, .target = target};
    return &graph->edges[graph->edge_count++];
}

bool graph_init(struct graph *graph, struct types *types, JNIEnv *jni, int64_t longest_pause)
{
    graph->types = types;
    graph->edge_count = graph->link_count = 1; /* 0 stands for none */
    graph->of_types = agent_calloc(types->count, sizeof *graph->of_types);
    if (!graph->of_types || !walk_init(&graph->walk, types, jni, longest_pause) ||
        !agent_grow(&graph->nodes, &graph->node_room, types->count, sizeof *graph->nodes) ||
        !make_room_for_an_edge(graph))
        return false;

    graph->nodes[ROOT] = (struct node){.is_individual = true};
    for (uint32_t i = 1; i < types->count; i++) {
        graph->nodes[i] = (struct node){.type = types->of_classes, .is_individual = true};
        graph->walk.marks[i] = (struct mark){.group = i, .weight = 1};
        struct link_key key = {.kind = types->all[i].is_permanent ? PERMANENT_CLASS : OTHER_CLASS};
        struct edge *edge = graph_edge(graph, ROOT, link_for(graph, key), MARKED + i);
        if (edge)
            edge->lanes = ALL_LANES;
    }
    return !graph->walk.failed;
}

void graph_finish(struct graph *graph)
{
    walk_finish(&graph->walk);
    for (uint32_t i = 0; graph->of_types && i < graph->types->count; i++)
        free(graph->of_types[i].links);
    free(graph->of_types);
    free(graph->nodes);
    free(graph->edges);
    free(graph->links);
    free(graph->uses);
    free(graph->edge_slots);
    agent_table_finish(&graph->locals.lasting);
    agent_table_finish(&graph->names);
    agent_table_finish(&graph->links_by_key);
    agent_table_finish(&graph->mixed);
}
