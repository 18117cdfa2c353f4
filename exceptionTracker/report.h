/* exceptionTracker's rows, and the report that is made of them. */
#ifndef REPORT_H
#define REPORT_H

#include "agent.h"

/* A row is a struct agent_stack. Its data is the stack of the first throw, whose label is the
 * exception's signature. Its one frame is the handler; with none, its label is one of these two. */
#define UNCAUGHT "uncaught"
#define NATIVE "native"

/* A row's values. */
enum {
    COUNT,
    RETHROWS
};

/* Adds the `max` largest rows that pass the filter, or in a profile all that do. */
void write_report(struct agent_text *out, const struct agent_stack_table *rows,
                  const struct agent_filter *filter, int64_t max, enum agent_cause cause);

#endif
