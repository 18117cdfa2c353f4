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
/* For records that will change, and must outlive a crash. They stay at the end of the file until
 * the next draft, which may be empty, replaces them. Frees out. False, with nothing written, if the
 * output is compressed, or is no regular file. */
bool agent_emit_draft(struct agent_text *out);
/* Emits one classic line, if the format is text. */
AGENT_PRINTF(1) void agent_print(const char *format, ...);
/* The output's descriptor, open for reading too if it is a regular file; -1 for stdout. */
int agent_output_fd(void);

/* Where a relative path in an option starts: the directory of the user who attached, or "" for the
 * JVM's own. */
const char *agent_user_directory(void);

/* A stream is an output too large to put together in memory: buffered, and compressed if its name
 * ends in .gz. Locking is the caller's, and no function calls the JVM. */

struct agent_target {
    const char *path;    /* may hold %p and %t; on attach, relative to the user's directory */
    const char *instead; /* if not NULL, an existing file is kept, and this path is written */
    bool users_choice;   /* otherwise the path must not lead to someone else's file */
    bool secret;         /* only its owner may read the file */
    bool whole;          /* its format cannot be added to, so the option append is refused */
    /* If not NULL, no file is opened: this gets the bytes, and `path` is only a name for messages.
     * It returns false, with errno set, on failure. */
    bool (*send)(const void *bytes, size_t size);
};

/* NULL on failure, which is logged. */
struct agent_stream *agent_stream_open(const struct agent_target *target);

/* The first failure is logged. From then on the stream drops everything, and these are false.
 * A pipe whose reader takes nothing for ten seconds has failed. */
bool agent_stream_write(struct agent_stream *stream, const void *bytes, size_t size);
/* Afterwards the file is complete as it stands, compressed or not. */
bool agent_stream_flush(struct agent_stream *stream);
/* If the file has been renamed or removed, as by log rotation, goes on in the one at its path and
 * returns true. The caller then begins its format anew. */
bool agent_stream_follow(struct agent_stream *stream);
/* Flushes and frees. NULL is fine. */
bool agent_stream_close(struct agent_stream *stream);

/* The path as it was opened. */
const char *agent_stream_name(const struct agent_stream *stream);

#ifdef __cplusplus
}
#endif

#endif
