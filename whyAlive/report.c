/* Writes the answer, in each format. */
#include <string.h>

#include "tree.h"

enum {
    MOST_WORDS = 3 * LONGEST_CHAIN + 1
};

/* A whole chain from the root on, and room for one more word. */
struct words {
    const char *at[MOST_WORDS];
    size_t count;
};

static void spell(struct words *words, const struct chain *chain)
{
    if (!chain)
        return;
    spell(words, chain->before);
    words->at[words->count++] = chain->link->text;
    if (chain->repeated)
        words->at[words->count++] = chain->repeated->text;
    if (chain->repeats)
        words->at[words->count++] = "...";
}

static double percent_of_heap(const struct answer *answer, int64_t bytes)
{
    return answer->strong.bytes ? 100.0 * (double)bytes / (double)answer->strong.bytes : 0;
}

static void write_share(struct agent_text *out, struct answer *answer, const struct share *share,
                        const struct holder *holder)
{
    const struct agent_cell cells[] = {
        AGENT_STRING("with", partner_in(answer, share, holder)->name),
        AGENT_FLAG("with_others", share->has_others),
        AGENT_NUMBER("bytes", share->bytes),
        AGENT_FLAG("exact", share->is_exact),
        AGENT_FLAG("#about", !share->is_exact),
        AGENT_REAL("#percent", percent_of_heap(answer, share->bytes)),
        {0},
    };
    agent_write_row(out,
                    "  shares  [{#about}about ]{bytes} bytes ({#percent:.1}%) with {with}"
                    "[{with_others} and others]\n",
                    cells);
}

static void write_main_class(struct agent_text *out, const struct main_class *main_class)
{
    const struct agent_cell cells[] = {
        AGENT_CLASS(main_class->name),
        AGENT_NUMBER("objects", main_class->amount.objects),
        AGENT_NUMBER("bytes", main_class->amount.bytes),
        {0},
    };
    agent_write_row(out, "    {bytes:14} in {objects} {class}\n", cells);
}

static void write_holder(struct agent_text *out, struct answer *answer, const struct holder *holder)
{
    struct words words = {.count = 0};
    spell(&words, holder->chain);
    const struct agent_cell cells[] = {
        AGENT_STRING("holder", holder->name),
        AGENT_NUMBER("objects", holder->retained.objects),
        AGENT_NUMBER("bytes", holder->retained.bytes),
        AGENT_FLAG("exact", holder->is_exact),
        AGENT_STRINGS("chain", words.at, words.count),
        AGENT_STRING("inside",
                     holder->inside ? holder_with_bit(answer, holder->inside)->name : NULL),
        AGENT_NUMBER("#copies", holder->class_copies > 1 ? holder->class_copies : 0),
        AGENT_FLAG("#about", !holder->is_exact),
        AGENT_FLAG("#plural", holder->retained.objects != 1),
        AGENT_REAL("#percent", percent_of_heap(answer, holder->retained.bytes)),
        {0},
    };
    agent_begin_row(out, NULL);
    agent_write_cells(
        out,
        "{holder}[, which lies under {inside}]"
        "[, in {#copies} copies of that class: the option loaders shows why they are alive]"
        "\n  retains [{#about}about ]{bytes} bytes ({#percent:.1}%) "
        "in {objects} object[{#plural}s]\n",
        cells);
    agent_begin_list(out, "classes");
    for (int i = 0; i < MAIN_CLASSES; i++) {
        if (holder->main_classes[i].amount.bytes > holder->retained.bytes / 10 + answer->drift)
            write_main_class(out, &holder->main_classes[i]);
    }
    agent_end(out);
    agent_begin_list(out, "shared");
    for (struct share *at = agent_table_first(&answer->shares); at; at = agent_table_next(at)) {
        if (at->holders & holder->bit && at->bytes > 0)
            write_share(out, answer, at, holder);
    }
    agent_end(out);
    const struct agent_cell unexplained[] = {
        AGENT_NUMBER("unexplained_bytes", holder->unexplained),
        AGENT_REAL("#percent", percent_of_heap(answer, holder->unexplained)),
        {0},
    };
    agent_write_cells(out,
                      "[  shares  about {unexplained_bytes} bytes ({#percent:.1}%) with holders "
                      "that the sample missed\n]",
                      unexplained);
    agent_end(out);
}

/* The bytes in the rows of one rank. */
static int64_t bytes_held(const struct answer *answer, enum rank rank)
{
    int64_t bytes = 0;
    for (struct row *row = agent_table_first(&answer->rows); row; row = agent_table_next(row))
        bytes += row->key.rank == rank ? row->amount.bytes : 0;
    return bytes;
}

static void write_notes(struct agent_text *out, const struct answer *answer, bool has_targets)
{
    bool has_estimates = false;
    uint64_t shown = 0;
    for (size_t i = 0; i < answer->holder_count; i++) {
        has_estimates |= answer->holders[i].is_shown && !answer->holders[i].is_measured;
        shown |= answer->holders[i].is_shown ? answer->holders[i].bit : 0;
    }
    for (struct share *at = agent_table_first(&answer->shares); at; at = agent_table_next(at))
        has_estimates |= at->holders & shown && !at->is_measured && at->bytes > 0;
    int64_t soft = bytes_held(answer, SOFTLY), finalizable = bytes_held(answer, BY_FINALIZER);
    int64_t least = has_targets ? INT64_MAX : answer->strong.bytes / 100;
    const struct agent_cell cells[] = {
        AGENT_NUMBER("holders_left_out", answer->holders_left_out),
        AGENT_FLAG("#estimates", has_estimates),
        AGENT_NUMBER("drift_bytes", answer->drift),
        AGENT_NUMBER("#soft", soft > least ? soft : 0),
        AGENT_NUMBER("#finalizable", finalizable > least ? finalizable : 0),
        {0},
    };
    agent_write_cells(
        out,
        "[Further holders, beyond max=: {holders_left_out}\n]"
        "[{#estimates}A figure with \"about\" is an estimate. retained=CLASS.FIELD counts what a "
        "field retains.\n]"
        "[The program ran between the counts, and changed the heap by {drift_bytes} bytes or "
        "more.\n]"
        "[About {#soft} more bytes are only softly reachable. class=NAME shows their chains.\n]"
        "[About {#finalizable} more bytes are dead, but not yet finalized. class=NAME shows their "
        "chains.\n]",
        cells);
}

static void write_holders(struct agent_text *out, struct answer *answer, bool has_targets)
{
    const struct agent_cell cells[] = {
        AGENT_NUMBER("strong_objects", answer->strong.objects),
        AGENT_NUMBER("strong_bytes", answer->strong.bytes),
        AGENT_FLAG("#about", !answer->is_strong_exact),
        {0},
    };
    agent_write_cells(out,
                      "What holds the heap: [{#about}about ]{strong_bytes} bytes in "
                      "{strong_objects} objects are strongly reachable\n",
                      cells);
    struct tree tree = {0};
    agent_begin_list(out, "retained");
    for (size_t i = 0; i < answer->holder_count; i++) {
        const struct holder *holder = &answer->holders[i];
        if (!holder->is_shown)
            continue;
        write_holder(out, answer, holder);
        struct agent_amount all = {.bytes = holder->retained.bytes + holder->shared};
        if (holder->chain && agent_format() == AGENT_TEXT)
            tree_add(&tree, &(struct row){{.chain = holder->chain}, all});
    }
    agent_end(out);
    if (tree_leaf_count(&tree) > 0)
        agent_line(out, "The chains to these holders:");
    tree_write(&tree, out, MOST_HOLDERS);
    write_notes(out, answer, has_targets);
    for (struct row *row = agent_table_first(&answer->rows); row; row = agent_table_next(row)) {
        if (row->key.rank == UNKNOWN && !has_targets && agent_format() == AGENT_TEXT)
            tree_add(&tree, row);
    }
    tree_write(&tree, out, MOST_HOLDERS);
}

static int by_bytes(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    return AGENT_DESCENDING(a->amount.bytes, b->amount.bytes);
}

/* An array's element and a repetition are remarks, so the page credits the field before them. */
static void draw_row(struct agent_profile *profile, const struct row *row, struct words *words)
{
    enum agent_kind kinds[MOST_WORDS];
    for (size_t i = 0; i < words->count; i++) {
        bool is_nameless = strcmp(words->at[i], "[]") == 0 || strcmp(words->at[i], "...") == 0;
        kinds[i] = is_nameless ? AGENT_KIND_REMARK : AGENT_KIND_FIELD;
    }
    kinds[words->count] = AGENT_KIND_TYPE;
    words->at[words->count++] = row->key.type;
    agent_draw_names_as(profile, words->at, kinds, words->count,
                        (int64_t[]){row->amount.objects, row->amount.bytes});
}

static void write_whole_row(struct agent_text *out, const struct row *row,
                            const struct words *words)
{
    static const char *const strengths[] = {[BY_STATIC] = "strong",
                                            [SOFTLY] = "soft",
                                            [BY_FINALIZER] = "finalizer",
                                            [WEAKLY] = "weak",
                                            [UNKNOWN] = "unknown"};
    const struct agent_cell cells[] = {
        AGENT_CLASS(row->key.type),
        AGENT_NUMBER("objects", row->amount.objects),
        AGENT_NUMBER("bytes", row->amount.bytes),
        AGENT_STRING("strength", strengths[row->key.rank]),
        AGENT_STRINGS("chain", words->at, words->count),
        {0},
    };
    agent_write_row(out, NULL, cells);
}

/* Text has the folded chains, and only if the user asked about a class. */
static void write_rows(struct agent_text *out, struct answer *answer, bool has_targets,
                       int64_t max_rows, struct agent_profile *profile)
{
    struct agent_table *rows = &answer->rows;
    struct agent_amount total = {0};
    struct tree tree = {0};
    bool is_text = agent_format() == AGENT_TEXT;
    agent_table_sort(rows, by_bytes);
    for (struct row *row = agent_table_first(rows); row; row = agent_table_next(row)) {
        agent_amount_add(&total, row->amount);
        if (is_text && has_targets)
            tree_add(&tree, row);
    }
    int64_t count = is_text ? tree_leaf_count(&tree) : (int64_t)agent_table_count(rows);
    int64_t shown = count < max_rows ? count : max_rows;
    const struct agent_cell cells[] = {
        AGENT_NUMBER("objects", total.objects),
        AGENT_NUMBER("bytes", total.bytes),
        AGENT_FLAG("sampled", answer->is_sampled),
        AGENT_NUMBER("chains_left_out", count - shown),
        AGENT_NUMBER("#shown", shown),
        AGENT_NUMBER("#count", count),
        {0},
    };
    const char *layout =
        "Why alive: {objects} objects, {bytes} bytes; showing {#shown} of {#count} chains\n"
        "[{sampled}A sample divides the objects among the chains, and may miss a chain to a few of "
        "them.\n]";
    agent_write_cells(out, has_targets ? layout : NULL, cells);
    tree_write(&tree, out, shown);

    agent_begin_list(out, "chains");
    for (struct row *row = agent_table_first(rows); row; row = agent_table_next(row)) {
        struct words words = {.count = 0};
        spell(&words, row->key.chain);
        if (shown-- > 0)
            write_whole_row(out, row, &words);
        draw_row(profile, row, &words);
    }
    agent_end(out);
}

void write_answer(struct agent_text *out, struct answer *answer, const struct types *types,
                  int64_t max_rows, enum agent_cause cause)
{
    static const struct agent_measure measures[] = {
        {"inuse_objects", AGENT_SAMPLES}, {"inuse_space", AGENT_BYTES}, {0}};
    struct agent_profile profile = {"Live bytes by what holds them", AGENT_BYTES,
                                    .measures = measures, .drawn = 1};
    if (answer->remark.bytes && agent_format() & AGENT_PROFILES)
        agent_warn("not counted: %s", answer->remark.bytes);
    const struct agent_cell cells[] = {
        AGENT_STRING("cause", cause == AGENT_EVENT ? "oom" : agent_cause_name(cause)),
        AGENT_FLAG("collected", agent_collected()),
        AGENT_STRING("remark", answer->remark.bytes),
        {0},
    };
    agent_begin_record(out, "report");
    agent_write_cells(out, "[Not counted: {remark}\n]", cells);
    if (answer->has_holders)
        write_holders(out, answer, types->has_targets);
    write_rows(out, answer, types->has_targets, max_rows, &profile);
    agent_end(out);
    agent_write_profile(out, &profile);
}
