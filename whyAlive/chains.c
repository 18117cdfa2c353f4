/* From a search's steps to chains, which are folded so that the objects of one structure share a
 * chain. */
#include <stdlib.h>

#include "search.h"

enum {
    /* This many links between objects of one class are a list or a tree, and not a hash
     * collision. */
    LONG_RUN = 8,
    LONGEST_PERIOD = 8 /* of a repeated group of links */
};

/* If the links would end with one group twice in a row, the chain up to the end of the first. */
static struct chain *without_repeat(struct chain *chain, const struct name *link)
{
    struct chain *first_end = chain;
    for (int period = 1; first_end && period <= LONGEST_PERIOD;
         period++, first_end = first_end->before) {
        const struct chain *a = first_end->before, *b = chain;
        int same = first_end->link == link;
        for (; same && same < period && a && a->link == b->link; a = a->before, b = b->before)
            same++;
        if (same == period)
            return first_end;
    }
    return NULL;
}

struct chain *chain_extend(struct agent_table *chains, struct chain *chain, const struct name *link)
{
    struct chain *shorter = without_repeat(chain, link);
    if (!shorter && chain && chain->length == LONGEST_CHAIN)
        shorter = chain;
    if (shorter) {
        shorter->repeats = true;
        return shorter;
    }
    const void *key[] = {chain, link};
    struct chain *longer = agent_table_put(chains, key, sizeof key, sizeof *longer);
    if (longer && !longer->link)
        *longer = (struct chain){chain, link, .length = chain ? chain->length + 1 : 1};
    return longer;
}

static void repeat(struct chain *chain, const struct name *link)
{
    chain->repeats = true;
    chain->repeated = link && link != chain->link ? link : chain->repeated;
}

/* A static field begins a chain, unless the question is why a class loader is alive. A link between
 * two objects of one class, such as next or left, adds nothing to the chain. */
static void follow(struct agent_table *chains, struct search *search, struct step *step)
{
    const struct graph *graph = search->graph;
    const struct step *before = &search->steps[step->from];
    const struct node *node = &graph->nodes[step->node];
    const struct link *link = &graph->links[step->link];
    bool is_from_class = before->node < graph->types->count;
    step->has_chain = true;
    step->chain = is_from_class && !graph->types->of_loaders ? NULL : before->chain;
    if (step->chain && link->key.kind == JVMTI_HEAP_REFERENCE_FIELD &&
        graph->nodes[before->node].type == node->type && step->rank == before->rank) {
        step->run = before->run + (before->run < LONG_RUN);
        if (step->run == LONG_RUN)
            repeat(step->chain, link->name);
    } else if (*link->name->text) {
        step->chain = chain_extend(chains, step->chain, link->name);
    }
    if (step->chain && (node->own_link || node->is_repeated))
        repeat(step->chain, node->own_link ? graph->links[node->own_link].name : NULL);
}

struct chain *chain_to(struct agent_table *chains, struct search *search, uint32_t step)
{
    uint32_t *way = NULL;
    size_t count = 0, room = 0;
    for (uint32_t at = step; at && !search->steps[at].has_chain; at = search->steps[at].from) {
        if (!agent_grow(&way, &room, count + 1, sizeof *way))
            break;
        way[count++] = at;
    }
    while (count > 0)
        follow(chains, search, &search->steps[way[--count]]);
    free(way);
    return search->steps[step].chain;
}
