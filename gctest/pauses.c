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
    const struct agent_cell cells[] = {
        AGENT_NUMBER("start_ns", pause->start),
        AGENT_NUMBER("length_ns", pause->length),
        {0},
    };
    agent_write_record(out, "pause",
                       "GarbageCollectionStart...\n"
                       "GarbageCollectionFinish...\n"
                       "post-GarbageCollectionFinish actions...\n",
                       cells);
}

void write_summary(struct agent_text *out, const struct summary *summary, enum agent_cause cause)
{
    double share = summary->elapsed ? (double)summary->total / (double)summary->elapsed : 0;
    const struct agent_cell cells[] = {
        AGENT_STRING("cause", agent_cause_name(cause)),
        AGENT_NUMBER("pauses", summary->count),
        AGENT_NUMBER("unlisted", summary->unlisted),
        AGENT_NUMBER("total_ns", summary->total),
        AGENT_NUMBER("median_ns", summary->median),
        AGENT_NUMBER("p99_ns", summary->p99),
        AGENT_NUMBER("longest_ns", summary->longest),
        AGENT_NUMBER("elapsed_ns", summary->elapsed),
        AGENT_REAL("share", share),
        AGENT_REAL("#percent", 100 * share),
        {0},
    };
    agent_write_record(
        out, "summary",
        "GC pauses: {pauses}, total {total_ns:.3ms} ms, {#percent:.1}% of {elapsed_ns:.3s} s\n"
        "Median {median_ns:.3ms} ms, 99th percentile {p99_ns:.3ms} ms, "
        "longest {longest_ns:.3ms} ms\n"
        "[{unlisted} pauses are counted but not listed: the output fell behind\n]",
        cells);
}
