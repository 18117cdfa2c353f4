/* Statistics of pauses in constant memory, and how they are written. Times are in nanoseconds. */
#ifndef PAUSES_H
#define PAUSES_H

#include "agent.h"

enum {
    STEPS = 128,         /* buckets from one power of two to the next, so each is under 1% wide */
    BUCKETS = 57 * STEPS /* enough for INT64_MAX */
};

struct pause {
    int64_t start; /* since the agent's start */
    int64_t length;
};

/* Start from {0}. */
struct pauses {
    int64_t count, total, longest;
    int64_t unlisted; /* counted here, but not written one by one */
    int64_t buckets[BUCKETS];
};

struct summary {
    int64_t count, unlisted, total, median, p99, longest, elapsed;
};

/* These two functions make no call to the JVM and write nothing. A GC callback may therefore call
 * them, or wait for a thread that is in them. */
void pauses_add(struct pauses *pauses, int64_t length);
struct summary pauses_summarize(const struct pauses *pauses, int64_t elapsed);

void write_pause(struct agent_text *out, const struct pause *pause);
void write_summary(struct agent_text *out, const struct summary *summary, enum agent_cause cause);

#endif
