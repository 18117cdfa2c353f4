/* etrace's commands, and how they give up. */
#ifndef ETRACE_H
#define ETRACE_H

#include "agent_text.h"
#include "program.h"
#include "reader.h"

void check(struct reader *trace, struct program *program);
/* `page` is the path of the page to write, or NULL. */
void summarize(struct reader *trace, struct program *program, size_t max_rows, const char *page);

enum exit_status {
    EXIT_BAD_TRACE = 1,
    EXIT_TROUBLE = 2, /* bad usage, or a file that cannot be read or written */
};

/* Says which of the format's properties a line breaks, and exits. */
AGENT_PRINTF(4)
_Noreturn void reject(const char *path, uint64_t line, int property, const char *format, ...);
#define BAD_SYNTAX(reader, ...) reject((reader)->path, (reader)->line, 1, __VA_ARGS__)
AGENT_PRINTF(1) _Noreturn void give_up(const char *format, ...);

/* Returns memory that is not NULL. */
void *needed(void *memory);
/* Makes an array hold the item `index`; new items are zero. Returns the array. */
void *reach(void *items, size_t *capacity, size_t index, size_t item_size);

#endif
