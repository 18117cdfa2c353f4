/* What the life cycle tells report.c. Each run has a scope. */
#ifndef PROFILE_SCOPE_H
#define PROFILE_SCOPE_H

#include "agent_report.h"

struct agent_scope {
    bool delta;
    const char *under, *not_under;
    _Atomic bool has_matched; /* under= */
    _Atomic int64_t since;
    struct agent_table totals; /* as last reported, by agent_delta's key */
};

/* Makes a scope the one in force. NULL for none. */
void agent_scope_use(struct agent_scope *scope);
/* After the last report. */
void agent_scope_warn_unused(const struct agent_scope *scope);

#endif
