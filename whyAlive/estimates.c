/* Finds the largest holders in the graph, and with whom each shares. To learn that, it searches the
 * graph without the holder, and sees who else leads to the holder's objects. */
#include <stdlib.h>

#include "answer.h"
#include "suspects.h"

enum {
    MOST_SUSPECTS = 12,
    MOST_PARTNERS = 3,

    /* What is worth a mention, as one part in so many. */
    PART_OF_HEAP = 100,
    PART_TO_SHOW = 50, /* of the heap, for a holder with its shares */
    PART_OF_HOLDER = 20
};

struct finder {
    struct answer *answer;
    struct graph *graph;
    struct search search; /* of all that is strongly reachable */
    struct estimator estimator;
};

/* A local variable that holds an object only in passing is no holder, unless the variable alone
 * holds much of the heap. */
static bool search_strongly(struct finder *finder)
{
    struct graph *graph = finder->graph;
    struct search *search = &finder->search;
    if (!search_run(search, (struct route){.last_rank = IN_PASSING}))
        return false;
    for (size_t i = 1; i < graph->link_count; i++)
        graph->links[i].is_ignored = graph->links[i].rank == IN_PASSING;
    for (const struct step *step = search->steps + 1; step < search->steps + search->count; step++)
        graph->links[step->link].is_ignored &= step->below < search->total.bytes / PART_OF_HEAP;
    return search_run(search, (struct route){.last_rank = IN_PASSING});
}

/* The lanes of each node that the search reached by way of the holder. The caller frees them. */
static uint64_t *lanes_under(const struct search *search, const struct holder *holder)
{
    const struct graph *graph = search->graph;
    uint64_t *lanes = agent_calloc(graph->walk.group_count, sizeof *lanes);
    bool *is_under = lanes ? agent_calloc(search->count, sizeof *is_under) : NULL;
    for (size_t i = 1; is_under && i < search->count; i++) {
        const struct step *step = &search->steps[i];
        is_under[i] = is_under[step->from] || graph->links[step->link].holders & holder->bit;
        lanes[step->node] |= is_under[i] ? step->lanes : 0;
    }
    free(is_under);
    return lanes;
}

/* The search has given each shared object to one of its holders, so both sides may add to a share.
 * If the two holders are the only ones, clearing both frees the share on top of their own parts. */
static void add_share(struct finder *finder, const struct holder *holder,
                      const struct holder *partner, int64_t bytes)
{
    uint64_t both = holder->bit | partner->bit;
    struct share *share =
        agent_table_put(&finder->answer->shares, &both, sizeof both, sizeof *share);
    if (!share)
        return;
    struct estimator *estimator = &finder->estimator;
    int64_t of_pair = estimate_without(estimator, both).bytes - holder->retained.bytes -
                      estimate_without(estimator, partner->bit).bytes;
    bool has_others = of_pair < bytes / 2;
    *share =
        (struct share){both, has_others ? share->bytes + bytes : of_pair, .has_others = has_others};
}

static void find_partners(struct finder *finder, const struct holder *holder)
{
    struct search without = {.graph = finder->graph};
    struct agent_table charges = {0};
    uint64_t *under = lanes_under(&finder->search, holder);
    if (under && search_run(&without, (struct route){IN_PASSING, .without = holder->bit}))
        charge_suspects(&finder->estimator, &without, under, &charges);

    int64_t all = holder->retained.bytes;
    for (struct charge *at = agent_table_first(&charges); at; at = agent_table_next(at))
        all += at->bytes;
    int64_t of_heap = finder->search.total.bytes / PART_OF_HEAP;
    int64_t least = all / PART_OF_HOLDER < of_heap ? all / PART_OF_HOLDER : of_heap;
    struct charge *charge = agent_table_first(&charges);
    for (int i = 0; i < MOST_PARTNERS && charge && charge->bytes >= least; i++) {
        struct holder *partner = holder_for(finder->answer, finder->graph, charge->name);
        if (partner && partner != holder)
            add_share(finder, holder, partner, charge->bytes);
        charge = agent_table_next(charge);
    }
    agent_table_finish(&charges);
    search_finish(&without);
    free(under);
}

/* The step by a link of the holder's that leads to most bytes, or 0. */
static uint32_t main_step(const struct search *search, const struct holder *holder)
{
    uint32_t found = 0;
    for (uint32_t i = 1; i < search->count; i++) {
        if (search->graph->links[search->steps[i].link].holders & holder->bit &&
            (!found || search->steps[i].below > search->steps[found].below))
            found = i;
    }
    return found;
}

static const struct chain *chain_through(struct finder *finder, uint32_t owner, uint32_t link)
{
    struct agent_table *chains = &finder->answer->chains;
    bool is_first = finder->search.steps[owner].node < finder->graph->types->count;
    struct chain *before = is_first ? NULL : chain_to(chains, &finder->search, owner);
    return chain_extend(chains, before, finder->graph->links[link].name);
}

/* If the search has reached all of the holder's objects in other ways, then the chain to any object
 * that has the field will do. */
static const struct chain *chain_for(struct finder *finder, const struct holder *holder)
{
    const struct search *search = &finder->search;
    const struct graph *graph = finder->graph;
    uint32_t step = main_step(search, holder);
    if (step)
        return chain_through(finder, search->steps[step].from, search->steps[step].link);
    for (uint32_t i = 0; i < search->count; i++) {
        const struct node *node = &graph->nodes[search->steps[i].node];
        for (uint32_t e = node->first_edge; e < node->first_edge + node->edge_count; e++) {
            if (graph->links[graph->edges[e].link].holders & holder->bit)
                return chain_through(finder, i, graph->edges[e].link);
        }
    }
    return NULL;
}

/* A holder that shares most of its objects with many others is no culprit. A field further on may
 * be one. */
static void look_further(struct finder *finder, const struct holder *holder)
{
    int64_t widely_shared = 0;
    struct agent_table *shares = &finder->answer->shares;
    for (struct share *at = agent_table_first(shares); at; at = agent_table_next(at))
        widely_shared += at->holders & holder->bit && at->has_others ? at->bytes : 0;
    uint32_t step = main_step(&finder->search, holder);
    if (!step || widely_shared < finder->search.steps[step].below / 2)
        return;
    const struct name *name = suspect_below(&finder->estimator, &finder->search, step);
    if (name)
        holder_for(finder->answer, finder->graph, name);
}

static void add_suspects(struct finder *finder)
{
    struct agent_table charges = {0};
    int64_t least = finder->search.total.bytes / PART_OF_HEAP;
    charge_suspects(&finder->estimator, &finder->search, NULL, &charges);
    struct charge *charge = agent_table_first(&charges);
    for (int i = 0; i < MOST_SUSPECTS && charge && charge->bytes >= least; i++) {
        holder_for(finder->answer, finder->graph, charge->name);
        charge = agent_table_next(charge);
    }
    agent_table_finish(&charges);
}

bool estimate_holders(struct answer *answer, struct graph *graph, int64_t most)
{
    struct finder finder = {answer, graph, .search = {.graph = graph}};
    bool has_named = answer->holder_count > 0, ok = search_strongly(&finder);
    finder.estimator = (struct estimator){graph, {.graph = graph}, .total = finder.search.total};
    answer->strong = finder.search.total;
    if (ok)
        add_suspects(&finder);

    size_t suspects = answer->holder_count;
    for (size_t i = 0; ok && i < answer->holder_count; i++) { /* which grows meanwhile */
        struct holder *holder = &answer->holders[i];
        holder->retained = estimate_without(&finder.estimator, holder->bit);
        holder->chain = chain_for(&finder, holder);
        if (i < suspects) {
            find_partners(&finder, holder);
            look_further(&finder, holder);
        }
    }
    rank_holders(answer);
    for (size_t i = 0; !has_named && i < answer->holder_count && (int64_t)i < most; i++) {
        struct holder *holder = &answer->holders[i];
        holder->is_shown =
            holder->retained.bytes + holder->shared >= answer->strong.bytes / PART_TO_SHOW;
    }
    search_finish(&finder.search);
    search_finish(&finder.estimator.trial);
    return ok && !finder.estimator.failed;
}
