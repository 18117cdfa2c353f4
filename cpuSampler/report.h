/* The report on the samples, in each format. */
#ifndef REPORT_H
#define REPORT_H

#include "samples.h"

void write_report(struct agent_text *out, enum agent_cause cause);

#endif
