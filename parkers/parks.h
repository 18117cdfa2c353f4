/* The parks that are going on, and the sums of those that have ended. Any thread may call these. */
#ifndef PARKS_H
#define PARKS_H

#include "agent.h"

/* Returns the park's number, which is never used twice. Takes over the caller's hold on the stack.
 * With a NULL stack, it only hands out a number. If the thread's `latest` park has not ended, the
 * call is part of that same park: on JDK 25, one parkUntil method calls the other. */
uintptr_t park_begin(struct agent_stack *stack, uintptr_t latest);
/* Does nothing for a park that has ended, or that belongs to an earlier run. */
void park_end(uintptr_t number);
bool park_is_of_this_run(uintptr_t number);
void parks_finish(void);

/* A report's rows, one for each stack and class of blocker. Times are in nanoseconds. */
void add_unfinished(struct agent_table *rows, const struct agent_stack *stack, int64_t since);
void add_parks(struct agent_table *rows, const struct agent_stack_table *stacks);
void write_rows(struct agent_text *out, struct agent_table *rows, int64_t top, bool quiet,
                enum agent_cause cause);

#endif
