#include <stdlib.h>
#include <string.h>

#include "suspects.h"

#define TRIAL_BIT (UINT64_C(1) << 63)

enum {
    FEW_REFERENCES = 32,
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

static int64_t commonness(const struct name *name)
{
    return name->references > FEW_REFERENCES ? name->references : FEW_REFERENCES;
}

/* Objects pile up under the last field that only a few objects have. In Shop.orders ->
 * Order.lines, every order has lines, and there is one shop. */
static uint32_t pile_of(const struct search *search, uint32_t step, uint32_t pile_before)
{
    const struct name *name = name_at(search, step);
    bool is_better = !pile_before || commonness(name) <= commonness(name_at(search, pile_before));
    return name->can_hold && is_better ? step : pile_before;
}

/* The nearest step on the way to the pile whose field is the program's own, and that only one
 * object has. Failing that, the nearest whose field is the program's own. Beyond the first such
 * field, a step must not lead to much besides the pile. */
static uint32_t own_step_before(const struct search *search, uint32_t pile, int64_t mass)
{
    uint32_t nearest = 0;
    for (uint32_t at = pile; at; at = search->steps[at].from) {
        const struct name *name = name_at(search, at);
        if (nearest && search->steps[at].below > mass + mass / 4)
            break;
        if (name->is_own && name->references == 1)
            return at;
        if (name->is_own && !nearest)
            nearest = at;
    }
    return nearest;
}

/* A pile's field may be the JDK's, or that of a wrapper which the program uses twice. The program's
 * own field says more, unless clearing it would free little: an executor's threads keep its queue
 * alive, whatever becomes of the field that holds the executor. */
static struct name *suspect_for(struct estimator *estimator, const struct search *search,
                                uint32_t pile)
{
    struct name *name = name_at(search, pile);
    int64_t below = search->steps[pile].below;
    uint32_t own = own_step_before(search, pile, name->mass > below ? name->mass : below);
    if (!own || own == pile)
        return name;
    int64_t retained = estimate_for(estimator, name);
    int64_t expected = retained < below ? retained : below;
    return estimate_for(estimator, name_at(search, own)) >= expected / 4 ? name_at(search, own)
                                                                         : name;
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
        int64_t bytes = amount_of(search, step).bytes * lane_count(lanes) / lane_count(step->lanes);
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
