/* How the rows are written. */
#include <inttypes.h>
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

/* The links from the root on, and room for one more. */
struct words {
    const char *at[3 * LONGEST_CHAIN + 1];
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

static void write_row(struct agent_text *out, const struct row *row)
{
    struct words words = words_of(row);
    if (agent_format() == AGENT_TEXT) {
        agent_line(out, "%" PRId64 " object%s, %" PRId64 " bytes of %s%s", row->objects,
                   row->objects == 1 ? "" : "s", row->bytes, row->key.type, remarks[row->key.rank]);
        for (size_t i = 0; i < words.count; i++) {
            agent_appendf(out, i ? " -> " : "  ");
            agent_append_name(out, words.at[i], "");
        }
        agent_append(out, "\n", 1);
        return;
    }
    agent_json_open(out, NULL, '{');
    agent_json_class(out, row->key.type);
    agent_json_number(out, "objects", row->objects);
    agent_json_number(out, "bytes", row->bytes);
    agent_json_text(out, "strength", strengths[row->key.rank]);
    agent_json_open(out, "chain", '[');
    for (size_t i = 0; i < words.count; i++)
        agent_json_text(out, NULL, words.at[i]);
    agent_json_close(out, ']');
    agent_json_close(out, '}');
}

static void draw_rows(struct agent_text *out, const struct agent_table *rows)
{
    static const struct agent_measure measures[] = {
        {"inuse_objects", AGENT_SAMPLES}, {"inuse_space", AGENT_BYTES}, {0}};
    struct agent_profile profile = {"Live bytes by what holds them", AGENT_BYTES,
                                    .measures = measures, .drawn = 1};
    for (struct row *row = agent_table_first(rows); row; row = agent_table_next(row)) {
        struct words words = words_of(row);
        words.at[words.count++] = row->key.type;
        agent_profile_add_named_values(&profile, words.at, words.count,
                                       (int64_t[]){row->objects, row->bytes});
    }
    agent_write_profile(out, &profile);
}

void write_rows(struct agent_text *out, struct answer *answer, int64_t max_rows,
                enum agent_cause cause)
{
    struct agent_table *rows = &answer->rows;
    agent_table_sort(rows, by_bytes);
    if (answer->remark && agent_format_is_profile())
        agent_warn("not counted: %s", answer->remark);
    if (agent_format_is_profile()) {
        draw_rows(out, rows);
        return;
    }
    struct row total = {0};
    for (struct row *row = agent_table_first(rows); row; row = agent_table_next(row))
        total = (struct row){.objects = total.objects + row->objects, total.bytes + row->bytes};
    int64_t count = (int64_t)agent_table_count(rows), shown = count < max_rows ? count : max_rows;
    if (agent_format() == AGENT_TEXT) {
        agent_line(out,
                   "Why alive: %" PRId64 " objects, %" PRId64 " bytes; showing %" PRId64
                   " of %" PRId64 " chains",
                   total.objects, total.bytes, shown, count);
        if (answer->remark)
            agent_line(out, "Not counted: %s", answer->remark);
    } else {
        agent_json_begin(out, "report");
        agent_json_text(out, "cause", cause == AGENT_EVENT ? "oom" : agent_cause_name(cause));
        agent_json_bool(out, "collected", agent_collected());
        agent_json_text(out, "remark", answer->remark);
        agent_json_number(out, "objects", total.objects);
        agent_json_number(out, "bytes", total.bytes);
        agent_json_number(out, "chains_left_out", count - shown);
        agent_json_open(out, "chains", '[');
    }
    for (struct row *row = agent_table_first(rows); shown-- > 0; row = agent_table_next(row))
        write_row(out, row);
    if (agent_format() == AGENT_JSON) {
        agent_json_close(out, ']');
        agent_json_end(out);
    }
}
