#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "report.h"

#define RULE "---------- ---------- ----------------------"

struct line {
    const char *signature;
    struct agent_amount now;
    struct agent_amount ranked; /* the same, or with diff the growth */
};

struct table {
    struct line total, *lines;
    size_t count;
};

void census_finish(struct census *census)
{
    for (size_t i = 0; i < census->count; i++)
        free(census->rows[i].signature);
    free(census->rows);
}

static bool passes(const struct row *row, const struct agent_filter *filter)
{
    if (!filter->include && !filter->exclude)
        return true;
    char *name = row->signature ? agent_type_name(row->signature) : NULL;
    bool wanted = agent_filter_type(filter, name ? name : "");
    free(name);
    return wanted;
}

static struct agent_amount total_of(const struct census *census, const struct agent_filter *filter)
{
    struct agent_amount total = {0};
    for (size_t i = 0; i < census->count; i++) {
        if (passes(&census->rows[i], filter))
            agent_amount_add(&total, census->rows[i].now);
    }
    return total;
}

static struct line line_of(const struct row *row, const struct view *view)
{
    struct agent_amount growth = {row->now.objects - row->before.objects,
                                  row->now.bytes - row->before.bytes};
    return (struct line){row->signature ? row->signature : "(classes not yet listed)", row->now,
                         view->diff ? growth : row->now};
}

static int by_bytes(const void *left, const void *right)
{
    const struct line *a = left, *b = right;
    int order = AGENT_DESCENDING(a->ranked.bytes, b->ranked.bytes);
    return order ? order : strcmp(a->signature, b->signature);
}

static void write_text(struct agent_text *out, const struct table *table, const struct view *view)
{
    agent_line(out, "Heap View, Total of %" PRId64 " objects found.", table->total.now.objects);
    if (view->diff)
        agent_line(out,
                   "Growth since the previous report: %+" PRId64 " bytes, %+" PRId64 " objects.",
                   table->total.ranked.bytes, table->total.ranked.objects);
    agent_appendf(out, "\nSpace      Count      Class Signature\n" RULE "\n");
    for (const struct line *line = table->lines; line < table->lines + table->count; line++)
        agent_line(
            out, view->diff ? "%+10" PRId64 " %+10" PRId64 " %s" : "%10" PRId64 " %10" PRId64 " %s",
            line->ranked.bytes, line->ranked.objects, line->signature);
    agent_appendf(out, RULE "\n\n");
}

static void write_amounts(struct agent_text *out, const struct line *line, const struct view *view)
{
    agent_json_number(out, "bytes", line->now.bytes);
    agent_json_number(out, "objects", line->now.objects);
    if (view->diff) {
        agent_json_number(out, "bytes_growth", line->ranked.bytes);
        agent_json_number(out, "objects_growth", line->ranked.objects);
    }
}

static void write_json(struct agent_text *out, const struct table *table, const struct view *view)
{
    agent_json_begin(out, "report");
    agent_json_text(out, "cause",
                    view->cause == AGENT_EVENT ? "oom" : agent_cause_name(view->cause));
    agent_json_bool(out, "collected", agent_collected());
    write_amounts(out, &table->total, view);
    agent_json_open(out, "classes", '[');
    for (size_t i = 0; i < table->count; i++) {
        agent_json_open(out, NULL, '{');
        agent_json_class(out, table->lines[i].signature);
        write_amounts(out, &table->lines[i], view);
        agent_json_close(out, '}');
    }
    agent_json_close(out, ']');
    agent_json_end(out);
}

void write_census(struct agent_text *out, const struct census *census,
                  const struct census *previous, const struct view *view)
{
    struct row total = {.now = total_of(census, view->filter),
                        .before = total_of(previous, view->filter)};
    struct table table = {line_of(&total, view), agent_calloc(census->count, sizeof *table.lines),
                          0};
    if (!table.lines)
        return;
    for (size_t i = 0; i < census->count; i++) {
        struct line line = line_of(&census->rows[i], view);
        if ((line.ranked.objects != 0 || line.ranked.bytes != 0) &&
            passes(&census->rows[i], view->filter))
            table.lines[table.count++] = line;
    }
    qsort(table.lines, table.count, sizeof *table.lines, by_bytes);
    if ((int64_t)table.count > view->max_rows)
        table.count = view->max_rows;

    if (agent_format() == AGENT_JSON)
        write_json(out, &table, view);
    else
        write_text(out, &table, view);
    free(table.lines);
}
