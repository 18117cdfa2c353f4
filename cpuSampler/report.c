/* Sums the stacks by method and by thread, and writes them in each format. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "report.h"

/* A stack's values as they were read once, or the sum of a method or a thread. */
struct row {
    const struct agent_stack *stack;
    const struct agent_method *method; /* NULL in the row of a stack that has no frames */
    int64_t samples, self, total;      /* `total` includes the time of the method's callees */
};

struct summary {
    struct agent_table stacks, methods, threads, states;
    int64_t samples, time, unwalked;
};

static const char *thread_of(const struct agent_stack *stack)
{
    return *stack->label ? stack->label : NULL;
}

static const char *state_of(const struct agent_stack *stack)
{
    return (const char *)(intptr_t)stack->number; /* NOLINT(performance-no-int-to-ptr) */
}

static const char *label_of(const struct agent_stack *stack)
{
    if (state_of(stack))
        return state_of(stack);
    return stack->depth ? "" : stack->remark ? stack->remark : NO_FRAMES;
}

/* A method that recurses is in a stack many times, and is given its time once. */
static void add_to(struct agent_table *table, const void *key, size_t size, struct row more)
{
    struct row *row = agent_table_put(table, key, size, sizeof *row);
    if (row && row->stack != more.stack)
        *row = (struct row){more.stack, more.method, row->samples + more.samples,
                            row->self + more.self, row->total + more.total};
}

static void add_stack(struct summary *summary, struct row row, const struct view *view)
{
    const struct agent_stack *stack = row.stack;
    const char *label = label_of(stack), *thread = thread_of(stack);
    add_to(&summary->stacks, &stack, sizeof(void *), row);
    if (thread && view->by_thread)
        add_to(&summary->threads, thread, strlen(thread), row);
    if (view->wall)
        add_to(&summary->states, label, strlen(label), row);
    const char *no_frames = stack->remark ? stack->remark : label;
    if (stack->depth == 0)
        add_to(&summary->methods, no_frames, strlen(no_frames), row);
    for (size_t i = 0; i < stack->depth; i++) {
        const struct agent_method *method = stack->frames[i].method;
        add_to(&summary->methods, &method, sizeof(void *),
               (struct row){stack, method, i ? 0 : row.samples, i ? 0 : row.self, row.total});
    }
    summary->samples += row.samples;
    summary->time += row.self;
    summary->unwalked += strncmp(label, NOT_WALKED, strlen(NOT_WALKED)) == 0 ? row.samples : 0;
}

static int by_time(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    int order = AGENT_DESCENDING(a->self, b->self);
    return order ? order : AGENT_DESCENDING(a->total, b->total);
}

/* Sorts a table, and begins a walk of its rows. */
static const struct row *largest(struct agent_table *table)
{
    agent_table_sort(table, by_time);
    return agent_table_first(table);
}

static void write_text_table(struct agent_text *out, const char *title, struct agent_table *table,
                             const struct summary *summary, int64_t max)
{
    double percent = summary->time ? 100 / (double)summary->time : 0;
    const struct row *row = largest(table);
    if (row)
        agent_line(out, "   self   total         ms  %s", title);
    for (; row && max-- > 0; row = agent_table_next(row))
        agent_line(out, "%6.1f%% %6.1f%% %10.1f  %s%s%s", (double)row->self * percent,
                   (double)row->total * percent, (double)row->self / 1e6,
                   row->method ? row->method->class_name : "", row->method ? "." : "",
                   row->method ? row->method->name : (const char *)agent_table_key(row));
}

static void write_text(struct agent_text *out, struct summary *summary, const struct view *view)
{
    agent_appendf(out, "%s time: %.3f s in %" PRId64 " sample%s", view->wall ? "Elapsed" : "CPU",
                  (double)summary->time / 1e9, summary->samples, summary->samples == 1 ? "" : "s");
    if (view->async)
        agent_appendf(out, ", %" PRId64 " not walked", summary->unwalked);
    agent_append(out, "\n", 1);
    write_text_table(out, "method", &summary->methods, summary, view->max);
    write_text_table(out, "state", &summary->states, summary, view->max);
    write_text_table(out, "thread", &summary->threads, summary, view->max);
}

static void write_json_list(struct agent_text *out, const char *key, struct agent_table *table,
                            const struct summary *summary, const struct view *view)
{
    int64_t max = view->max;
    agent_json_open(out, key, '[');
    for (const struct row *row = largest(table); row && max-- > 0; row = agent_table_next(row)) {
        agent_json_open(out, NULL, '{');
        agent_json_number(out, "samples", row->samples);
        agent_json_number(out, "time_ns", row->self);
        if (table == &summary->stacks) {
            agent_json_text(out, "thread", thread_of(row->stack));
            agent_json_text(out, "label", *label_of(row->stack) ? label_of(row->stack) : NULL);
            agent_write_stack(out, row->stack);
        } else if (table == &summary->methods) {
            agent_json_number(out, "total_ns", row->total);
            agent_json_class(out, row->method ? row->method->class_name : NULL);
            agent_json_text(out, "method", row->method ? row->method->name : agent_table_key(row));
            agent_json_text(out, "descriptor", row->method ? row->method->descriptor : NULL);
        } else {
            agent_json_text(out, "name", agent_table_key(row));
        }
        agent_json_close(out, '}');
    }
    agent_json_close(out, ']');
}

static void write_json(struct agent_text *out, struct summary *summary, const struct view *view,
                       enum agent_cause cause)
{
    agent_json_begin(out, "report");
    agent_json_text(out, "cause", agent_cause_name(cause));
    agent_json_text(out, "mode", view->wall ? "wall" : "cpu");
    agent_json_bool(out, "async", view->async);
    agent_json_number(out, "interval_ns", view->interval);
    agent_json_number(out, "samples", summary->samples);
    agent_json_number(out, "time_ns", summary->time);
    agent_json_number(out, "unwalked", summary->unwalked);
    write_json_list(out, "methods", &summary->methods, summary, view);
    write_json_list(out, "states", &summary->states, summary, view);
    write_json_list(out, "threads", &summary->threads, summary, view);
    write_json_list(out, "stacks", &summary->stacks, summary, view);
    agent_json_end(out);
}

static void draw(struct agent_text *out, const struct summary *summary, const struct view *view)
{
    const struct agent_measure measures[] = {
        {"samples", AGENT_SAMPLES}, {view->wall ? "wall" : "cpu", AGENT_NANOSECONDS}, {0}};
    struct agent_profile profile = {view->wall ? "Elapsed time" : "CPU time", AGENT_NANOSECONDS,
                                    .measures = measures, .drawn = TIME, .tag = "state"};
    for (struct row *row = agent_table_first(&summary->stacks); row; row = agent_table_next(row)) {
        const struct agent_stack *stack = row->stack;
        const char *thread = thread_of(stack);
        struct agent_text root = {0};
        if (thread)
            agent_appendf(&root, "[%s]%s", thread, stack->remark ? stack->remark : "");
        profile.failed |= root.failed;
        agent_draw_stack_between(&profile, thread ? root.bytes : stack->remark, stack,
                                 state_of(stack), (int64_t[]){row->samples, row->self});
        agent_text_finish(&root);
    }
    agent_write_profile(out, &profile);
}

void write_report(struct agent_text *out, const struct agent_stack_table *stacks,
                  const struct view *view, enum agent_cause cause)
{
    struct summary summary = {0};
    for (struct agent_stack *s = NULL; (s = agent_stack_next(stacks, s));) {
        int64_t samples = agent_stack_take(s, SAMPLES), time = agent_stack_take(s, TIME);
        if (samples || time)
            add_stack(&summary, (struct row){s, NULL, samples, time, time}, view);
    }
    if (agent_format_is_profile())
        draw(out, &summary, view);
    else if (agent_format() == AGENT_JSON)
        write_json(out, &summary, view, cause);
    else
        write_text(out, &summary, view);
    agent_table_finish(&summary.stacks);
    agent_table_finish(&summary.methods);
    agent_table_finish(&summary.threads);
    agent_table_finish(&summary.states);
}
