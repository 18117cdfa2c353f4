/* After the survey: divides each crowd's lanes among its sample, and turns the edges to tagged
 * objects into edges between nodes. */
#include <stdlib.h>

#include "graph.h"

/* The weights of a crowd's sample. */
struct tally {
    int64_t total, given;
    int64_t by_own_links; /* the part that the walk reached from the crowd's other objects */
};

/* A sample that was not counted had been visited before it was tagged, in an unknown crowd. */
static bool is_sample(const struct graph *graph, const struct mark *mark)
{
    return mark->weight && (mark->is_counted || graph->nodes[mark->group].is_individual);
}

static void weigh_samples(struct graph *graph, struct tally *tallies)
{
    const struct walk *walk = &graph->walk;
    for (const struct mark *mark = walk->marks; mark < walk->marks + walk->mark_count; mark++) {
        struct node *node = &graph->nodes[mark->group];
        struct tally *tally = &tallies[mark->group];
        if (!is_sample(graph, mark) || node->is_individual)
            continue;
        tally->total += mark->weight;
        if (mark->from == mark->group) {
            tally->by_own_links += mark->weight;
            node->own_link = mark->link;
        } else if (mark->from != node->parent && !node->is_mixed) {
            graph->nodes[mark->from].is_repeated = true;
        }
    }
    /* A hash table's nodes lead to one another too, but most are reached from the table. */
    for (size_t i = 0; i < walk->group_count; i++) {
        struct node *node = &graph->nodes[i];
        bool is_list = 4 * tallies[i].by_own_links > 3 * tallies[i].total;
        node->own_link = is_list ? node->own_link : 0;
        int64_t objects = walk->groups[i].visited.objects;
        node->is_whole = node->is_individual || (is_list && !node->is_mixed) || objects == 1;
    }
}

/* Fills in the lanes of each mark. In a large sample most marks get none. */
static void share_lanes(const struct graph *graph, struct tally *tallies, uint64_t *lanes)
{
    for (size_t i = 0; i < graph->walk.mark_count; i++) {
        const struct mark *mark = &graph->walk.marks[i];
        struct tally *tally = &tallies[mark->group];
        if (!is_sample(graph, mark) || !tally->total)
            continue;
        uint64_t before = first_lanes(tally->given * LANE_COUNT / tally->total);
        tally->given += mark->weight;
        lanes[i] = first_lanes(tally->given * LANE_COUNT / tally->total) & ~before;
    }
}

/* The edges to a class have the sources. Those to a tagged object of the class take them over. */
static void give_sources(struct graph *graph, const uint64_t *lanes)
{
    struct edge *end = graph->edges + graph->edge_count;
    for (struct edge *edge = graph->edges + 1; edge < end; edge++)
        edge->sources = 0;
    for (const struct use *use = graph->uses; use < graph->uses + graph->use_count; use++)
        graph->edges[use->edge].sources |= lanes[use->mark];
    for (struct edge *edge = graph->edges + 1; edge < end; edge++) {
        if (edge->target < MARKED)
            continue;
        uint32_t type = graph->nodes[graph->walk.marks[edge->target - MARKED].group].type;
        const struct edge *to_class = graph_find_edge(graph, edge->from, edge->link, type);
        edge->sources = to_class ? to_class->sources : 0;
    }
}

/* The survey has given an edge to a whole node a lane by chance, for each reference. That is a fair
 * guess if there are many references, or many such nodes. */
static uint64_t lanes_to_whole(const struct graph *graph, const struct edge *edge)
{
    const struct node *to = &graph->nodes[edge->to];
    if (to->is_individual && graph->of_types[to->type].individuals > FEW &&
        graph->types->all[to->type].is_target)
        return edge->lanes;
    return __builtin_popcountll(edge->lanes) < FEW ? FIRST_WAY : ALL_LANES;
}

static void give_lanes(const struct graph *graph, struct edge *edge, const struct tally *tallies,
                       const uint64_t *lanes)
{
    if (edge->target >= MARKED) {
        const struct mark *mark = &graph->walk.marks[edge->target - MARKED];
        edge->to = mark->group;
        if (!is_sample(graph, mark) || edge->to == edge->from)
            edge->lanes = 0;
        else if (graph->nodes[edge->to].is_whole)
            edge->lanes = lanes_to_whole(graph, edge);
        else
            edge->lanes = lanes[edge->target - MARKED];
        return;
    }
    /* The edge that made a crowd leads to all of the crowd, unless the crowd is mixed. */
    const struct node *node = &graph->nodes[edge->to];
    bool is_partial = node->is_whole || (node->is_mixed && tallies[edge->to].total);
    if (node->parent == edge->from && node->link == edge->link)
        edge->lanes = is_partial ? FIRST_WAY : ALL_LANES;
}

static int by_ends(const void *left, const void *right)
{
    const struct edge *a = left, *b = right;
    return a->from != b->from   ? AGENT_DESCENDING(b->from, a->from)
           : a->link != b->link ? AGENT_DESCENDING(b->link, a->link)
                                : AGENT_DESCENDING(b->to, a->to);
}

/* Drops the edges that have no lane, and merges those that differ only in their lanes. */
static void list_edges(struct graph *graph)
{
    size_t count = 0, kept = 0;
    for (size_t i = 1; i < graph->edge_count; i++) {
        if (graph->edges[i].lanes)
            graph->edges[count++] = graph->edges[i];
    }
    qsort(graph->edges, count, sizeof *graph->edges, by_ends);
    for (const struct edge *edge = graph->edges; edge < graph->edges + count; edge++) {
        struct node *from = &graph->nodes[edge->from];
        if (kept > 0 && by_ends(edge, &graph->edges[kept - 1]) == 0) {
            uint64_t *lanes = &graph->edges[kept - 1].lanes;
            *lanes |= edge->lanes;
            *lanes |= (*lanes | FIRST_WAY) == ALL_LANES ? FIRST_WAY : 0; /* as sure a way */
            continue;
        }
        if (from->edge_count++ == 0)
            from->first_edge = (uint32_t)kept;
        graph->edges[kept++] = *edge;
    }
    graph->edge_count = kept;
}

bool graph_settle(struct graph *graph)
{
    agent_table_finish(&graph->mixed);
    struct tally *tallies = agent_calloc(graph->walk.group_count, sizeof *tallies);
    uint64_t *lanes = tallies ? agent_calloc(graph->walk.mark_count, sizeof *lanes) : NULL;
    if (lanes) {
        weigh_samples(graph, tallies);
        share_lanes(graph, tallies, lanes);
        give_sources(graph, lanes);
        for (size_t i = 1; i < graph->edge_count; i++)
            give_lanes(graph, &graph->edges[i], tallies, lanes);
    }
    bool ok = lanes != NULL;
    free(graph->edge_slots);
    graph->edge_slots = NULL;
    free(tallies);
    free(lanes);
    if (ok)
        list_edges(graph);
    return ok;
}
