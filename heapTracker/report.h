/* How the sites are written. */
#ifndef REPORT_H
#define REPORT_H

#include "allocations.h"

#define BIAS "this JVM has no count of a thread's bytes, so estimates are biased"

struct view {
    enum agent_cause cause;
    int64_t max_sites;
    int64_t interval; /* bytes between samples; 0 if the amounts are exact */
    bool biased;      /* the JVM's sampler has the fault that BIAS tells of */
    const char *note; /* why the report has no site, or NULL */
    bool types, diff, allocated;
};

/* Reorders the array. */
void write_report(struct agent_text *out, const struct allocation_site **sites, size_t count,
                  const struct view *view);

#endif
