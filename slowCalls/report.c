#include <stdlib.h>

#include "durations.h"
#include "report.h"

enum {
    BAR_WIDTH = 40
};

/* A duration with three digits, in the unit that suits it. */
struct time_text {
    char text[32];
};

static struct time_text time_text(int64_t nanos)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    double amount = (double)nanos;
    int unit = 0;
    for (; amount >= 999.5 && unit < 3; unit++)
        amount /= 1000;
    struct agent_text words = {0};
    agent_appendf(&words, amount >= 999.5 ? "%.0f %s" : "%.3g %s", amount, units[unit]);
    struct time_text result;
    snprintf(result.text, sizeof result.text, "%s", words.failed ? "?" : words.bytes);
    agent_text_finish(&words);
    return result;
}

/* A row for each doubling of the duration, from the shortest call to the longest. */
static void write_histogram(struct agent_text *out, const struct durations *durations)
{
    int64_t most = 0, rest = durations->calls;
    for (int power = 0; power < POWERS; power++) {
        int64_t calls = durations_in_power(durations, power);
        most = calls > most ? calls : most;
    }
    for (int power = 0; rest > 0 && agent_format() == AGENT_TEXT; power++) {
        int64_t calls = durations_in_power(durations, power), from = INT64_C(1) << power;
        if (calls == 0 && rest == durations->calls)
            continue;
        rest -= calls;
        agent_appendf(out, "%10s to %7s %10lld%s", time_text(from).text, time_text(2 * from).text,
                      (long long)calls, calls ? "  " : "");
        for (int64_t drawn = 0; drawn * most < calls * BAR_WIDTH; drawn++)
            agent_append(out, "#", 1);
        agent_append(out, "\n", 1);
    }
}

static void write_method(struct agent_text *out, const struct agent_point *point,
                         const struct durations *durations, int64_t slow, int64_t running)
{
    const char *gaps[AGENT_POINT_GAPS];
    size_t gap_count = agent_point_gaps(point, gaps);
    int64_t median = durations_percentile(durations, 50), p99 = durations_percentile(durations, 99);
    struct time_text times[] = {time_text(settings.slower), time_text(median), time_text(p99),
                                time_text(durations->longest)};
    const struct agent_cell cells[] = {
        AGENT_STRING("at", point->name),
        AGENT_FLAG("found", point->sites),
        AGENT_NUMBER("calls", durations->calls),
        AGENT_NUMBER("slow", slow),
        AGENT_NUMBER("running", running),
        AGENT_NUMBER("p50_ns", median),
        AGENT_NUMBER("p99_ns", p99),
        AGENT_NUMBER("max_ns", durations->longest),
        AGENT_STRINGS("not_counted", gaps, gap_count),
        AGENT_STRING("#slower", times[0].text),
        AGENT_STRING("#p50", durations->calls ? times[1].text : NULL),
        AGENT_STRING("#p99", times[2].text),
        AGENT_STRING("#max", times[3].text),
        {0},
    };
    agent_write_row(out,
                    point->sites ? "{at}: {calls} calls, {slow} slower than {#slower}"
                                   "[, {running} slow and not ended]"
                                   "[; p50 {#p50}, p99 {#p99}, max {#max}]\n"
                                   "[    Not counted: {not_counted:\n    Not counted: }\n]"
                                 : "{at}: not found\n",
                    cells);
    write_histogram(out, durations);
}

static void write_methods(struct agent_text *out, const struct agent_point *points,
                          const struct findings *findings)
{
    struct durations *durations = agent_calloc(1, sizeof *durations);
    out->failed |= !durations;
    agent_begin_list(out, "methods");
    int index = 0;
    for (const struct agent_point *point = points; durations && point; point = point->next) {
        int64_t running = 0;
        for (size_t i = 0; i < findings->running_count; i++)
            running += findings->running[i].point == point;
        durations_take(durations, index);
        write_method(out, point, durations, findings->slow[index++], running);
    }
    agent_end(out);
    free(durations);
}

static void write_calls(struct agent_text *out, const char *name, const char *title,
                        const struct listed_call *calls, size_t count)
{
    agent_write_cells(out, count > 0 ? title : NULL, NULL);
    agent_begin_list(out, name);
    for (size_t i = 0; i < count && i < (size_t)settings.max; i++) {
        const struct listed_call *call = &calls[i];
        const struct agent_cell cells[] = {
            AGENT_STRING("at", call->point->name),
            AGENT_TIME("began", call->wall_time),
            AGENT_NUMBER("duration_ns", call->duration),
            AGENT_STRING("thread", call->thread),
            AGENT_IF(call->stack, AGENT_STRING("state", call->stack->label)),
            AGENT_IF(call->stack, AGENT_STACK(call->stack)),
            {0},
        };
        agent_write_row(out,
                        "{duration_ns:10.3ms} ms  {at} at {began} in thread \"{thread}\""
                        "[, now {state}]\n[{stack}]",
                        cells);
    }
    agent_end(out);
}

static int heaviest_first(const void *left, const void *right)
{
    const struct share *a = left, *b = right;
    return AGENT_DESCENDING(a->nanos, b->nanos);
}

static void draw_share(struct agent_profile *profile, const struct share *share)
{
    char leaf[64];
    snprintf(leaf, sizeof leaf, "%s%s", share->state, share->is_unfinished ? " [not ended]" : "");
    agent_draw_stack(profile, NULL, share->stack, leaf, &share->nanos);
}

/* A profile has every stack, and JSON the heaviest. Text has the tree in their place. */
static void write_stacks(struct agent_text *out, struct findings *findings,
                         struct agent_profile *profile)
{
    if (findings->share_count > 0)
        qsort(findings->shares, findings->share_count, sizeof *findings->shares, heaviest_first);
    int64_t total = 0;
    agent_begin_list(out, "stacks");
    for (size_t i = 0; i < findings->share_count; i++) {
        const struct share *share = &findings->shares[i];
        const struct agent_cell cells[] = {
            AGENT_NUMBER("time_ns", share->nanos),
            AGENT_STRING("state", share->state),
            AGENT_FLAG("ended", !share->is_unfinished),
            AGENT_STACK(share->stack),
            {0},
        };
        if (i < (size_t)settings.max)
            agent_write_row(out, NULL, cells);
        draw_share(profile, share);
        total += share->nanos;
    }
    agent_end(out);
    agent_write_cells(out, "[The slow calls took {slow_ns:.3ms} ms:\n]",
                      (struct agent_cell[]){AGENT_NUMBER("slow_ns", total), {0}});
    write_tree(out, findings, total);
}

void write_report(struct agent_text *out, JNIEnv *jni, const struct agent_point *points,
                  struct findings *findings, enum agent_cause cause)
{
    static const struct agent_measure measures[] = {{"wall", AGENT_NANOSECONDS}, {0}};
    struct agent_profile profile = {"Time in slow calls",          AGENT_NANOSECONDS,
                                    .measures = measures,          .tag = "state",
                                    .leaf_kind = AGENT_KIND_STATE, .accrues = true};
    const struct agent_cell cells[] = {
        AGENT_STRING("cause", agent_cause_name(cause)),
        AGENT_NUMBER("slower_ns", settings.slower),
        {0},
    };
    agent_points_explain(points, jni);
    agent_begin_record(out, "report");
    agent_write_cells(out, NULL, cells);
    write_methods(out, points, findings);
    write_stacks(out, findings, &profile);
    write_calls(out, "slowest", "The slowest calls:\n", findings->slowest, findings->slowest_count);
    write_calls(out, "running", "Slow calls that have not ended:\n", findings->running,
                findings->running_count);
    agent_end(out);
    agent_write_profile(out, &profile);
}
