/* mtrace's report, as text or JSON. */
#ifndef REPORT_H
#define REPORT_H

#include "methods.h"

struct view {
    enum agent_cause cause;
    int64_t max_classes, top_methods;
};

/* Reorders the methods. */
void write_report(struct agent_text *out, struct method *methods, size_t count,
                  const struct view *view);

#endif
