/* Ranks the rows, and writes them in each format. */
#include <stdlib.h>

#include "rows.h"

static int largest_first(const void *a, const void *b)
{
    return AGENT_DESCENDING(((const struct row *)a)->count, ((const struct row *)b)->count);
}

static void write_handler(struct agent_text *out, const struct agent_frame *handler)
{
    const struct agent_method *method = handler->method;
    const struct agent_cell cells[] = {
        AGENT_CLASS(method->class_name),
        AGENT_STRING("method", method->name),
        AGENT_STRING("file", method->source),
        AGENT_NUMBER("line", handler->line),
        AGENT_STRING("#file", method->source ? method->source : "UnknownFile"),
        {0},
    };
    agent_begin_row(out, "caught");
    agent_write_cells(out, "caught at {class}.{method}({#file}:{line})", cells);
    agent_end(out);
}

static void write_row(struct agent_text *out, const struct row *row, const char *type)
{
    static const char *const fates[] = {
        [ON_ITS_WAY] = "native", [CAUGHT] = "caught", [UNCAUGHT] = "uncaught"};
    const struct agent_cell cells[] = {
        AGENT_CLASS(type),
        AGENT_NUMBER("count", row->count),
        AGENT_STRING("fate", fates[row->fate]),
        {0},
    };
    agent_begin_row(out, NULL);
    agent_write_cells(out, "{count} {class}, ", cells);
    if (row->fate == CAUGHT)
        write_handler(out, &row->handler);
    else
        agent_write_cells(out, row->fate == UNCAUGHT ? "uncaught" : "taken by native code",
                          (struct agent_cell[]){AGENT_STRING("caught", NULL), {0}});
    agent_write_cells(out, "\n", NULL);
    write_message(out, row->example);
    agent_write_cells(out, "{stack}", (struct agent_cell[]){AGENT_STACK(row->thrown), {0}});
    write_frames(out, row->example);
    agent_end(out);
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

    static const struct agent_measure measures[] = {{"exceptions", AGENT_SAMPLES}, {0}};
    struct agent_profile profile = {"Exceptions thrown", AGENT_SAMPLES, .lines = true,
                                    .measures = measures, .accrues = true};
    const struct agent_cell cells[] = {
        AGENT_STRING("cause", agent_cause_name(cause)),
        AGENT_NUMBER("count", exceptions),
        AGENT_NUMBER("rethrows", tally->rethrows),
        AGENT_NUMBER("left_out", left_out),
        {0},
    };
    agent_begin_record(out, "report");
    agent_write_cells(out, "Exceptions: {count} thrown, and {rethrows} rethrows\n", cells);
    agent_begin_list(out, "exceptions");
    for (size_t i = 0; i < tally->count; i++) {
        const struct row *row = &tally->rows[i];
        char *type = agent_type_name(row->thrown->label);
        agent_draw_stack(&profile, NULL, row->thrown, type, &row->count);
        if (i < shown)
            write_row(out, row, type);
        free(type);
    }
    agent_end(out);
    agent_write_cells(
        out, "[{#rest} in other rows, left out by max={#max}\n]",
        (struct agent_cell[]){AGENT_NUMBER("#rest", left_out), AGENT_NUMBER("#max", max), {0}});
    agent_end(out);
    agent_write_profile(out, &profile);
}
