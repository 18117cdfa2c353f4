/* A histogram of durations for each point, which Hook.java fills. A bucket is a 64th of a power of
 * two wide, so its middle is within 0.8% of each duration in it. */
#ifndef DURATIONS_H
#define DURATIONS_H

#include <stdbool.h>
#include <stdint.h>

enum {
    POWERS = 63,
    BUCKETS_IN_POWER = 64
};

struct durations {
    int64_t calls, longest;
    int64_t buckets[POWERS * BUCKETS_IN_POWER];
};

/* Empties the histograms, and returns their address for the hook, or NULL. A probe can outlast the
 * run, so the memory is never given back. */
void *durations_reset(void);
/* For a report. With the option delta, the next report begins from nothing. */
void durations_take(struct durations *sum, int point);

/* The duration that this percentage of the calls does not exceed; 0 if there are no calls. */
int64_t durations_percentile(const struct durations *durations, int percent);
/* How many calls took from 2 to that power of nanoseconds, up to twice as long. */
int64_t durations_in_power(const struct durations *durations, int power);

#endif
