#include <stdlib.h>
#include <string.h>

#include "suspects.h"

#define TRIAL_BIT (UINT64_C(1) << 63)

enum {
    LARGE_PILE = 100,    /* one such part of the heap */
    WORTH_A_TRIAL = 200, /* a field with one such part of the heap. Each trial is a whole search */
    FINEST_PART = 2000   /* of all that is charged. A smaller pile is passed over */
};

struct agent_amount estimate_without(struct estimator *estimator, uint64_t holders)
{
    struct route route = {IN_PASSING, .without = holders};
    estimator->failed |= !search_run(&estimator->trial, route);
    struct agent_amount all = estimator->total, left = estimator->trial.total;
    return (struct agent_amount){all.objects - left.objects, all.bytes - left.bytes};
}

static int64_t estimate_for(struct estimator *estimator, struct name *name)
{
    struct graph *graph = estimator->graph;
    if (!name->has_retained) {
        for (struct link *link = graph->links + 1; link < graph->links + graph->link_count; link++)
            link->holders = (link->holders & ~TRIAL_BIT) | (link->name == name ? TRIAL_BIT : 0);
        name->retained = estimate_without(estimator, TRIAL_BIT).bytes;
        name->has_retained = true;
    }
    return name->retained;
}

static struct name *name_at(const struct search *search, uint32_t step)
{
    return search->graph->links[search->steps[step].link].name;
}

/* How many objects have the step's field. A few of them may hold far more than the others, and
 * then only those few count. */
static int64_t commonness(const struct search *search, uint32_t at)
{
    const struct step *step = &search->steps[at];
    int64_t references = name_at(search, at)->references;
    bool stands_out = step->below > search->total.bytes / LARGE_PILE &&
                      search->graph->walk.groups[step->node].visited.objects <= FEW;
    return references < FEW || stands_out ? FEW : references;
}

/* Objects pile up under the last field that only a few objects have. In Shop.orders ->
 * Order.lines, every order has lines, and there is one shop. */
static uint32_t pile_of(const struct search *search, uint32_t step, uint32_t pile_before)
{
    bool is_better = !pile_before || commonness(search, step) <= commonness(search, pile_before);
    return name_at(search, step)->can_hold && is_better ? step : pile_before;
}

/* Would clearing this field free a good part of what clearing the pile's own field would? */
static bool can_stand_for(struct estimator *estimator, const struct search *search, uint32_t step,
                          uint32_t pile)
{
    if (step == pile)
        return true;
    int64_t retained = estimate_for(estimator, name_at(search, pile));
    int64_t below = search->steps[pile].below;
    return estimate_for(estimator, name_at(search, step)) >=
           (retained < below ? retained : below) / 4;
}

/* A pile's field may be the JDK's, or that of a wrapper which the program uses twice. So prefer the
 * nearest field of the program's own that only one object has, if that field leads to little
 * besides the pile. Next prefer the nearest field of the program's own. Either must free the pile,
 * though: an executor's threads keep its queue alive, whatever becomes of the field that has the
 * executor. */
static struct name *suspect_for(struct estimator *estimator, const struct search *search,
                                uint32_t pile)
{
    int64_t below = search->steps[pile].below, mass = name_at(search, pile)->mass;
    int64_t most = (mass > below ? mass : below) * 5 / 4;
    uint32_t nearest = pile;
    while (nearest && !name_at(search, nearest)->is_own)
        nearest = search->steps[nearest].from;
    uint32_t single = nearest;
    while (single && !(name_at(search, single)->is_own && name_at(search, single)->references == 1))
        single = search->steps[single].from;

    if (single && search->steps[single].below <= most &&
        can_stand_for(estimator, search, single, pile))
        return name_at(search, single);
    return name_at(search,
                   nearest && can_stand_for(estimator, search, nearest, pile) ? nearest : pile);
}

struct pile {
    uint32_t step; /* where this step's objects pile up, or 0 */
    int64_t bytes; /* that pile up at this step */
};

static int64_t fill_piles(const struct search *search, const uint64_t *only, struct pile *piles)
{
    int64_t total = 0;
    for (uint32_t i = 1; i < search->count; i++) {
        const struct step *step = &search->steps[i], *before = &search->steps[step->from];
        bool has_entered = only && before->lanes & only[before->node];
        uint32_t pile = piles[step->from].step;
        piles[i].step = pile = has_entered ? pile : pile_of(search, i, pile);
        uint64_t lanes = only ? step->lanes & only[step->node] : step->lanes;
        int64_t bytes = amount_of(search, step).bytes;
        bytes = bytes ? bytes * lane_count(lanes) / lane_count(step->lanes) : 0;
        piles[pile].bytes += bytes;
        total += bytes;
    }
    return total;
}

static int by_bytes(const void *left, const void *right)
{
    const struct charge *a = left, *b = right;
    return AGENT_DESCENDING(a->bytes, b->bytes);
}

void charge_suspects(struct estimator *estimator, const struct search *search, const uint64_t *only,
                     struct agent_table *charges)
{
    struct pile *piles = agent_calloc(search->count, sizeof *piles);
    estimator->failed |= !piles;
    if (estimator->failed) {
        free(piles);
        return;
    }
    int64_t least = fill_piles(search, only, piles) / FINEST_PART;
    for (uint32_t i = 1; i < search->count; i++)
        name_at(search, i)->mass = 0;
    for (uint32_t i = 1; i < search->count; i++)
        name_at(search, i)->mass += piles[i].bytes;
    for (uint32_t i = 1; i < search->count; i++) {
        if (piles[i].bytes <= least)
            continue;
        struct name *name = name_at(search, i);
        if (name->mass > search->total.bytes / WORTH_A_TRIAL)
            name = suspect_for(estimator, search, i);
        struct charge *charge =
            agent_table_put(charges, name->text, strlen(name->text), sizeof *charge);
        if (charge)
            *charge = (struct charge){name, charge->bytes + piles[i].bytes};
    }
    agent_table_sort(charges, by_bytes);
    free(piles);
}

static uint32_t heaviest_after(const struct search *search, uint32_t from)
{
    uint32_t heaviest = 0;
    for (uint32_t i = from + 1; i < search->count; i++) {
        const struct step *step = &search->steps[i];
        if (step->from == from && (!heaviest || step->below > search->steps[heaviest].below))
            heaviest = i;
    }
    return heaviest;
}

struct name *suspect_below(struct estimator *estimator, const struct search *search, uint32_t step)
{
    int64_t least = search->steps[step].below / 3;
    for (int i = 0; i < LONGEST_CHAIN; i++) {
        step = heaviest_after(search, step);
        if (!step || search->steps[step].below < least)
            break;
        struct name *name = name_at(search, step);
        if (name->can_hold && estimate_for(estimator, name) >= least)
            return name;
    }
    return NULL;
}

struct name *suspect_at(const struct search *search, uint32_t step)
{
    uint32_t pile = 0;
    for (; step; step = search->steps[step].from) {
        if (name_at(search, step)->can_hold &&
            (!pile || commonness(search, step) < commonness(search, pile)))
            pile = step;
    }
    return pile ? name_at(search, pile) : NULL;
}
