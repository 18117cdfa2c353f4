/* What is said of a swap. */
#ifndef REPORT_H
#define REPORT_H

#include "swap.h"

void write_swap(struct agent_text *out, const struct swap *swap);
/* The refusal is also logged: as an error, or else as a warning. */
void write_refusal(struct agent_text *out, const struct swap *swap, const char *jvm_flags);

#endif
