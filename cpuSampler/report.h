/* The options, and how the samples are written. */
#ifndef REPORT_H
#define REPORT_H

#include "agent.h"

/* A stack's values. Its label is its thread's name, or "". Its number is 0, or the address of a
 * string constant: the thread's state, or what stands in for frames that the stack lacks. */
enum {
    SAMPLES,
    TIME
};

#define NO_FRAMES "[no Java frames]"
#define NOT_CAUGHT "[not caught running]"
#define NOT_WALKED "[not walked: " /* and why */

struct view {
    bool wall, async, by_thread;
    int64_t interval, depth, max;
};

void write_report(struct agent_text *out, const struct agent_stack_table *stacks,
                  const struct view *view, enum agent_cause cause);

#endif
