/* Where records go: stdout, or the file in force. Any thread may write. */
#ifndef AGENT_OUTPUT_H
#define AGENT_OUTPUT_H

#include "agent_text.h"

#ifdef __cplusplus
extern "C" {
#endif

enum agent_format {
    AGENT_TEXT = 1 << 0,
    AGENT_JSON = 1 << 1,
    AGENT_COLLAPSED = 1 << 2,
    AGENT_HTML = 1 << 3,
    AGENT_PERFMAP = 1 << 4,
    AGENT_JITDUMP = 1 << 5,
    AGENT_PPROF = 1 << 6,
    /* All that agent_write_profile writes. */
    AGENT_PROFILES = AGENT_COLLAPSED | AGENT_HTML | AGENT_PPROF,
};

/* For an agent with no struct agent: from now on, write to this path, which may hold %p and %t, or
 * to stdout if it is NULL. The file is treated as docs/using.md says. Logs a failure. */
bool agent_output_open(const char *path, enum agent_format format);

enum agent_format agent_format(void);
/* Writes whole records in one piece, and frees out. Calls no JVM function, but waits for the disk
 * or for a pipe's reader: so not from a GC, ObjectFree or heap callback, nor inside the program's
 * monitor. */
void agent_emit(struct agent_text *out);
/* Emits one classic line, if the format is text. */
AGENT_PRINTF(1) void agent_print(const char *format, ...);
/* The output's descriptor, open for reading too if it is a regular file; -1 for stdout. */
int agent_output_fd(void);

/* Where a relative path in an option starts: the directory of the user who attached, or "" for the
 * JVM's own. */
const char *agent_user_directory(void);

#ifdef __cplusplus
}
#endif

#endif
