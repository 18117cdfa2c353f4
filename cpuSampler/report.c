/* Sums the stacks by method and by thread, and writes them in each format. */
#include "report.h"

#include <stdatomic.h>
#include <string.h>

#include "callers.h"

#define NOTABLE_PERCENT 1

/* A stack's values as they were read once, or the sum of a method or a thread. */
struct row {
    const struct agent_stack *stack;
    const struct agent_method *method; /* NULL in the row of a stack that has no frames */
    int64_t samples, self, total;      /* `total` includes the time of the method's callees */
    struct agent_table callers;        /* of a method */
};

struct summary {
    struct agent_table stacks, methods, threads, states;
    int64_t samples, time, unwalked, time_in_older_code;
    int64_t idle_time, unjudged_time; /* these two are in none of the other sums */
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
static struct row *add_to(struct agent_table *table, const void *key, size_t size, struct row more)
{
    struct row *row = agent_table_put(table, key, size, sizeof *row);
    if (row && row->stack != more.stack)
        *row = (struct row){more.stack,
                            more.method,
                            row->samples + more.samples,
                            row->self + more.self,
                            row->total + more.total,
                            row->callers};
    return row;
}

static void add_stack(struct summary *summary, struct row row)
{
    const struct agent_stack *stack = row.stack;
    const char *label = label_of(stack), *thread = thread_of(stack);
    add_to(&summary->stacks, &stack, sizeof(void *), row);
    if (thread && view.by_thread)
        add_to(&summary->threads, thread, strlen(thread), row);
    if (view.wall)
        add_to(&summary->states, label, strlen(label), row);
    const char *no_frames = stack->remark ? stack->remark : label;
    if (stack->depth == 0)
        add_to(&summary->methods, no_frames, strlen(no_frames), row);
    for (size_t i = 0; i < stack->depth; i++) {
        const struct agent_method *method = stack->frames[i].method;
        struct row part = {stack, method, i ? 0 : row.samples, i ? 0 : row.self,
                           .total = row.total};
        struct row *sum = add_to(&summary->methods, &method, sizeof(void *), part);
        if (sum && i == 0)
            callers_add(&sum->callers, stack, row.self);
    }
    summary->samples += row.samples;
    summary->time += row.self;
    summary->unwalked += agent_starts_with(label, NOT_WALKED) ? row.samples : 0;
}

static int by_time(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    int order = AGENT_DESCENDING(a->self, b->self);
    return order ? order : AGENT_DESCENDING(a->total, b->total);
}

static double percent_of(int64_t part, int64_t whole)
{
    return whole ? 100 * (double)part / (double)whole : 0;
}

/* The row of a method, of a state or of a thread. */
static void write_sum(struct agent_text *out, struct row *row, bool of_methods, int64_t all_time)
{
    const struct agent_method *method = row->method;
    const char *name = method ? method->name : agent_table_key(row);
    const struct agent_cell cells[] = {
        AGENT_NUMBER("samples", row->samples),
        AGENT_NUMBER("time_ns", row->self),
        AGENT_IF(of_methods, AGENT_NUMBER("total_ns", row->total)),
        AGENT_IF(of_methods, AGENT_CLASS(method ? method->class_name : NULL)),
        AGENT_STRING(of_methods ? "method" : "name", name),
        AGENT_IF(of_methods, AGENT_STRING("descriptor", method ? method->descriptor : NULL)),
        AGENT_REAL("#self", percent_of(row->self, all_time)),
        AGENT_REAL("#total", percent_of(row->total, all_time)),
        {0},
    };
    agent_begin_row(out, NULL);
    agent_write_cells(
        out, "{#self:6.1}% {#total:6.1}% {time_ns:10.1ms}  [{class}.][{method}][{name}]\n", cells);
    if (of_methods)
        callers_write(out, &row->callers, all_time);
    agent_end(out);
}

/* Text has no list of stacks. */
static void write_stack(struct agent_text *out, const struct row *row)
{
    const struct agent_cell cells[] = {
        AGENT_NUMBER("samples", row->samples),
        AGENT_NUMBER("time_ns", row->self),
        AGENT_STRING("thread", thread_of(row->stack)),
        AGENT_STRING("label", *label_of(row->stack) ? label_of(row->stack) : NULL),
        AGENT_STACK(row->stack),
        {0},
    };
    agent_write_row(out, NULL, cells);
}

static void write_list(struct agent_text *out, const char *name, const char *title,
                       struct agent_table *table, const struct summary *summary)
{
    int64_t max = view.max;
    agent_table_sort(table, by_time);
    if (agent_table_count(table) > 0)
        agent_write_cells(out, "[   self   total         ms  {#title}\n]",
                          (struct agent_cell[]){AGENT_STRING("#title", title), {0}});
    agent_begin_list(out, name);
    for (struct row *row = agent_table_first(table); row && max-- > 0;
         row = agent_table_next(row)) {
        if (table == &summary->stacks)
            write_stack(out, row);
        else
            write_sum(out, row, table == &summary->methods, summary->time);
    }
    agent_end(out);
}

static double idle_percent(const struct summary *summary)
{
    return percent_of(summary->idle_time, summary->idle_time + summary->time);
}

static double older_code_percent(const struct summary *summary)
{
    double percent = percent_of(summary->time_in_older_code, summary->time);
    return percent >= NOTABLE_PERCENT ? percent : 0;
}

/* What the figures lack, or where they may mislead. */
static void write_caveats(struct agent_text *out, const struct summary *summary)
{
    const struct agent_cell cells[] = {
        AGENT_FLAG("biased", !view.async),
        AGENT_STRING("#obstacle", view.obstacle),
        AGENT_NUMBER("idle_ns", summary->idle_time),
        AGENT_REAL("#idle", idle_percent(summary)),
        AGENT_NUMBER("unjudged_ns", summary->unjudged_time),
        AGENT_NUMBER("older_code_ns", summary->time_in_older_code),
        AGENT_REAL("#older", older_code_percent(summary)),
        {0},
    };
    agent_write_cells(
        out,
        "[{biased}Biased: stacks are taken only at safepoints, so the time of running code may go "
        "to another method.\n]"
        "[The sampler without that bias needs {#obstacle}.\n]"
        "[Left out: {idle_ns:.3s} s, {#idle:.1}% of all, in threads that waited for work. The "
        "option idle shows them.\n]"
        "[Left out: {unjudged_ns:.3s} s in samples that were not walked, so that the filters could "
        "not judge them.\n]"
        "[Partly biased: {#older:.0}% of the time is in code that was compiled before the agent "
        "started.\nThere the time of an inlined method may go to its caller, or to a neighbour.\n]",
        cells);
}

static void write_summary(struct agent_text *out, struct summary *summary, enum agent_cause cause)
{
    const struct agent_cell cells[] = {
        AGENT_STRING("cause", agent_cause_name(cause)),
        AGENT_STRING("mode", view.wall ? "wall" : "cpu"),
        AGENT_FLAG("async", view.async),
        AGENT_NUMBER("interval_ns", view.interval),
        AGENT_NUMBER("samples", summary->samples),
        AGENT_NUMBER("time_ns", summary->time),
        AGENT_NUMBER("unwalked", summary->unwalked),
        AGENT_STRING("#clock", view.wall ? "Elapsed" : "CPU"),
        AGENT_FLAG("#plural", summary->samples != 1),
        {0},
    };
    agent_begin_record(out, "report");
    agent_write_cells(out,
                      "{#clock} time: {time_ns:.3s} s in {samples} sample[{#plural}s]"
                      "[, {unwalked} not walked]\n",
                      cells);
    write_caveats(out, summary);
    write_list(out, "methods", "method", &summary->methods, summary);
    write_list(out, "states", "state", &summary->states, summary);
    write_list(out, "threads", "thread", &summary->threads, summary);
    write_list(out, "stacks", NULL, &summary->stacks, summary);
    agent_end(out);
}

/* A profile has its caveats in its title. */
static void append_title(struct agent_text *title, const struct summary *summary)
{
    agent_appendf(title, "%s time", view.wall ? "Elapsed" : "CPU");
    if (!view.async)
        agent_appendf(title, ", with safepoint bias");
    if (older_code_percent(summary) > 0)
        agent_appendf(title, ", %.0f%% of it in older code that may misplace inlined methods",
                      older_code_percent(summary));
    if (summary->idle_time)
        agent_appendf(title, ", without the %.1f%% that was idle", idle_percent(summary));
    if (summary->unjudged_time)
        agent_appendf(title, ", without %.3f s that was not walked",
                      (double)summary->unjudged_time / 1e9);
}

static void draw(struct agent_text *out, const struct summary *summary)
{
    struct agent_text title = {0};
    append_title(&title, summary);
    const struct agent_measure measures[] = {
        {"samples", AGENT_SAMPLES}, {view.wall ? "wall" : "cpu", AGENT_NANOSECONDS}, {0}};
    struct agent_profile profile = {title.failed ? "" : title.bytes,
                                    AGENT_NANOSECONDS,
                                    .measures = measures,
                                    .drawn = TIME,
                                    .tag = "state",
                                    .root_kind = AGENT_KIND_THREAD,
                                    .leaf_kind = AGENT_KIND_STATE,
                                    .accrues = true};
    for (struct row *row = agent_table_first(&summary->stacks); row; row = agent_table_next(row)) {
        const struct agent_stack *stack = row->stack;
        const char *thread = thread_of(stack);
        struct agent_text root = {0};
        if (thread)
            agent_appendf(&root, "[%s]%s", thread, stack->remark ? stack->remark : "");
        profile.failed |= root.failed;
        agent_draw_stack(&profile, root.bytes, stack, state_of(stack),
                         (int64_t[]){row->samples, row->self});
        agent_text_finish(&root);
    }
    agent_write_profile(out, &profile);
    agent_text_finish(&title);
}

void write_report(struct agent_text *out, enum agent_cause cause)
{
    struct summary summary = {0};
    summary.unjudged_time = agent_is_delta() ? atomic_exchange(&unjudged_time, 0) : unjudged_time;
    for (struct agent_stack *s = NULL; (s = agent_stack_next(sampled_stacks, s));) {
        int64_t samples = agent_stack_take(s, SAMPLES), time = agent_stack_take(s, TIME);
        summary.time_in_older_code += agent_stack_take(s, TIME_IN_OLDER_CODE);
        if (strcmp(label_of(s), IDLE) == 0)
            summary.idle_time += time;
        else if (samples || time)
            add_stack(&summary, (struct row){s, NULL, samples, time, .total = time});
    }
    draw(out, &summary);
    write_summary(out, &summary, cause);
    for (struct row *row = agent_table_first(&summary.methods); row; row = agent_table_next(row))
        agent_table_finish(&row->callers);
    agent_table_finish(&summary.stacks);
    agent_table_finish(&summary.methods);
    agent_table_finish(&summary.threads);
    agent_table_finish(&summary.states);
}
