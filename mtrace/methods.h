/* The methods that mtrace knows. They go by name, so copies of a class in several loaders add up,
 * and nothing here refers to a class or keeps it loaded. Any thread may call these. */
#ifndef METHODS_H
#define METHODS_H

#include "instrument.h"

/* A method's counters. A method that always returns normally needs only one probe, which counts
 * BOTH. With returns=n every method has only that probe, and the report shows no returns. */
enum {
    CALLS,
    RETURNS,
    BOTH,
    COUNTERS_PER_METHOD
};

/* Returns the number of the method's first counter, or -1 if it cannot have any. */
int32_t methods_add(const struct classfile_method *method, bool with_returns);
void methods_skip(void *context, const char *class_name, const struct classfile_method *method,
                  const char *reason);
/* With delta, a report leaves out what earlier ones have shown. */
void methods_report(struct agent_text *out, enum agent_cause cause, int64_t max, int64_t top);
/* For when the counters go back to 0. */
void methods_forget_reports(void);
/* Forgets everything about the methods except their counters' numbers. The probes in calls that are
 * still running go on using those numbers. */
void methods_forget(void);

#endif
