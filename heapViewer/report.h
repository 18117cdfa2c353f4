/* A count of the heap, and how it is written. */
#ifndef REPORT_H
#define REPORT_H

#include "agent.h"

enum {
    UNTAGGED = 0
};

struct row {
    char *signature; /* NULL if the class is not known */
    struct agent_amount now, before;
};

struct census {
    struct row *rows; /* by the tag of the class */
    size_t count;
};

struct view {
    enum agent_cause cause;
    int64_t max_rows;
    bool diff;
    const struct agent_filter *filter;
};

void write_census(struct agent_text *out, const struct census *census,
                  const struct census *previous, const struct view *view);

#endif
