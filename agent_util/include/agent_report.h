/* What a report covers: the common options delta, under= and notUnder=. An agent that heeds them
 * says so in the member `takes` of its struct agent. */
#ifndef AGENT_REPORT_H
#define AGENT_REPORT_H

#include "agent_stacks.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    AGENT_TAKES_DELTA = 1 << 0,
    AGENT_TAKES_UNDER = 1 << 1
};

/* Does each report cover only the time since the one before? */
bool agent_is_delta(void);
/* From when the next report counts, on agent_now's clock: the start, or with delta the report
 * before. 0 for a report that stands alone. */
int64_t agent_report_since(void);
/* What to report of a running total: all of it, or with delta what it has gained, if anything. Once
 * in each report, for each total. The key is an address that stands for it throughout the run. */
int64_t agent_delta(const void *key, int64_t total);

/* Has the user given under= or notUnder=, and does a stack pass them? Any thread may ask. A profile
 * asks for itself, as stacks are added to it. */
bool agent_filters_stacks(void);
bool agent_frames_pass(const struct agent_frame *frames, size_t count);

#ifdef __cplusplus
}
#endif

#endif
