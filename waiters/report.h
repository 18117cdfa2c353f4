/* What waiters has found, and how it is written. Times are in nanoseconds. */
#ifndef REPORT_H
#define REPORT_H

#include "agent.h"

struct view {
    int64_t top;
    bool quiet;
};

/* A stack at which threads have blocked on monitors of one class. */
struct site {
    _Atomic int64_t blocked;
    const char *signature;
    const char *remark; /* what is missing from the frames, or NULL */
    size_t count;
    struct agent_frame frames[];
};

struct weighed_site {
    const struct site *site;
    int64_t blocked;
};

/* One monitor, or the sum of the freed ones of one class. */
struct row {
    const char *signature;
    int64_t freed; /* how many it sums; 0 for one monitor */
    int64_t contends, waits, timeouts, blocked, longest;
    int64_t blocked_now;     /* threads */
    const struct site *site; /* of the longest block, or NULL */
};

bool view_has_stacks(const struct view *view);
bool view_has_lines(const struct view *view); /* one for each thread and monitor */
bool view_is_profile(void);

void write_thread(struct agent_text *out, const char *name, int64_t waits, int64_t contends,
                  bool alive);
void write_monitor(struct agent_text *out, const struct row *row);
/* Sorts the rows. */
void write_ranking(struct agent_text *out, const struct view *view, struct row *rows, size_t count,
                   enum agent_cause cause);
void write_profile(struct agent_text *out, const struct weighed_site *sites, size_t count);

#endif
