/* The one file or socket of a run, shared between dumps and the events of all threads. */
#ifndef HPROF_OUTPUT_H
#define HPROF_OUTPUT_H

#include "options.h"
#include "records.h"

/* Opens the socket of net=, or path, or the default file. A flame graph has none of these. */
bool output_open(const char *path);
/* Only opens the file, as force= says, for a writer that has no use for the rest. */
struct agent_stream *output_open_file(const char *path);
void output_header(void);
void output_close(void);

/* Any thread may call this. It writes whole records, and frees them. It never waits for a dump:
 * records that come during a dump are kept until output_catch_up or the dump's end. */
void output_event(struct agent_text *records);

/* A dump owns the output between these two. Both are false once the output has failed. */
bool output_begin(void);
bool output_end(void);
/* output_begin, which also follows log rotation. True if that led to a new file, which has the
 * header and nothing else. */
bool output_follow(void);

/* Only the owner of the output, which is the dump between output_begin and output_end, may use the
 * rest. */

/* The buffer that a dump adds to. */
extern struct agent_text *const output;
/* Passes the buffer on if it has grown large. False once the output has failed. */
bool output_spill(void);
/* Adds bytes of any size. */
bool output_bytes(const void *bytes, size_t size);
/* Adds the events that have come during the dump so far. */
void output_catch_up(void);
/* The id of a string, whose record is added the first time. */
uint32_t output_string(const char *text);
/* The serial of a class that is known by its name alone, whose record is added likewise. */
uint32_t output_class(const char *name);
/* The time as ctime gives it, without the newline. It lasts until the next call. */
const char *output_date(void);

/* agent_open_scratch, beside the output. NULL on failure, which is logged. */
FILE *output_scratch(void);

#endif
