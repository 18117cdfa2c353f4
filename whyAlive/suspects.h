/* Which field should answer for an object? Many fields lie on the object's chain, and clearing any
 * of them may free it. The useful one is the field where the objects pile up. */
#ifndef SUSPECTS_H
#define SUSPECTS_H

#include "search.h"

struct estimator {
    struct graph *graph;
    struct search trial;
    struct agent_amount total; /* of the strong search that leaves out no holder */
    bool failed;
};

/* What would be freed without the holders that have these bits, by the graph. Afterwards `trial` is
 * the search without them. */
struct agent_amount estimate_without(struct estimator *estimator, uint64_t holders);

struct charge {
    struct name *name;
    int64_t bytes;
};

/* Charges the bytes that the search has reached to their suspects, and fills `charges` with the
 * larger sums, the largest first.
 *
 * `only` is NULL, or has the lanes of each node that count. Those lanes are charged to the suspect
 * by which the search first enters them. */
void charge_suspects(struct estimator *estimator, const struct search *search, const uint64_t *only,
                     struct agent_table *charges);

/* For a step whose objects many fields share: a field further on that does retain them, or NULL. */
struct name *suspect_below(struct estimator *estimator, const struct search *search, uint32_t step);
/* The field where the objects of one step pile up, or NULL. */
struct name *suspect_at(const struct search *search, uint32_t step);

#endif
