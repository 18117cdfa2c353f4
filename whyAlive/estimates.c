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

/* The chain that leads to most of the holder's bytes. The search may have reached all of those in
 * other ways, and then any chain to an object that has the field will do. */
static const struct chain *chain_for(struct finder *finder, const struct holder *holder)
{
    struct search *search = &finder->search;
    const struct graph *graph = finder->graph;
    uint32_t owner = 0;
    int64_t most = -1;
    const struct link *link = NULL;
    for (uint32_t i = 0; i < search->count; i++) {
        const struct step *step = &search->steps[i];
        const struct node *node = &graph->nodes[step->node];
        if (i > 0 && graph->links[step->link].holders & holder->bit && step->below > most) {
            owner = step->from;
            most = step->below;
            link = &graph->links[step->link];
        }
        for (uint32_t e = node->first_edge; !link && e < node->first_edge + node->edge_count; e++) {
            if (graph->links[graph->edges[e].link].holders & holder->bit) {
                owner = i;
                link = &graph->links[graph->edges[e].link];
            }
        }
    }
    struct agent_table *chains = &finder->answer->chains;
    bool is_first = search->steps[owner].node < graph->types->count;
    return link
               ? chain_extend(chains, is_first ? NULL : chain_to(chains, search, owner), link->name)
               : NULL;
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
    for (size_t i = 0; ok && i < answer->holder_count; i++) { /* which grows by the partners */
        struct holder *holder = &answer->holders[i];
        holder->retained = estimate_without(&finder.estimator, holder->bit);
        holder->chain = chain_for(&finder, holder);
        if (i < suspects)
            find_partners(&finder, holder);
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
