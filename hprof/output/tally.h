/* Counts by trace, and the ranked tables that CPU samples, CPU time and monitor time share. */
#ifndef HPROF_TALLY_H
#define HPROF_TALLY_H

#include "traces.h"

/* A tally is an agent_table of these. Locking is the caller's. */
struct row {
    struct trace *trace;
    const char *monitor; /* in monitor time: a class name, of which monitors.c keeps one copy */
    int64_t count;
    int64_t weight;    /* what ranks the rows: samples, or nanoseconds */
    int64_t inclusive; /* in CPU time: nanoseconds with those of callees */
};

/* Adds to the row with the same trace and monitor. */
void tally_add(struct agent_table *tally, const struct row *amount);
/* Returns all that a tally holds, and empties the tally. The exception is a flame graph without
 * delta: each dump replaces that file, so the tally keeps its rows. The caller finishes the
 * result. */
struct agent_table tally_take(struct agent_table *tally);

/* A new tally with a row for each callee and caller, if cpu=old wants one. */
struct agent_table tally_callers(const struct agent_table *tally);

/* The rest is for the owner of the output. */

void tally_write_samples(struct agent_table tally, double cutoff); /* and finishes the tally */
void tally_write_times(struct agent_table *tally);
void tally_write_callers(struct agent_table *pairs);
void tally_write_monitors(struct agent_table *tally);
void tally_draw(const struct agent_table *tally, struct agent_profile *profile);

#endif
