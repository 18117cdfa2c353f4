/* What the files of this part share with each other and with the life cycle, and not with agents.
 */
#ifndef AGENT_OUTPUT_INTERNAL_H
#define AGENT_OUTPUT_INTERNAL_H

#include "agent_log.h"
#include "agent_output.h"
#include "agent_rows.h"
#include "agent_table.h"
#include "os/internal.h"

/* text.c */

AGENT_VPRINTF(2) void agent_vline(struct agent_text *out, const char *format, va_list args);

/* layout.c */

void agent_lay_out(struct agent_text *out, const char *layout, const struct agent_cell *cells);

/* memory.c */

/* For messages. The life cycle sets both, and agent_init the name. */
extern const char *agent_name, *agent_error_prefix;
/* Lets agent_first_time start again. */
void agent_forget_messages(void);

/* file.c */

struct agent_file {
    /* Set before the file is opened. From `whole` to `instead`, as in struct agent_target. */
    bool replaced;    /* each write replaces the file in one step */
    bool appends;     /* what the file holds is kept */
    bool is_for_perf; /* an earlier file describes code that is gone, and is not worth keeping */
    bool whole, users_choice, secret;
    const char *instead;
    int64_t number; /* for %n, from 1; 0 if the file is not one of a series */
    int64_t time;   /* for %t; 0 for that of the first opening */

    int fd;
    char *path;      /* NULL if there is no file */
    bool borrowed;   /* a pipe, a device, or a descriptor of the host's: only ever added to */
    bool compressed; /* the name ends in .gz, so the writer must compress */
    bool is_new;     /* there was no file at the path, or only an earlier report that has moved */
    int broken;      /* the errno after which nothing more is written, or 0 */
    char *sent_as;   /* NULL, or the pattern of a file that jvmti-attach writes: see spool.c */
};

/* Does a path end with this extension, in any letter case, and perhaps then with .gz? Either may be
 * NULL. */
bool agent_has_extension(const char *path, const char *extension);
/* Does the name end in .gz? */
bool agent_is_gzip(const char *path);
/* Opens the pattern's path, from the directory `base` if that is not NULL. */
bool agent_file_open(struct agent_file *file, const char *pattern, const char *base);
/* Has the file been renamed or removed, as by log rotation? */
bool agent_file_has_moved(const struct agent_file *file);
/* If so, goes on in the file at its path, and returns true. */
bool agent_file_follow(struct agent_file *file);
/* Ends a last line that a killed JVM left open. */
void agent_file_end_line(struct agent_file *file);
/* False with errno set. */
bool agent_file_write(struct agent_file *file, const char *bytes, size_t size);
/* After a run that failed: removes the file if the run created it and wrote nothing. */
void agent_file_discard(struct agent_file *file);
void agent_file_close(struct agent_file *file);

/* spool.c: files that the JVM cannot reach, and that jvmti-attach writes in its place. */

enum agent_parcel_kind {
    AGENT_OPEN_FILE,
    AGENT_WRITE_FILE,
    AGENT_CLOSE_FILE,
};

/* The spool is a row of these, each followed by the file's pattern and then by its data. */
struct agent_parcel {
    uint64_t data_size;
    uint16_t pattern_size;
    uint8_t kind;
    uint8_t replaced, appends, whole, secret, keeps_existing; /* as in struct agent_file */
    int64_t keep;                                             /* as in struct agent_series */
};

/* Is there a spool at this path, and a command that reads it? */
bool agent_spool_has_reader(const char *path);
/* In place of agent_file_open. The file's descriptor and path are then those of the spool. */
bool agent_spool_open(struct agent_file *file, const char *pattern, const char *path, int64_t keep);
/* False with errno set. */
bool agent_spool_write(struct agent_file *file, const char *bytes, size_t size);
void agent_spool_close(struct agent_file *file);

/* series.c */

struct agent_series {
    const char *pattern; /* NULL if there is no series */
    int64_t keep;
    struct agent_table written; /* with keep: a struct agent_file_mark by path, the oldest first */
};

bool agent_is_series(const char *pattern);
/* Closes a report's file, and gives it the next number. */
void agent_series_next(struct agent_series *series, struct agent_file *file);

/* earlier.c */

/* Gives the claimed file at this path another name. False with errno set. */
bool agent_keep_earlier_report(const char *path);

/* gzip.c */

struct z_stream_s;
/* Sets a zeroed z_stream up to write the gzip format. False if memory ran out. */
bool agent_gzip_begin(struct z_stream_s *zlib, int level);
/* Turns a text into one gzip member. Readers take any number of members as one file. */
void agent_gzip(struct agent_text *text);

/* wrap.c: changes a text in place. */

void agent_wrap(struct agent_text *text, int64_t width);

/* terminal.c: the terminal of jvmti-attach, which gives a directory of files to write to. */

/* Every library that can answer jvmti-attach has this text, and the command knows one by it. */
#define AGENT_NO_TERMINAL "Cannot answer the attach command in %s: %s"

enum agent_terminal {
    AGENT_CALLER,  /* that of the attach now being served */
    AGENT_WATCHER, /* that of an attach which waits for its run to end */
};

/* This thread begins, or ends, to serve an attach. What it says meanwhile is the caller's alone. */
void agent_terminal_serve(bool serving);
/* From now on it is the watcher's too. */
void agent_terminal_join(void);
bool agent_terminal_open(const char *directory); /* false with errno set */
/* Makes the caller the watcher. */
void agent_terminal_keep(void);
void agent_terminal_close(enum agent_terminal which);
/* Gives the terminals that hear this thread a failing exit status. */
void agent_terminal_fail(void);
bool agent_terminal_is_cancelled(void);
/* Writes to AGENT_STDOUT or AGENT_STDERR: of those terminals, or else of the JVM. */
bool agent_show(int stream, const char *bytes, size_t size);

/* output.c */

struct agent_output {
    enum agent_format format;
    bool appends, is_attached, uses_stderr;
    bool is_endless;         /* the attach command will not wait, so the spool is of no use */
    bool has_sent;           /* a file through the spool */
    struct agent_text draft; /* what agent_emit_draft has put at the end of the file */
    int64_t width;           /* of text, or 0 for any */
    char *directory;         /* of the user who attached, or NULL */
    char *spool;             /* its path, if files go through a spool */
    char *destination;       /* the path of the file or of the agent's latest stream, or NULL */
    struct agent_file file;
    struct agent_series series;
};

/* Makes an output the one in force. With NULL, records are dropped. */
void agent_output_use(struct agent_output *output);
struct agent_output *agent_current_output(void);
/* agent_file_open, for the output's own file or for a stream. output may be NULL. */
bool agent_output_open_file(struct agent_output *output, struct agent_file *file,
                            const char *pattern);
/* A copy of the output's destination, or NULL. Another thread may be writing to the output. */
char *agent_copy_destination(const struct agent_output *output);
void agent_output_finish(struct agent_output *output);
/* agent_emit for a report, which ends a file of a series. Returns a copy of the destination. */
char *agent_emit_report(struct agent_text *out);

/* json.c */

void agent_json_real(struct agent_text *out, const char *key, double number);
void agent_json_time(struct agent_text *out, const char *key, int64_t time);
/* From now on each record has "since", this time on the wall clock. 0 for none. */
void agent_json_since(int64_t wall_time);

/* errors.c: what agent_report_error is given between these two belongs to one report. */

void agent_errors_begin(bool is_last_report);
/* Adds the errors to a report in text or JSON. */
void agent_errors_end(struct agent_text *out);
/* The errors so far, for the other formats. Start with NULL; NULL comes after the last. */
const char *agent_next_error(const char *previous);

#endif
