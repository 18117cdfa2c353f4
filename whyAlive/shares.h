/* With whom a holder shares its objects. */
#ifndef SHARES_H
#define SHARES_H

#include "answer.h"
#include "suspects.h"

enum {
    PART_OF_HEAP = 100 /* one such part is worth a mention */
};

struct finder {
    struct answer *answer;
    struct graph *graph;
    struct search search; /* of all that is strongly reachable */
    struct estimator estimator;
};

/* The step by a link of the holder's that leads to most bytes, or 0. */
uint32_t main_step(const struct search *search, const struct holder *holder);
/* Adds the holder's shares, and their other holders. Sets the holder's `reach` and `guess`. */
void find_shares(struct finder *finder, struct holder *holder);

#endif
