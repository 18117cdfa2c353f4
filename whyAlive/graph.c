#include "graph.h"

bool graph_init(struct graph *graph)
{
    graph->nodes = agent_calloc(graph->type_count, sizeof *graph->nodes);
    if (!graph->nodes)
        return false;
    graph->node_count = graph->node_room = graph->type_count;
    graph->edge_count = 1;
    graph->types[0].name = "(new class)";
    for (uint32_t i = 1; i < graph->type_count; i++) {
        if (graph->types[i].is_root)
            graph_add_edge(graph, 0, (struct edge){.to = i, .kind = ROOT_CLASS});
    }
    return !graph->failed;
}

jlong graph_add_node(struct graph *graph)
{
    graph->failed |=
        !agent_grow(&graph->nodes, &graph->node_room, graph->node_count + 1, sizeof *graph->nodes);
    if (graph->failed)
        return 0;
    graph->nodes[graph->node_count] = (struct node){0};
    return (jlong)graph->node_count++;
}

void graph_add_edge(struct graph *graph, jlong from, struct edge edge)
{
    graph->failed |=
        graph->edge_count == UINT32_MAX ||
        !agent_grow(&graph->edges, &graph->edge_room, graph->edge_count + 1, sizeof edge);
    if (graph->failed)
        return;
    edge.next = graph->nodes[from].first_edge;
    graph->nodes[from].first_edge = graph->edge_count;
    graph->edges[graph->edge_count++] = edge;
}
