/* mtrace's report, as text or JSON. */
#ifndef REPORT_H
#define REPORT_H

#include "agent.h"

/* A method. Each class has one of these too, with an empty name, for the sum of its methods. */
struct method {
    const char *class_name, *name, *descriptor;
    struct method *class;                   /* NULL in that of a class */
    struct agent_table methods;             /* those of a class, by name and descriptor */
    int32_t first_counter;                  /* -1 if it has none */
    bool shows_returns;                     /* false with returns=n */
    bool traced, intrinsic;                 /* these two, and the next, are since the start */
    const char *skipped;                    /* why, or NULL */
    int64_t calls, returns;                 /* in this report */
    int64_t earlier_calls, earlier_returns; /* with delta, in all the reports before it */

    /* For the report's own use. */
    unsigned lists;
    struct method *below;       /* in the ranking */
    struct method *next, *last; /* from a class through its called methods */
};

void write_report(struct agent_text *out, struct agent_table *classes, enum agent_cause cause,
                  int64_t max_classes, int64_t top_methods);

#endif
