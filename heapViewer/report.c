#include <stdlib.h>
#include <string.h>

#include "report.h"

#define RULE "---------- ---------- ----------------------\n"

struct line {
    const char *signature;
    struct agent_amount now;
    struct agent_amount ranked; /* the same, or with diff the growth */
};

static bool passes(const struct row *row, const struct agent_filter *filter)
{
    if (agent_filter_is_empty(filter))
        return true;
    char *name = row->signature ? agent_type_name(row->signature) : NULL;
    bool wanted = agent_filter_class(filter, name ? name : "");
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

static void write_line(struct agent_text *out, const char *layout, struct line line, bool diff)
{
    const struct agent_cell cells[] = {
        AGENT_IF(line.signature, AGENT_CLASS(line.signature)),
        AGENT_NUMBER("bytes", line.now.bytes),
        AGENT_NUMBER("objects", line.now.objects),
        AGENT_IF(diff, AGENT_NUMBER("bytes_growth", line.ranked.bytes)),
        AGENT_IF(diff, AGENT_NUMBER("objects_growth", line.ranked.objects)),
        AGENT_FLAG("#diff", diff),
        {0},
    };
    agent_write_cells(out, layout, cells);
}

void write_census(struct agent_text *out, const struct census *census,
                  const struct census *previous, const struct view *view)
{
    size_t count = 0;
    struct line *lines = agent_calloc(census->count, sizeof *lines);
    if (!lines)
        return;
    for (size_t i = 0; i < census->count; i++) {
        struct line line = line_of(&census->rows[i], view);
        if ((line.ranked.objects != 0 || line.ranked.bytes != 0) &&
            passes(&census->rows[i], view->filter))
            lines[count++] = line;
    }
    qsort(lines, count, sizeof *lines, by_bytes);
    struct row sums = {.now = total_of(census, view->filter),
                       .before = total_of(previous, view->filter)};
    struct line total = line_of(&sums, view);
    total.signature = NULL;

    const struct agent_cell cells[] = {
        AGENT_STRING("cause", view->cause == AGENT_EVENT ? "oom" : agent_cause_name(view->cause)),
        AGENT_FLAG("collected", agent_collected()),
        {0},
    };
    agent_begin_record(out, "report");
    agent_write_cells(out, NULL, cells);
    write_line(out,
               "Heap View, Total of {objects} objects found.\n"
               "[{#diff}Growth since the previous report: {bytes_growth:+} bytes, "
               "{objects_growth:+} objects.\n]"
               "\nSpace      Count      Class Signature\n" RULE,
               total, view->diff);
    agent_begin_list(out, "classes");
    for (size_t i = 0; i < count && (int64_t)i < view->max_rows; i++) {
        agent_begin_row(out, NULL);
        write_line(out,
                   view->diff ? "{bytes_growth:+10} {objects_growth:+10} {class}\n"
                              : "{bytes:10} {objects:10} {class}\n",
                   lines[i], view->diff);
        agent_end(out);
    }
    agent_end(out);
    agent_write_cells(out, RULE "\n", NULL);
    agent_end(out);
    free(lines);
}
