/* Searches the graph without a holder, and sees who else leads to the holder's objects. */
#include <stdlib.h>

#include "shares.h"

enum {
    MOST_PARTNERS = 3,
    LARGE_PART = 10,    /* of the heap. Only such a holder is worth a guess */
    PART_OF_HOLDER = 20 /* one such part is worth a mention */
};

uint32_t main_step(const struct search *search, const struct holder *holder)
{
    uint32_t found = 0;
    for (uint32_t i = 1; i < search->count; i++) {
        if (search->graph->links[search->steps[i].link].holders & holder->bit &&
            (!found || search->steps[i].below > search->steps[found].below))
            found = i;
    }
    return found;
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

/* Who leads to the lanes `under` if these holders are left out? */
static void charge_others(struct finder *finder, uint64_t without, const uint64_t *under,
                          struct agent_table *charges)
{
    struct search search = {.graph = finder->graph};
    if (search_run(&search, (struct route){IN_PASSING, .without = without}))
        charge_suspects(&finder->estimator, &search, under, charges);
    search_finish(&search);
}

/* A search finds only the nearest other holder of an object. Leaves that one out too, and so on.
 * False if the objects have too many holders to name. */
static bool add_further_partners(struct finder *finder, const struct holder *holder,
                                 const uint64_t *under, uint64_t known, int64_t bytes)
{
    for (int i = 0; i < MOST_PARTNERS; i++) {
        struct agent_table charges = {0};
        charge_others(finder, known, under, &charges);
        struct charge *first = agent_table_first(&charges),
                      next = first ? *first : (struct charge){0};
        agent_table_finish(&charges);
        if (!next.name || next.bytes < bytes / 2)
            return true;
        struct holder *partner = holder_for(finder->answer, finder->graph, next.name);
        if (!partner || partner->bit & known)
            return false;
        add_share(finder, holder, partner, next.bytes);
        known |= partner->bit;
    }
    return false;
}

/* False if most of the holder's objects have too many other holders to name. */
static bool add_partners(struct finder *finder, const struct holder *holder, const uint64_t *under)
{
    struct agent_table charges = {0};
    charge_others(finder, holder->bit, under, &charges);
    int64_t of_heap = finder->search.total.bytes / PART_OF_HEAP;
    int64_t of_holder = holder->reach / PART_OF_HOLDER;
    int64_t least = of_holder < of_heap ? of_holder : of_heap, shared = 0;
    uint64_t known = holder->bit;
    struct charge *charge = agent_table_first(&charges);
    for (int i = 0; i < MOST_PARTNERS && charge && charge->bytes >= least; i++) {
        struct holder *partner = holder_for(finder->answer, finder->graph, charge->name);
        if (partner && partner != holder) {
            add_share(finder, holder, partner, charge->bytes);
            known |= partner->bit;
            shared += charge->bytes;
        }
        charge = agent_table_next(charge);
    }
    agent_table_finish(&charges);
    return shared <= holder->reach / 2 ||
           add_further_partners(finder, holder, under, known, shared);
}

/* The sample may have missed another way in, such as the tail of a list whose head is the holder.
 * That way has references which the survey found to be stale: their objects had been visited. So
 * guess at the stale references to the class that leads to most of the holder's bytes. */
static struct name *guess_partner(struct finder *finder, const uint64_t *under)
{
    const struct graph *graph = finder->graph;
    const struct search *search = &finder->search;
    int64_t *leads_to = agent_calloc(graph->types->count, sizeof *leads_to), most = 0;
    uint32_t best = 0;
    for (const struct step *step = search->steps; leads_to && step < search->steps + search->count;
         step++) {
        const struct node *node = &graph->nodes[step->node];
        if (step->lanes & under[step->node] &&
            graph->walk.groups[step->node].visited.objects > FEW &&
            step->below > leads_to[node->type])
            leads_to[node->type] = step->below;
    }
    for (uint32_t i = 1; leads_to && i < search->count; i++) {
        uint32_t node = search->steps[i].node;
        bool is_stale = graph->nodes[node].references > graph->walk.groups[node].visited.objects;
        if (is_stale && !under[node] && leads_to[graph->nodes[node].type] > most) {
            most = leads_to[graph->nodes[node].type];
            best = i;
        }
    }
    free(leads_to);
    return best ? suspect_at(search, best) : NULL;
}

void find_shares(struct finder *finder, struct holder *holder)
{
    const struct search *search = &finder->search;
    uint64_t *under = lanes_under(search, holder);
    if (!under)
        return;
    for (const struct step *step = search->steps + 1; step < search->steps + search->count; step++)
        holder->reach += step->lanes & under[step->node] ? amount_of(search, step).bytes : 0;

    /* A holder that shares its objects with many others is no culprit. A field further on may be.
     */
    if (!add_partners(finder, holder, under)) {
        const struct name *name =
            suspect_below(&finder->estimator, search, main_step(search, holder));
        if (name)
            holder_for(finder->answer, finder->graph, name);
    }
    bool is_large = holder->retained.bytes > search->total.bytes / LARGE_PART;
    const struct name *guess = is_large ? guess_partner(finder, under) : NULL;
    const struct holder *partner = guess ? holder_for(finder->answer, finder->graph, guess) : NULL;
    holder->guess = partner && partner != holder ? partner->bit : 0;
    free(under);
}
