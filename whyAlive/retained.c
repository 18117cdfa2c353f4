/* What a holder retains is the difference between two counts: of all that is reachable, and of all
 * that is reachable without the holder. Each count is a walk, so this file decides which counts the
 * program can be asked to wait for. */
#include <stdlib.h>

#include "answer.h"

enum {
    /* A walk's time goes by its references. The walks without a holder may together follow this
     * many percent of the heap's references. A large holder makes its own walk short. */
    PERCENT_OF_HEAP = 325,
    PERCENT_FOR_BUSY = 50,    /* less in a running program, which takes a last count of all */
    LEAST_BUDGET = 1000000,   /* references: about a tenth of a second */
    REFERENCES_OF_OBJECT = 2, /* at least: one to the object, and one to its class */

    LACK_TO_EXPLAIN =
        4,            /* a count that lacks one such part of its estimate has an unknown sharer */
    LARGE_SHARE = 10, /* one such part of the heap is counted before the next holder */
    DRIFT_TO_DOUBT = 100 /* a count is not exact if the heap changed by one such part of it */
};

struct counter {
    struct answer *answer;
    struct graph *graph;
    JNIEnv *jni;
    count_function *count;
    struct search trial;
    struct agent_amount *all;   /* for each class: the count with every holder */
    int64_t references, budget; /* of that count; and those that are left to follow */
    int64_t locals;             /* that the first count has met */
    bool is_busy;               /* the program has changed the heap since the first count */
    bool is_cut_short, failed;
};

/* A hidden reference holds its object only if the class that has the reference is reachable. No
 * walk can tell that in time, so the graph does. */
static void pin_hidden_objects(struct counter *counter, struct walk *walk, uint64_t without)
{
    struct graph *graph = counter->graph;
    bool *is_wanted = agent_calloc(graph->walk.group_count, sizeof *is_wanted);
    counter->failed |=
        !is_wanted || !search_run(&counter->trial, (struct route){IN_PASSING, .without = without});
    for (size_t i = 0; !counter->failed && i < graph->edge_count; i++) {
        const struct edge *edge = &graph->edges[i];
        const struct link *link = &graph->links[edge->link];
        bool may_be_hidden = (edge->from != ROOT && edge->from < graph->types->count) ||
                             link->key.kind == HIDDEN_FIELD;
        is_wanted[edge->to] |=
            may_be_hidden && counter->trial.reached[edge->from] && !(link->holders & without);
    }
    if (!counter->failed)
        hidden_pin(graph, walk, counter->jni, is_wanted);
    free(is_wanted);
}

static void note_busy(struct counter *counter)
{
    if (!counter->is_busy)
        counter->budget -= counter->references * PERCENT_FOR_BUSY / 100;
    counter->is_busy = true;
}

/* Returns the amount of each class, which the caller frees, or NULL. Clears *is_exact if the walk
 * was not sure of every size. */
static struct agent_amount *count_classes(struct counter *counter, uint64_t without, bool *is_exact)
{
    struct graph *graph = counter->graph;
    struct walk walk = {0};
    struct agent_amount *amounts = NULL;
    if (counter->is_cut_short || counter->failed)
        return NULL;
    counter->failed = !walk_init(&walk, graph->types, counter->jni, graph->walk.longest_pause);
    pin_hidden_objects(counter, &walk, without);
    counter->failed = counter->failed || !counter->count(&walk, graph, counter->jni, without);
    hidden_unpin(&graph->hidden, counter->jni);
    counter->is_cut_short = walk.is_cut_short;
    if (!counter->failed && !walk.is_cut_short)
        amounts = agent_calloc(graph->types->count, sizeof *amounts);
    for (uint32_t i = 0; amounts && i < graph->types->count; i++)
        amounts[i] = walk.groups[i].visited;
    *is_exact &= !walk.pending.is_unsure;
    counter->budget -= (int64_t)walk.steps;
    if (!counter->all) {
        counter->references = (int64_t)walk.steps;
        counter->locals = walk.locals;
    } else if (walk.locals != counter->locals && !walk.has_virtual_threads) {
        note_busy(counter);
    }
    walk_finish(&walk);
    return amounts;
}

static void note_main_class(struct holder *holder, struct main_class next)
{
    for (int i = 0; i < MAIN_CLASSES; i++) {
        struct main_class known = holder->main_classes[i];
        if (next.amount.bytes > known.amount.bytes) {
            holder->main_classes[i] = next;
            next = known;
        }
    }
}

/* Leaving out a holder cannot add objects to a class. So if a class has gained some, the program
 * has made them between the two counts. A running program may also have dropped objects, which then
 * seem to be the holder's. So the estimate stands if the count is far beyond the holder's reach. */
static void measure(struct counter *counter, struct holder *holder)
{
    struct answer *answer = counter->answer;
    const struct types *types = counter->graph->types;
    struct holder counted = *holder;
    counted.is_measured = true;
    counted.is_exact = answer->is_strong_exact;
    counted.retained = (struct agent_amount){0};
    struct agent_amount *left = count_classes(counter, holder->bit, &counted.is_exact);
    if (!left)
        return;
    int64_t drift = 0;
    for (uint32_t i = 0; i < types->count; i++) {
        struct agent_amount freed = {counter->all[i].objects - left[i].objects,
                                     counter->all[i].bytes - left[i].bytes};
        if (freed.objects < 0 || freed.bytes < 0) {
            drift += llabs(freed.bytes);
            note_busy(counter);
            continue;
        }
        agent_amount_add(&counted.retained, freed);
        note_main_class(&counted, (struct main_class){types->all[i].name, freed});
    }
    free(left);
    answer->drift = drift > answer->drift ? drift : answer->drift;
    int64_t plausible = (holder->reach + holder->shared) * 3 / 2 + answer->strong.bytes / 100;
    if (!counter->is_busy || counted.retained.bytes <= plausible)
        *holder = counted;
    holder->was_tried = true;
}

static bool can_afford(const struct counter *counter, int64_t objects_spared)
{
    return counter->references - REFERENCES_OF_OBJECT * objects_spared <= counter->budget;
}

/* If a holder retains more than the graph said, then the graph took those bytes for shared. */
static void shrink_estimated_shares(struct answer *answer, const struct holder *holder,
                                    int64_t excess)
{
    int64_t sum = 0;
    for (struct share *at = agent_table_first(&answer->shares); at; at = agent_table_next(at))
        sum += at->holders & holder->bit && !at->is_measured ? at->bytes : 0;
    double kept = excess < sum ? 1 - (double)excess / (double)sum : 0;
    for (struct share *at = agent_table_first(&answer->shares); at; at = agent_table_next(at)) {
        if (at->holders & holder->bit && !at->is_measured)
            at->bytes = (int64_t)((double)at->bytes * kept);
    }
}

static void measure_holder(struct counter *counter, struct holder *holder)
{
    int64_t estimate = holder->retained.bytes;
    if (!holder->was_tried && (holder->is_named || can_afford(counter, holder->retained.objects)))
        measure(counter, holder);
    if (holder->retained.bytes > estimate)
        shrink_estimated_shares(counter->answer, holder, holder->retained.bytes - estimate);
    int64_t lack = estimate - holder->retained.bytes;
    if (lack > estimate / LACK_TO_EXPLAIN && lack > counter->answer->strong.bytes / 100)
        holder->unexplained = lack;
}

static void measure_share(struct counter *counter, struct share *share, struct holder *holder)
{
    struct holder *partner = partner_in(counter->answer, share, holder);
    if (share->is_measured || share->has_others || !holder->is_measured)
        return;
    measure_holder(counter, partner);
    if (!partner->is_measured)
        return;
    counter->failed |=
        !search_run(&counter->trial, (struct route){IN_PASSING, .without = share->holders});
    struct holder both = {.bit = share->holders, .shared = share->bytes};
    both.reach = holder->retained.bytes + partner->retained.bytes + holder->unexplained;
    if (can_afford(counter, counter->answer->strong.objects - counter->trial.total.objects))
        measure(counter, &both);
    if (!both.is_measured)
        return;
    int64_t bytes = both.retained.bytes - holder->retained.bytes - partner->retained.bytes;
    bytes = bytes > 0 ? bytes : 0;
    int64_t found = bytes - share->bytes; /* beyond the estimate */
    holder->unexplained =
        found > holder->unexplained * 3 / 4 ? 0 : holder->unexplained - (found > 0 ? found : 0);
    *share = (struct share){share->holders, bytes, .is_measured = true, .is_exact = both.is_exact};
}

/* Counts whether the holder's guess is what keeps the unexplained bytes alive. */
static void try_guess(struct counter *counter, struct holder *holder)
{
    uint64_t both = holder->bit | holder->guess;
    if (!holder->unexplained || !holder->guess)
        return;
    holder->guess = 0;
    struct share *share =
        agent_table_put(&counter->answer->shares, &both, sizeof both, sizeof *share);
    if (share && !share->is_measured) {
        share->holders = both;
        measure_share(counter, share, holder);
    }
}

/* Counts all again, to see how much a running program has changed. */
static void measure_drift(struct counter *counter)
{
    struct answer *answer = counter->answer;
    bool is_exact = true;
    struct agent_amount *again = count_classes(counter, 0, &is_exact);
    int64_t drift = 0;
    for (uint32_t i = 0; again && i < counter->graph->types->count; i++)
        drift += llabs(again[i].bytes - counter->all[i].bytes);
    free(again);
    answer->drift = drift > answer->drift ? drift : answer->drift;
    for (struct holder *at = answer->holders; at < answer->holders + answer->holder_count; at++)
        at->is_exact &= answer->drift <= at->retained.bytes / DRIFT_TO_DOUBT;
    for (struct share *at = agent_table_first(&answer->shares); at; at = agent_table_next(at))
        at->is_exact &= answer->drift <= at->bytes / DRIFT_TO_DOUBT;
}

static bool count_all(struct counter *counter)
{
    struct answer *answer = counter->answer;
    bool is_exact = true;
    if (!(counter->all = count_classes(counter, 0, &is_exact)))
        return false;
    answer->is_strong_exact = is_exact;
    answer->strong = (struct agent_amount){0};
    for (uint32_t i = 0; i < counter->graph->types->count; i++)
        agent_amount_add(&answer->strong, counter->all[i]);
    counter->budget = counter->references * PERCENT_OF_HEAP / 100;
    counter->budget = counter->budget > LEAST_BUDGET ? counter->budget : LEAST_BUDGET;
    return true;
}

/* Counts each holder that is shown, and its shares of at least so many bytes. */
static void measure_in_order(struct counter *counter, int64_t least_share)
{
    struct answer *answer = counter->answer;
    for (size_t i = 0; i < answer->holder_count; i++) {
        struct holder *holder = &answer->holders[i];
        if (!holder->is_shown)
            continue;
        measure_holder(counter, holder);
        try_guess(counter, holder);
        for (struct share *at = agent_table_first(&answer->shares); at; at = agent_table_next(at)) {
            if (at->holders & holder->bit && at->bytes > least_share)
                measure_share(counter, at, holder);
        }
    }
}

/* The counts follow one another closely, because the program changes the heap between them. */
bool measure_holders(struct answer *answer, struct graph *graph, JNIEnv *jni, count_function *count)
{
    struct counter counter = {answer, graph, jni, count, .trial = {.graph = graph}};
    if (count_all(&counter)) {
        measure_in_order(&counter, answer->strong.bytes / LARGE_SHARE);
        measure_in_order(&counter, 0);
        if (counter.is_busy)
            measure_drift(&counter);
    }
    if (counter.is_cut_short)
        add_remark(answer, "exact figures for some holders, since a count would have been longer "
                           "than pause= allows");
    rank_holders(answer);
    search_finish(&counter.trial);
    free(counter.all);
    return !counter.failed;
}
