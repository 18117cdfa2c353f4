/* Writes a reading of the ledger as text, JSON or a profile. */
#ifndef REPORT_H
#define REPORT_H

#include "agent.h"
#include "process.h"

struct view {
    enum agent_cause cause;
    int64_t max_sites;
    bool diff;
    int missing_probes;
};

void write_report(struct agent_text *out, struct agent_table *reading,
                  const struct process *process, const struct view *view);

#endif
