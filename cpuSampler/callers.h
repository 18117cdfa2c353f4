/* Who called the method in which a stack ends? */
#ifndef CALLERS_H
#define CALLERS_H

#include "agent.h"

/* Adds a stack's time to its caller in a table, which is that of one method and starts as {0}. */
void callers_add(struct agent_table *callers, const struct agent_stack *stack, int64_t nanos);
/* Writes the main callers of a method, with their shares of `all_nanos`, the report's time. */
void callers_write(struct agent_text *out, struct agent_table *callers, int64_t all_nanos);

#endif
