/* Filters the rows, ranks them, and writes them in each format. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "report.h"

/* A row's count as it was read once: other threads go on counting. */
struct rank {
    const struct agent_stack *row, *thrown;
    int64_t count;
};

struct ranking {
    struct rank *ranks;
    size_t size, capacity, shown;
    int64_t exceptions, rethrows, left_out;
};

/* exclude= is about the method that throws. include= is about its callers too, since what a program
 * gets wrong is often thrown by a library. */
static bool passes(const struct agent_filter *filter, const struct agent_stack *thrown)
{
    const struct agent_filter excludes = {.exclude = filter->exclude};
    bool included = thrown->depth == 0; /* cannot be told */
    for (size_t i = 0; i < thrown->depth; i++) {
        const struct agent_method *method = thrown->frames[i].method;
        if (i == 0 && !agent_filter_method(&excludes, method->class_name, method->name))
            return false;
        included |= agent_filter_method(filter, method->class_name, method->name);
    }
    return included && agent_frames_pass(thrown->frames, thrown->depth);
}

static int largest_first(const void *a, const void *b)
{
    return AGENT_DESCENDING(((const struct rank *)a)->count, ((const struct rank *)b)->count);
}

static bool rank_rows(struct ranking *ranking, const struct agent_stack_table *rows,
                      const struct agent_filter *filter, int64_t max)
{
    for (struct agent_stack *row = NULL; (row = agent_stack_next(rows, row));) {
        struct rank rank = {row, row->data, agent_stack_take(row, COUNT)};
        if (!passes(filter, rank.thrown))
            continue;
        ranking->rethrows += agent_stack_take(row, RETHROWS);
        if (rank.count <= 0)
            continue;
        if (!agent_grow(&ranking->ranks, &ranking->capacity, ranking->size + 1, sizeof rank))
            return false;
        ranking->ranks[ranking->size++] = rank;
        ranking->exceptions += rank.count;
    }
    if (ranking->size)
        qsort(ranking->ranks, ranking->size, sizeof *ranking->ranks, largest_first);
    ranking->shown = (uint64_t)max < ranking->size ? (size_t)max : ranking->size;
    for (size_t i = ranking->shown; i < ranking->size; i++)
        ranking->left_out += ranking->ranks[i].count;
    return true;
}

static void write_text_row(struct agent_text *out, const struct rank *rank, const char *type)
{
    const struct agent_frame *handler = rank->row->depth ? rank->row->frames : NULL;
    if (handler)
        agent_line(out, "%" PRId64 " %s, caught at %s.%s(%s:%d)", rank->count, type,
                   handler->method->class_name, handler->method->name,
                   handler->method->source ? handler->method->source : "UnknownFile",
                   (int)handler->line);
    else
        agent_line(out, "%" PRId64 " %s, %s", rank->count, type,
                   strcmp(rank->row->label, NATIVE) == 0 ? "taken by native code" : UNCAUGHT);
    agent_write_stack(out, rank->thrown);
}

static void write_json_row(struct agent_text *out, const struct rank *rank, const char *type)
{
    const struct agent_frame *handler = rank->row->depth ? rank->row->frames : NULL;
    agent_json_open(out, NULL, '{');
    agent_json_class(out, type);
    agent_json_number(out, "count", rank->count);
    agent_json_text(out, "fate", handler ? "caught" : rank->row->label);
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
    agent_write_stack(out, rank->thrown);
    agent_json_close(out, '}');
}

static void write_rows(struct agent_text *out, const struct ranking *ranking)
{
    for (size_t i = 0; i < ranking->shown; i++) {
        const struct rank *rank = &ranking->ranks[i];
        char *type = *rank->thrown->label ? agent_type_name(rank->thrown->label) : NULL;
        if (agent_format() == AGENT_JSON)
            write_json_row(out, rank, type ? type : "unknown");
        else
            write_text_row(out, rank, type ? type : "unknown");
        free(type);
    }
}

void write_report(struct agent_text *out, const struct agent_stack_table *rows,
                  const struct agent_filter *filter, int64_t max, enum agent_cause cause)
{
    struct ranking ranking = {0};
    if (!rank_rows(&ranking, rows, filter, max)) {
        out->failed = true;
    } else if (agent_format_is_profile()) {
        static const struct agent_measure measures[] = {{"exceptions", AGENT_SAMPLES}, {0}};
        struct agent_profile profile = {"Exceptions thrown", AGENT_SAMPLES, .lines = true,
                                        .measures = measures};
        for (size_t i = 0; i < ranking.size; i++)
            agent_draw_stack(&profile, ranking.ranks[i].thrown, ranking.ranks[i].count);
        agent_write_profile(out, &profile);
    } else if (agent_format() == AGENT_JSON) {
        agent_json_begin(out, "report");
        agent_json_text(out, "cause", agent_cause_name(cause));
        agent_json_number(out, "count", ranking.exceptions);
        agent_json_number(out, "rethrows", ranking.rethrows);
        agent_json_number(out, "left_out", ranking.left_out);
        agent_json_open(out, "exceptions", '[');
        write_rows(out, &ranking);
        agent_json_close(out, ']');
        agent_json_end(out);
    } else {
        agent_line(out, "Exceptions: %" PRId64 " thrown, and %" PRId64 " rethrows",
                   ranking.exceptions, ranking.rethrows);
        write_rows(out, &ranking);
        if (ranking.left_out)
            agent_line(out, "%" PRId64 " in other rows, left out by max=%" PRId64, ranking.left_out,
                       max);
    }
    free(ranking.ranks);
}
