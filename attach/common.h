/* Messages and strings, for every file of jvmti-attach. */
#ifndef COMMON_H
#define COMMON_H

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "agent_options.h"
#include "output/internal.h"

#define SECOND INT64_C(1000000000)

enum exit_status {
    DONE,
    FAILED,
    BAD_USAGE
};

/* "attach: message" on stderr. Returns false, for `return fail(...)`. */
AGENT_PRINTF(1) bool fail(const char *format, ...);
/* Writes to AGENT_STDOUT or AGENT_STDERR. False, with a message, if some of it is lost. */
bool show(int stream, const char *bytes, size_t size);
/* The same for a text, which it frees. */
bool print(int stream, struct agent_text *text);
/* Shows a line on a terminal, until the next call or the next output replaces the line. */
void show_progress(const char *line);

/* Ends the command if the pointer is NULL, which means that memory ran out. */
void *needed(void *pointer);
/* A new string, which the caller frees. */
AGENT_PRINTF(1) char *text_of(const char *format, ...);
/* The bytes of a text, or "" if it has none. */
const char *string_of(const struct agent_text *text);
/* Reads a file, which may be NULL, into an empty text and closes the file. Reads 64 MB at most. */
bool read_all(FILE *file, struct agent_text *out);

/* The list ends with NULL. */
bool starts_with_any(const char *text, const char *const *starts);
/* What follows the last separator of a path. */
const char *file_name_of(const char *path);

#endif
