/* What counts as a finding. docs/triage.md has the same rules in a table. */
#ifndef RULES_H
#define RULES_H

#include "findings.h"

/* deadlocks.c */

void find_deadlocks(struct findings *findings, const struct evidence *evidence);

/* waits.c */

/* Does a parked thread wait for a lock or a resource, and not for its next task? */
bool is_held_up(const struct sample *sample);
/* After find_deadlocks, whose threads it does not report again. */
void find_waits(struct findings *findings, const struct evidence *evidence);
/* How many threads waited for a monitor or a lock, on average. */
double threads_at_locks(const struct evidence *evidence);

/* work.c */

struct pauses {
    int64_t count, longest;
    double share; /* of the time, from 0 to 1 */
};

void find_work(struct findings *findings, const struct evidence *evidence);
struct pauses pauses_in(const struct evidence *evidence);

/* summary.c */

/* Applies all the rules, and writes one screen of text. */
void summary_write(struct agent_text *out, const struct evidence *evidence);
/* The last lines of that text: one for each agent that did not report. */
void summary_write_unseen(struct agent_text *out, const struct evidence *evidence);

#endif
