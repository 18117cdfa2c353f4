#include <inttypes.h>

#include "output.h"
#include "tally.h"

#define MILLISECOND INT64_C(1000000)

void tally_add(struct agent_table *tally, const struct row *amount)
{
    const void *key[] = {amount->trace, amount->monitor};
    struct row *row = agent_table_put(tally, key, sizeof key, sizeof *row);
    if (!row)
        return;
    row->trace = amount->trace;
    row->monitor = amount->monitor;
    row->count += amount->count;
    row->weight += amount->weight;
    row->inclusive += amount->inclusive;
}

struct agent_table tally_take(struct agent_table *tally)
{
    struct agent_table taken = *tally;
    *tally = (struct agent_table){0};
    if (settings.flame && !agent_is_delta()) {
        for (const struct row *row = agent_table_first(&taken); row; row = agent_table_next(row))
            tally_add(tally, row);
    }
    return taken;
}

static int by_weight(const void *a, const void *b)
{
    return AGENT_DESCENDING(((const struct row *)a)->weight, ((const struct row *)b)->weight);
}

static int by_count(const void *a, const void *b)
{
    return AGENT_DESCENDING(((const struct row *)a)->count, ((const struct row *)b)->count);
}

static double share(int64_t part, int64_t total)
{
    return total ? (double)part / (double)total : 0;
}

/* Sorts the rows, drops those below the cutoff, and writes the traces of the rest. Returns the
 * weight of them all. */
static int64_t rank(struct agent_table *tally, double cutoff)
{
    int64_t total = 0;
    for (const struct row *row = agent_table_first(tally); row; row = agent_table_next(row))
        total += row->weight;
    agent_table_sort(tally, by_weight);
    output_catch_up();
    for (struct row *row = agent_table_first(tally), *next; row; row = next) {
        next = agent_table_next(row);
        if (share(row->weight, total) < cutoff)
            agent_table_remove(tally, row);
        else
            trace_write(row->trace);
    }
    return total;
}

static void write_rows(const struct agent_table *tally, int64_t total, const char *subject)
{
    if (agent_table_count(tally) > 0)
        agent_line(output, "rank   self  accum   count trace %s", subject);
    unsigned place = 0;
    int64_t sum = 0;
    for (const struct row *row = agent_table_first(tally); row; row = agent_table_next(row)) {
        sum += row->weight;
        agent_appendf(output, "%4u %5.2f%% %5.2f%% %7" PRId64 " %5u ", ++place,
                      100 * share(row->weight, total), 100 * share(sum, total), row->count,
                      trace_serial(row->trace));
        const struct frame *top = row->trace ? row->trace->frame : NULL;
        if (row->monitor)
            agent_line(output, "%s (Java)", row->monitor);
        else if (top)
            agent_line(output, "%s.%s", top->method.class_name, top->method.name);
        else
            agent_line(output, "<empty trace>");
        output_spill();
    }
}

static void write_cpu_table(const struct agent_table *tally, const char *name, int64_t total,
                            int64_t unit)
{
    agent_line(output, "%s BEGIN (total = %" PRId64 ") %s", name, total / unit, output_date());
    write_rows(tally, total, "method");
    agent_line(output, "%s END", name);
}

void tally_write_samples(struct agent_table tally, double cutoff)
{
    int64_t total = rank(&tally, cutoff);
    if (settings.binary) {
        put_record(output, RECORD_CPU_SAMPLES, 8 + 8 * agent_table_count(&tally));
        PUT_U4(output, saturated(total), agent_table_count(&tally));
        for (const struct row *row = agent_table_first(&tally); row; row = agent_table_next(row))
            PUT_U4(output, saturated(row->count), trace_serial(row->trace));
    } else {
        write_cpu_table(&tally, "CPU SAMPLES", total, 1);
    }
    agent_table_finish(&tally);
}

void tally_write_times(struct agent_table *tally)
{
    write_cpu_table(tally, "CPU TIME (ms)", rank(tally, settings.cutoff), MILLISECOND);
}

void tally_write_monitors(struct agent_table *tally)
{
    int64_t total = rank(tally, settings.cutoff);
    if (total < MILLISECOND)
        return;
    agent_line(output, "MONITOR TIME BEGIN (total = %" PRId64 " ms) %s", total / MILLISECOND,
               output_date());
    write_rows(tally, total, "monitor");
    agent_line(output, "MONITOR TIME END");
}

static void write_method(const struct trace *trace, const char *unknown)
{
    if (!trace || !trace->frame) {
        agent_appendf(output, " %s", unknown);
        return;
    }
    const struct agent_method *method = &trace->frame->method;
    const char *parts[] = {" ", method->class_name, ".", method->name, method->descriptor};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        agent_append_name(output, parts[i], i ? " " : "");
}

/* The two innermost frames, on no thread in particular. */
static struct trace *pair_of(const struct trace *trace)
{
    struct trace *pair = trace_empty(0);
    if (trace && trace->length > 1)
        pair = trace_call(pair, trace->caller->frame, 2);
    return trace && trace->frame ? trace_call(pair, trace->frame, 2) : pair;
}

struct agent_table tally_callers(const struct agent_table *tally)
{
    struct agent_table pairs = {0};
    for (const struct row *row = agent_table_first(tally); row; row = agent_table_next(row)) {
        if (settings.old && row->count > 0)
            tally_add(&pairs, &(struct row){pair_of(row->trace), .count = row->count,
                                            .inclusive = row->inclusive});
    }
    return pairs;
}

void tally_write_callers(struct agent_table *pairs)
{
    agent_table_sort(pairs, by_count);
    agent_line(output, "count callee caller time");
    for (const struct row *row = agent_table_first(pairs); row; row = agent_table_next(row)) {
        agent_appendf(output, "%" PRId64, row->count);
        write_method(row->trace, "<unknown callee>");
        write_method(row->trace ? row->trace->caller : NULL, "<unknown caller>");
        agent_appendf(output, " %" PRId64 "\n", row->inclusive / MILLISECOND);
        output_spill();
    }
}

void tally_draw(const struct agent_table *tally, struct agent_profile *profile)
{
    for (const struct row *row = agent_table_first(tally); row; row = agent_table_next(row))
        trace_draw(profile, row->trace, NULL, (int64_t[]){row->count, row->weight});
}
