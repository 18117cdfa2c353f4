/* etrace's commands. */
#ifndef ETRACE_H
#define ETRACE_H

#include "errors.h"
#include "program.h"
#include "reader.h"

void check(struct reader *trace, struct program *program);
/* `page` is the path of the page to write, or NULL. */
void summarize(struct reader *trace, struct program *program, size_t max_rows, const char *page);

#endif
