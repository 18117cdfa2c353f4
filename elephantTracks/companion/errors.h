/* How etrace gives up. */
#ifndef ERRORS_H
#define ERRORS_H

#include "agent_text.h"

enum exit_status {
    EXIT_BAD_TRACE = 1,
    EXIT_TROUBLE = 2, /* bad usage, or a file that cannot be read or written */
};

/* Says which of the format's properties a line breaks, and exits. */
AGENT_PRINTF(4)
_Noreturn void reject(const char *path, uint64_t line, int property, const char *format, ...);
AGENT_PRINTF(1) _Noreturn void give_up(const char *format, ...);

/* Returns memory that is not NULL. */
void *needed(void *memory);
/* Makes an array hold the item `index`; new items are zero. Returns the array. */
void *reach(void *items, size_t *capacity, size_t index, size_t item_size);

#endif
