/* The survey goes depth first, so the way by which it first meets an object may be weak, or
 * thousands of links long. This search finds the shortest of the firmest chains instead. */
#include <stdlib.h>

#include "search.h"

int lane_count(uint64_t lanes)
{
    return __builtin_popcountll(lanes & ~(uint64_t)FIRST_WAY);
}

/* The first `lanes` of the `all` lanes that the objects are spread over. */
static struct agent_amount part_of(struct agent_amount whole, int lanes, int all)
{
    if (lanes == 0 || lanes == all || whole.objects == 0)
        return lanes ? whole : (struct agent_amount){0};
    int64_t objects = whole.objects * lanes / all;
    int64_t each = whole.bytes / whole.objects, rest = whole.bytes % whole.objects;
    return (struct agent_amount){objects, each * objects + rest * objects / whole.objects};
}

struct agent_amount amount_of(const struct search *search, const struct step *step)
{
    struct agent_amount whole = search->graph->walk.groups[step->node].visited;
    int all = search->reaches_all ? lane_count(search->reached[step->node]) : LANE_COUNT;
    struct agent_amount before = part_of(whole, step->earlier_lanes, all);
    struct agent_amount after = part_of(whole, step->earlier_lanes + lane_count(step->lanes), all);
    return (struct agent_amount){after.objects - before.objects, after.bytes - before.bytes};
}

/* Which part of an edge's references comes from these lanes? The result has the edge's sources
 * stretched over all 63 lanes. If no sample is a source, only the first way is sure to lead on. */
static uint64_t stretch(uint64_t lanes, uint64_t sources)
{
    int count = lane_count(sources);
    if (lanes == ALL_LANES || count == LANE_COUNT)
        return lanes;
    if (count == 0)
        return lanes & FIRST_WAY ? ALL_LANES : 0;
    uint64_t stretched = lanes & FIRST_WAY;
    for (int bit = 1, seen = 0; bit <= LANE_COUNT; bit++) {
        if (!(sources >> bit & 1))
            continue;
        uint64_t before = first_lanes(seen * LANE_COUNT / count);
        seen++;
        if (lanes >> bit & 1)
            stretched |= first_lanes(seen * LANE_COUNT / count) & ~before;
    }
    return stretched;
}

/* A mixed crowd's lanes are divided among its parents, whatever their own lanes are. */
static uint64_t lanes_through(const struct graph *graph, const struct edge *edge, uint64_t lanes)
{
    const struct node *to = &graph->nodes[edge->to];
    lanes = stretch(lanes, edge->sources);
    if (to->is_whole)
        return edge->lanes & lanes ? ALL_LANES : 0;
    return to->is_mixed && lanes ? edge->lanes : edge->lanes & lanes;
}

static bool follows(const struct link *link, struct route route)
{
    if (link->key.kind == OTHER_CLASS)
        return route.from_all_classes;
    return !link->is_ignored && !(link->holders & route.without);
}

static bool add_step(struct search *search, struct step step)
{
    if (!agent_grow(&search->steps, &search->room, search->count + 1, sizeof step))
        return false;
    step.earlier_lanes = (uint8_t)lane_count(search->reached[step.node]);
    search->reached[step.node] |= step.lanes;
    search->steps[search->count++] = step;
    return true;
}

static bool go_on_from(struct search *search, uint32_t from, enum rank rank, struct route route)
{
    const struct graph *graph = search->graph;
    const struct node *node = &graph->nodes[search->steps[from].node];
    const struct edge *first = &graph->edges[node->first_edge];
    for (const struct edge *edge = first; edge < first + node->edge_count; edge++) {
        const struct link *link = &graph->links[edge->link];
        if (search->reached[edge->to] == ALL_LANES || link->rank > rank || !follows(link, route))
            continue;
        struct step step = {from, edge->to, edge->link, .rank = (uint8_t)rank};
        step.lanes =
            lanes_through(graph, edge, search->steps[from].lanes) & ~search->reached[edge->to];
        if (step.lanes && !add_step(search, step))
            return false;
    }
    return true;
}

bool search_run(struct search *search, struct route route)
{
    free(search->reached);
    search->reached = agent_calloc(search->graph->walk.group_count, sizeof *search->reached);
    search->count = 0;
    search->total = (struct agent_amount){0};
    search->reaches_all = route.last_rank == WEAKLY;
    bool ok = search->reached && add_step(search, (struct step){.lanes = ALL_LANES});
    for (enum rank rank = BY_STATIC; rank <= route.last_rank; rank++) {
        for (uint32_t i = 0; ok && i < search->count; i++)
            ok = go_on_from(search, i, rank, route);
    }
    for (size_t i = search->count; ok && i-- > 1;) {
        struct step *step = &search->steps[i];
        struct agent_amount amount = amount_of(search, step);
        agent_amount_add(&search->total, amount);
        step->below += amount.bytes;
        search->steps[step->from].below += step->below;
    }
    return ok;
}

void search_finish(struct search *search)
{
    free(search->steps);
    free(search->reached);
    *search = (struct search){.graph = search->graph};
}
