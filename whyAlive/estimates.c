/* Finds the largest holders in the graph, and estimates what each retains. */
#include "shares.h"

enum {
    MOST_SUSPECTS = 40,
    PART_TO_SHOW = 50 /* of the heap, for a holder with its shares */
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

/* The bit of the nearest holder that is shown and lies on the way to this one, or 0. */
static uint64_t enclosing_holder(const struct finder *finder, const struct holder *holder,
                                 uint64_t shown)
{
    const struct search *search = &finder->search;
    for (uint32_t at = main_step(search, holder); at; at = search->steps[at].from) {
        uint64_t bits = finder->graph->links[search->steps[at].link].holders & shown;
        if (bits && !(bits & holder->bit))
            return bits & (~bits + 1); /* the lowest */
    }
    return 0;
}

static int count_class_copies(const struct graph *graph, const struct holder *holder)
{
    int count = 0;
    for (const struct link *link = graph->links + 1; link < graph->links + graph->link_count;
         link++)
        count += link->holders & holder->bit && link->key.kind == JVMTI_HEAP_REFERENCE_STATIC_FIELD;
    return count;
}

static void choose_shown(struct finder *finder, bool has_named, int64_t most)
{
    struct answer *answer = finder->answer;
    struct holder *end = answer->holders + answer->holder_count;
    uint64_t shown = 0;
    rank_holders(answer);
    for (struct holder *holder = answer->holders; holder < end; holder++) {
        if (!has_named &&
            holder->retained.bytes + holder->shared >= answer->strong.bytes / PART_TO_SHOW) {
            holder->is_shown = most-- > 0;
            answer->holders_left_out += !holder->is_shown;
        }
        shown |= holder->is_shown ? holder->bit : 0;
    }
    for (struct holder *holder = answer->holders; holder < end; holder++) {
        if (holder->is_shown) {
            holder->chain = chain_for(finder, holder);
            holder->inside = enclosing_holder(finder, holder, shown);
            holder->class_copies = count_class_copies(finder->graph, holder);
        }
    }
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
        if (i < suspects)
            find_shares(&finder, holder);
        else
            holder->reach = holder->retained.bytes;
    }
    if (ok)
        choose_shown(&finder, has_named, most);
    search_finish(&finder.search);
    search_finish(&finder.estimator.trial);
    return ok && !finder.estimator.failed;
}
