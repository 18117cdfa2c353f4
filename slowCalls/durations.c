#include <stdatomic.h>

#include "durations.h"
#include "watch.h"

/* As in Hook.java. Threads count in different stripes, so that they seldom share a cache line. */
enum {
    STRIPES = 16,
    STRIPE_SIZE = 4096,
    LONGEST = STRIPE_SIZE - 1,
    BUCKETS = POWERS * BUCKETS_IN_POWER
};

/* Address space alone: a page takes memory when a duration on it is first counted. */
static struct histograms {
    _Atomic int64_t numbers[WATCH_MAX_POINTS][STRIPES][STRIPE_SIZE];
} * histograms;

void *durations_reset(void)
{
    if (histograms)
        agent_clear_reserved(histograms, sizeof *histograms);
    else
        histograms = agent_reserve(sizeof *histograms);
    return histograms;
}

/* Writes only to a number that is in use, so that the other pages stay untouched. */
static int64_t take(_Atomic int64_t *number)
{
    return agent_is_delta() && *number ? atomic_exchange(number, 0) : *number;
}

static int64_t start_of(int bucket)
{
    int64_t power = INT64_C(1) << bucket / BUCKETS_IN_POWER;
    return power + (int64_t)((double)power * (bucket % BUCKETS_IN_POWER) / BUCKETS_IN_POWER);
}

void durations_take(struct durations *sum, int point)
{
    *sum = (struct durations){0};
    for (int stripe = 0; stripe < STRIPES; stripe++) {
        _Atomic int64_t *numbers = histograms->numbers[point][stripe];
        int64_t at_least = 0;
        for (int bucket = 0; bucket < BUCKETS; bucket++) {
            int64_t calls = take(&numbers[bucket]);
            sum->buckets[bucket] += calls;
            sum->calls += calls;
            at_least = calls ? start_of(bucket) : at_least;
        }
        /* A call that ends during a report with delta may leave its count to the next report. */
        int64_t longest = take(&numbers[LONGEST]);
        longest = longest > at_least ? longest : at_least;
        sum->longest = longest > sum->longest ? longest : sum->longest;
    }
}

int64_t durations_percentile(const struct durations *durations, int percent)
{
    int64_t rest = (durations->calls * percent + 99) / 100;
    for (int bucket = 0; rest > 0 && bucket + 1 < BUCKETS; bucket++) {
        rest -= durations->buckets[bucket];
        if (rest > 0)
            continue;
        int64_t middle = start_of(bucket) + (start_of(bucket + 1) - start_of(bucket)) / 2;
        return middle < durations->longest ? middle : durations->longest;
    }
    return 0;
}

int64_t durations_in_power(const struct durations *durations, int power)
{
    int64_t calls = 0;
    for (int i = 0; i < BUCKETS_IN_POWER; i++)
        calls += durations->buckets[power * BUCKETS_IN_POWER + i];
    return calls;
}
