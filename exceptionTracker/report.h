/* How exceptionTracker's rows are written. */
#ifndef REPORT_H
#define REPORT_H

#include "rows.h"

/* Adds the `max` largest rows, or in a profile all. Sorts the tally. */
void write_report(struct agent_text *out, struct tally *tally, int64_t max, enum agent_cause cause);

#endif
