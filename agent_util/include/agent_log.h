/* Diagnostics: one line each, on stderr or in the terminal that attached. None ends the process. */
#ifndef AGENT_LOG_H
#define AGENT_LOG_H

#include <stdbool.h>
#include <stddef.h>

#include "agent_text.h"

#ifdef __cplusplus
extern "C" {
#endif

/* "ERROR: message [agent]". Returns false, for `return agent_fail(...)`. */
AGENT_PRINTF(1) bool agent_fail(const char *format, ...);
/* "agent: message", for what the user should know although nothing failed. */
AGENT_PRINTF(1) void agent_warn(const char *format, ...);

/* True the first time since the agent's start that it is given this address, normally that of a
 * string literal. Keeps a fault that repeats from flooding stderr. */
bool agent_first_time(const void *key);

/* calloc and strdup, which tell the user once when native memory runs out. */
void *agent_calloc(size_t count, size_t size);
char *agent_strdup(const char *text);
/* Makes room for `count` items in a growing array, which starts as NULL with a capacity of 0.
 * `array` is the address of its pointer. New items are not cleared. On failure, logged, it is as it
 * was. */
bool agent_grow(void *array, size_t *capacity, size_t count, size_t item_size);
void agent_out_of_memory(void);

#ifdef __cplusplus
}
#endif

#endif
