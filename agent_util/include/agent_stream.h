/* An output too large to put together in memory: buffered, and compressed if its name ends in
 * .gz. Locking is the caller's, and no function calls the JVM. */
#ifndef AGENT_STREAM_H
#define AGENT_STREAM_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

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
