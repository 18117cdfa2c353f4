/* How the rows are written. */
#include <string.h>

#include "graph.h"

static const char *const strengths[] = {[BY_STATIC] = "strong",
                                        [SOFTLY] = "soft",
                                        [BY_FINALIZER] = "finalizer",
                                        [WEAKLY] = "weak",
                                        [UNKNOWN] = "unknown"};
static const char *const remarks[] = {[BY_STATIC] = "",
                                      [SOFTLY] = ", only softly reachable",
                                      [BY_FINALIZER] =
                                          ", held until the finalizer thread gets to them",
                                      [WEAKLY] = ", only weakly reachable",
                                      [UNKNOWN] = ""};

enum {
    MOST_WORDS = 3 * LONGEST_CHAIN + 1
};

/* The links from the root on, and room for one more. */
struct words {
    const char *at[MOST_WORDS];
    size_t count;
};

static void spell(struct words *words, const struct chain *chain)
{
    if (chain->before)
        spell(words, chain->before);
    words->at[words->count++] = chain->link;
    if (chain->repeated && strcmp(chain->repeated, "...") != 0)
        words->at[words->count++] = chain->repeated;
    if (chain->repeated)
        words->at[words->count++] = "...";
}

static struct words words_of(const struct row *row)
{
    static const struct chain none = {.link = "(no chain: held inside the JVM)"};
    struct words words = {.count = 0};
    spell(&words, row->key.chain ? row->key.chain : &none);
    return words;
}

static int by_bytes(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    return AGENT_DESCENDING(a->bytes, b->bytes);
}

static void write_row(struct agent_text *out, const struct row *row, const struct words *words)
{
    const struct agent_cell cells[] = {
        AGENT_CLASS(row->key.type),
        AGENT_NUMBER("objects", row->objects),
        AGENT_NUMBER("bytes", row->bytes),
        AGENT_STRING("strength", strengths[row->key.rank]),
        AGENT_STRINGS("chain", words->at, words->count),
        AGENT_FLAG("#plural", row->objects != 1),
        AGENT_STRING("#remark", remarks[row->key.rank]),
        {0},
    };
    agent_write_row(
        out, "{objects} object[{#plural}s], {bytes} bytes of {class}{#remark}\n  {chain: -> }\n",
        cells);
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
                        (int64_t[]){row->objects, row->bytes});
}

void write_rows(struct agent_text *out, struct answer *answer, int64_t max_rows,
                enum agent_cause cause)
{
    static const struct agent_measure measures[] = {
        {"inuse_objects", AGENT_SAMPLES}, {"inuse_space", AGENT_BYTES}, {0}};
    struct agent_profile profile = {"Live bytes by what holds them", AGENT_BYTES,
                                    .measures = measures, .drawn = 1};
    struct agent_table *rows = &answer->rows;
    agent_table_sort(rows, by_bytes);
    if (answer->remark && agent_format() & AGENT_PROFILES)
        agent_warn("not counted: %s", answer->remark);
    struct agent_amount total = {0};
    for (struct row *row = agent_table_first(rows); row; row = agent_table_next(row))
        agent_amount_add(&total, (struct agent_amount){row->objects, row->bytes});
    int64_t count = (int64_t)agent_table_count(rows), shown = count < max_rows ? count : max_rows;

    const struct agent_cell cells[] = {
        AGENT_STRING("cause", cause == AGENT_EVENT ? "oom" : agent_cause_name(cause)),
        AGENT_FLAG("collected", agent_collected()),
        AGENT_STRING("remark", answer->remark),
        AGENT_NUMBER("objects", total.objects),
        AGENT_NUMBER("bytes", total.bytes),
        AGENT_NUMBER("chains_left_out", count - shown),
        AGENT_NUMBER("#shown", shown),
        AGENT_NUMBER("#count", count),
        {0},
    };
    agent_begin_record(out, "report");
    agent_write_cells(
        out,
        "Why alive: {objects} objects, {bytes} bytes; showing {#shown} of {#count} chains\n"
        "[Not counted: {remark}\n]",
        cells);
    agent_begin_list(out, "chains");
    for (struct row *row = agent_table_first(rows); row; row = agent_table_next(row)) {
        struct words words = words_of(row);
        if (shown-- > 0)
            write_row(out, row, &words);
        draw_row(&profile, row, &words);
    }
    agent_end(out);
    agent_end(out);
    agent_write_profile(out, &profile);
}
