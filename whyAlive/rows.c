/* Sums the objects that share a chain and a class. */
#include <stdlib.h>

#include "answer.h"

enum {
    FINEST_PART = 5000 /* without targets, a smaller part of the heap has no rows of its own */
};

bool add_to_row(struct answer *answer, struct row_key key, struct agent_amount amount)
{
    static const struct name no_chain = {.text = "(no chain: held inside the JVM)"};
    if (!key.chain && !(key.chain = chain_extend(&answer->chains, NULL, &no_chain)))
        return false;
    struct row *row = agent_table_put(&answer->rows, &key, sizeof key, sizeof *row);
    if (row) {
        row->key = key;
        agent_amount_add(&row->amount, amount);
    }
    return row != NULL;
}

/* Counts the step `at` under the chain to the step `shown`. */
static bool add_step(struct answer *answer, struct search *search, uint32_t at, uint32_t shown)
{
    static const struct name any_class = {.text = "(classes and other roots)"};
    const struct graph *graph = search->graph;
    const struct step *step = &search->steps[at];
    const struct node *node = &graph->nodes[step->node];
    const struct type *type = &graph->types->all[node->type];
    struct agent_amount amount = amount_of(search, step);
    if (amount.objects == 0 || (graph->types->has_targets && !type->is_target))
        return true;

    struct row_key key = {.type = type->name, .rank = step->rank < SOFTLY ? BY_STATIC : step->rank};
    if (shown != at)
        key.type = "(smaller parts)";
    key.chain = chain_to(&answer->chains, search, shown);
    if (!key.chain)
        key.chain = chain_extend(&answer->chains, NULL, &any_class);
    answer->is_sampled |= !node->is_individual && amount.objects > 1;
    return add_to_row(answer, key, amount);
}

bool add_rows(struct answer *answer, struct search *search)
{
    int64_t least = search->graph->types->has_targets ? 0 : search->total.bytes / FINEST_PART;
    uint32_t *shown = agent_calloc(search->count, sizeof *shown);
    bool ok = shown != NULL;
    for (uint32_t i = 1; ok && i < search->count; i++) {
        const struct step *step = &search->steps[i];
        shown[i] = step->below >= least ? i : shown[step->from];
        ok = add_step(answer, search, i, shown[i]);
    }
    free(shown);
    return ok;
}

void add_remark(struct answer *answer, const char *text)
{
    agent_appendf(&answer->remark, "%s%s", answer->remark.size ? "; " : "", text);
}

void answer_finish(struct answer *answer)
{
    for (size_t i = 0; i < answer->holder_count; i++)
        free(answer->holders[i].name);
    agent_table_finish(&answer->rows);
    agent_table_finish(&answer->chains);
    agent_table_finish(&answer->shares);
    agent_text_finish(&answer->remark);
}
