#include <inttypes.h>

#include "pauses.h"

/* A bucket holds the lengths that agree in their eight leading bits. */
static int64_t bucket_of(int64_t length)
{
    int64_t shift = 0;
    while (length >> shift >= 2L * STEPS)
        shift++;
    return shift * STEPS + (length >> shift);
}

static int64_t longest_in(int64_t bucket)
{
    int64_t shift = bucket < STEPS ? 0 : bucket / STEPS - 1;
    return (bucket - shift * STEPS) << shift | ((INT64_C(1) << shift) - 1);
}

void pauses_add(struct pauses *pauses, int64_t length)
{
    pauses->count++;
    pauses->total += length;
    pauses->buckets[bucket_of(length)]++;
    if (length > pauses->longest)
        pauses->longest = length;
}

/* The length that this share of the pauses does not exceed. */
static int64_t percentile(const struct pauses *pauses, int percent)
{
    int64_t bucket = 0, seen = pauses->buckets[0];
    while (seen * 100 < pauses->count * percent)
        seen += pauses->buckets[++bucket];
    return longest_in(bucket) < pauses->longest ? longest_in(bucket) : pauses->longest;
}

struct summary pauses_summarize(const struct pauses *pauses, int64_t elapsed)
{
    return (struct summary){
        .count = pauses->count,
        .unlisted = pauses->unlisted,
        .total = pauses->total,
        .median = percentile(pauses, 50),
        .p99 = percentile(pauses, 99),
        .longest = pauses->longest,
        .elapsed = elapsed,
    };
}

void write_pause(struct agent_text *out, const struct pause *pause)
{
    if (agent_format() == AGENT_JSON) {
        agent_json_begin(out, "pause");
        agent_json_number(out, "start_ns", pause->start);
        agent_json_number(out, "length_ns", pause->length);
        agent_json_end(out);
    } else {
        agent_line(out, "GarbageCollectionStart...");
        agent_line(out, "GarbageCollectionFinish...");
        agent_line(out, "post-GarbageCollectionFinish actions...");
    }
}

static double millis(int64_t nanos)
{
    return (double)nanos / 1e6;
}

void write_summary(struct agent_text *out, const struct summary *summary, enum agent_cause cause)
{
    double share = summary->elapsed ? (double)summary->total / (double)summary->elapsed : 0;
    if (agent_format() == AGENT_JSON) {
        agent_json_begin(out, "summary");
        agent_json_text(out, "cause", agent_cause_name(cause));
        agent_json_number(out, "pauses", summary->count);
        agent_json_number(out, "unlisted", summary->unlisted);
        agent_json_number(out, "total_ns", summary->total);
        agent_json_number(out, "median_ns", summary->median);
        agent_json_number(out, "p99_ns", summary->p99);
        agent_json_number(out, "longest_ns", summary->longest);
        agent_json_number(out, "elapsed_ns", summary->elapsed);
        agent_json_real(out, "share", share);
        agent_json_end(out);
        return;
    }
    agent_line(out, "GC pauses: %" PRId64 ", total %.3f ms, %.1f%% of %.3f s", summary->count,
               millis(summary->total), 100 * share, millis(summary->elapsed) / 1000);
    agent_line(out, "Median %.3f ms, 99th percentile %.3f ms, longest %.3f ms",
               millis(summary->median), millis(summary->p99), millis(summary->longest));
    if (summary->unlisted)
        agent_line(out, "%" PRId64 " pauses are counted but not listed: the output fell behind",
                   summary->unlisted);
}
