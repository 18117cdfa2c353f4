/* Ranks the rows, and writes them in each format. */
#include <inttypes.h>
#include <stdlib.h>

#include "report.h"

static int largest_first(const void *a, const void *b)
{
    return AGENT_DESCENDING(((const struct row *)a)->count, ((const struct row *)b)->count);
}

static void write_text_row(struct agent_text *out, const struct row *row, const char *type)
{
    const struct agent_frame *handler = row->fate == CAUGHT ? &row->handler : NULL;
    if (handler)
        agent_line(out, "%" PRId64 " %s, caught at %s.%s(%s:%d)", row->count, type,
                   handler->method->class_name, handler->method->name,
                   handler->method->source ? handler->method->source : "UnknownFile",
                   (int)handler->line);
    else
        agent_line(out, "%" PRId64 " %s, %s", row->count, type,
                   row->fate == UNCAUGHT ? "uncaught" : "taken by native code");
    agent_write_stack(out, row->thrown);
}

static void write_json_row(struct agent_text *out, const struct row *row, const char *type)
{
    const struct agent_frame *handler = row->fate == CAUGHT ? &row->handler : NULL;
    agent_json_open(out, NULL, '{');
    agent_json_class(out, type);
    agent_json_number(out, "count", row->count);
    agent_json_text(out, "fate",
                    handler                 ? "caught"
                    : row->fate == UNCAUGHT ? "uncaught"
                                            : "native");
    if (handler) {
        agent_json_open(out, "caught", '{');
        agent_json_class(out, handler->method->class_name);
        agent_json_text(out, "method", handler->method->name);
        agent_json_text(out, "file", handler->method->source);
        agent_json_number(out, "line", handler->line);
        agent_json_close(out, '}');
    } else {
        agent_json_text(out, "caught", NULL);
    }
    agent_write_stack(out, row->thrown);
    agent_json_close(out, '}');
}

static void write_rows(struct agent_text *out, const struct row *rows, size_t count)
{
    for (const struct row *row = rows; row < rows + count; row++) {
        const char *label = row->thrown->label;
        char *type = *label == 'L' ? agent_type_name(label) : NULL;
        if (agent_format() == AGENT_JSON)
            write_json_row(out, row, type ? type : label);
        else
            write_text_row(out, row, type ? type : label);
        free(type);
    }
}

static void draw_rows(struct agent_text *out, const struct tally *tally)
{
    static const struct agent_measure measures[] = {{"exceptions", AGENT_SAMPLES}, {0}};
    struct agent_profile profile = {"Exceptions thrown", AGENT_SAMPLES, .lines = true,
                                    .measures = measures};
    for (size_t i = 0; i < tally->count; i++)
        agent_draw_stack(&profile, tally->rows[i].thrown, tally->rows[i].count);
    agent_write_profile(out, &profile);
}

void write_report(struct agent_text *out, struct tally *tally, int64_t max, enum agent_cause cause)
{
    if (!tally->rows) {
        out->failed = true;
        return;
    }
    qsort(tally->rows, tally->count, sizeof *tally->rows, largest_first);
    size_t shown = (uint64_t)max < tally->count ? (size_t)max : tally->count;
    int64_t exceptions = 0, left_out = 0;
    for (size_t i = 0; i < tally->count; i++) {
        exceptions += tally->rows[i].count;
        left_out += i < shown ? 0 : tally->rows[i].count;
    }
    if (agent_format_is_profile()) {
        draw_rows(out, tally);
    } else if (agent_format() == AGENT_JSON) {
        agent_json_begin(out, "report");
        agent_json_text(out, "cause", agent_cause_name(cause));
        agent_json_number(out, "count", exceptions);
        agent_json_number(out, "rethrows", tally->rethrows);
        agent_json_number(out, "left_out", left_out);
        agent_json_open(out, "exceptions", '[');
        write_rows(out, tally->rows, shown);
        agent_json_close(out, ']');
        agent_json_end(out);
    } else {
        agent_line(out, "Exceptions: %" PRId64 " thrown, and %" PRId64 " rethrows", exceptions,
                   tally->rethrows);
        write_rows(out, tally->rows, shown);
        if (left_out)
            agent_line(out, "%" PRId64 " in other rows, left out by max=%" PRId64, left_out, max);
    }
}
