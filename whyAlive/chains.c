/* From the graph to rows: a breadth-first search, and chains that are folded so that they group. */
#include <stdlib.h>

#include "graph.h"

enum {
    /* This many links between objects of one class are a list or a tree, and not a hash
     * collision. */
    LONG_RUN = 8,
    LONGEST_PERIOD = 8 /* of a repeated group of links */
};

/* How the search came to a node. */
struct step {
    uint32_t from;
    uint8_t rank, run;
    bool is_reached, is_needed;
    const char *link;
    struct chain *chain;
};

/* Fills `order` with the nodes as they are reached, and returns their number. */
static size_t search(struct answer *answer, const struct graph *graph, JNIEnv *jni,
                     struct step *steps, uint32_t *order)
{
    size_t count = 1;
    steps[0].is_reached = true;
    for (enum rank rank = BY_STATIC; rank <= WEAKLY; rank++) {
        for (size_t i = 0; i < count; i++) {
            for (uint32_t e = graph->nodes[order[i]].first_edge; e; e = graph->edges[e].next) {
                const struct edge *edge = &graph->edges[e];
                if (steps[edge->to].is_reached)
                    continue;
                struct link link = link_of(&answer->links, graph, jni, order[i], edge);
                if (link.rank > rank)
                    continue;
                steps[edge->to] =
                    (struct step){order[i], rank, .is_reached = true, .link = link.text};
                order[count++] = edge->to;
            }
        }
    }
    return count;
}

/* If the links would end with one group twice in a row, the chain up to the end of the first. */
static struct chain *without_repeat(struct chain *chain, const char *link)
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

static struct chain *extend(struct answer *answer, struct chain *chain, const char *link)
{
    struct chain *shorter = without_repeat(chain, link);
    if (!shorter && chain && chain->length == LONGEST_CHAIN)
        shorter = chain;
    if (shorter) {
        shorter->repeated = shorter->repeated ? shorter->repeated : "...";
        return shorter;
    }
    const void *key[] = {chain, link};
    struct chain *longer = agent_table_put(&answer->chains, key, sizeof key, sizeof *longer);
    if (longer && !longer->link)
        *longer = (struct chain){chain, link, NULL, chain ? chain->length + 1 : 1};
    return longer;
}

/* A link between two objects of one class, such as next or left, adds nothing to the chain. */
static void follow(struct answer *answer, const struct graph *graph, struct step *steps,
                   uint32_t node)
{
    struct step *step = &steps[node];
    const struct step *before = &steps[step->from];
    step->chain = before->chain;
    if (before->chain && step->from >= graph->type_count && *step->link != '[' &&
        graph->nodes[step->from].type == graph->nodes[node].type && step->rank == before->rank) {
        step->run = before->run + (before->run < LONG_RUN);
        if (step->run == LONG_RUN)
            step->chain->repeated = step->link;
    } else if (*step->link) {
        step->chain = extend(answer, before->chain, step->link);
    }
}

bool add_to_row(struct answer *answer, struct row_key key, int64_t objects, int64_t bytes)
{
    struct row *row = agent_table_put(&answer->rows, &key, sizeof key, sizeof *row);
    if (row)
        *row = (struct row){key, row->objects + objects, row->bytes + bytes};
    return row != NULL;
}

static bool make_rows(struct answer *answer, struct graph *graph, const struct step *steps,
                      bool trusts_weak)
{
    bool ok = true;
    for (size_t i = 1; i < graph->node_count; i++) {
        struct node *node = &graph->nodes[i];
        const struct type *type = &graph->types[node->type];
        if (!type->is_target || !steps[i].chain || (steps[i].rank == WEAKLY && !trusts_weak))
            continue;
        int64_t rank = steps[i].rank == BY_OTHER_ROOT ? BY_STATIC : steps[i].rank;
        ok &= add_to_row(answer, (struct row_key){steps[i].chain, type->name, rank}, 1, node->size);
        node->is_counted = true;
    }
    return ok;
}

bool find_chains(struct answer *answer, struct graph *graph, JNIEnv *jni, bool trusts_weak)
{
    struct step *steps = agent_calloc(graph->node_count, sizeof *steps);
    uint32_t *order = steps ? agent_calloc(graph->node_count, sizeof *order) : NULL;
    size_t count = order ? search(answer, graph, jni, steps, order) : 0;
    for (size_t i = count; i-- > 1;) {
        struct step *step = &steps[order[i]];
        step->is_needed |= graph->types[graph->nodes[order[i]].type].is_target;
        steps[step->from].is_needed |= step->is_needed;
    }
    for (size_t i = 1; i < count; i++) {
        if (steps[order[i]].is_needed)
            follow(answer, graph, steps, order[i]);
    }
    bool ok = order && make_rows(answer, graph, steps, trusts_weak);
    free(steps);
    free(order);
    return ok;
}

void answer_finish(struct answer *answer)
{
    agent_table_finish(&answer->rows);
    agent_table_finish(&answer->chains);
    agent_table_finish(&answer->links.by_edge);
    agent_table_finish(&answer->links.texts);
}
