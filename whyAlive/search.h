/* A breadth-first search of the graph, and the chains that it finds. */
#ifndef SEARCH_H
#define SEARCH_H

#include "graph.h"

enum {
    LONGEST_CHAIN = 100
};

/* A chain's last link, and the chain before that. Equal chains are one object. */
struct chain {
    struct chain *before;
    const struct name *link;
    const struct name *repeated; /* a link that follows any number of times, or NULL */
    bool repeats;                /* that link, or else the last few, come again */
    int length;
};

/* How the search came to some lanes of a node. Step 0 is the root. */
struct step {
    uint32_t from; /* a step */
    uint32_t node, link;
    uint8_t rank;
    uint8_t earlier_lanes; /* how many of the node's lanes other steps had reached */
    uint8_t run;           /* for chains.c, as the next two are */
    bool has_chain;
    struct chain *chain;
    uint64_t lanes;
    int64_t below; /* the bytes of this step and of all that follow from it */
};

/* Which links a search follows. */
struct route {
    enum rank last_rank;
    bool from_all_classes; /* and not only from the permanent ones */
    uint64_t without;      /* the bits of holders whose links are left out */
};

struct search {
    const struct graph *graph;
    struct step *steps;
    size_t count, room;
    uint64_t *reached; /* the lanes of each node */
    bool reaches_all; /* the route has every rank, so a lane that it misses is the sample's fault */
    struct agent_amount total;
};

/* search.c. A search starts as {graph}, and may be run again. False if memory ran out. */
bool search_run(struct search *search, struct route route);
void search_finish(struct search *search);
/* The objects in the step's lanes. The steps to one node add up to all of the node's objects. */
struct agent_amount amount_of(const struct search *search, const struct step *step);
int lane_count(uint64_t lanes);

/* chains.c. `chains` owns the results. NULL is the chain to a class, or means a lack of memory. */
struct chain *chain_to(struct agent_table *chains, struct search *search, uint32_t step);
struct chain *chain_extend(struct agent_table *chains, struct chain *chain,
                           const struct name *link);

#endif
