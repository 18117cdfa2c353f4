/* What the life cycle tells report.c. Each run has a scope. */
#ifndef PROFILE_SCOPE_H
#define PROFILE_SCOPE_H

#include "agent_report.h"

struct agent_scope {
    bool delta;
    struct agent_filter stacks; /* under= is its include, and notUnder= its exclude */
    _Atomic bool has_matched;   /* has a stack had a frame that under= names? */
    _Atomic int64_t since;
};

/* Makes a scope the one in force. NULL for none. */
void agent_scope_use(struct agent_scope *scope);

#endif
