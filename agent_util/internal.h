/* What the files of agent_util share with each other, and not with agents. */
#ifndef AGENT_INTERNAL_H
#define AGENT_INTERNAL_H

#include <limits.h>

#include "agent.h"

/* log.c */

void agent_set_name(const char *name, const char *error_prefix);
/* Lets agent_first_time start again. */
void agent_forget_messages(void);

/* file.c */

struct agent_file {
    int fd;
    char *path;    /* NULL if there is no file */
    bool replaced; /* each write replaces the file in one step */
    int broken;    /* the errno after which nothing more is written, or 0 */
    /* As in struct agent_target; set before the file is opened. */
    bool secret;
    const char *instead;
};

/* Opens the pattern's path, from the directory `base` if that is not NULL. A name that the user
 * did not choose must not lead to someone else's file. */
bool agent_file_open(struct agent_file *file, const char *pattern, const char *base,
                     bool users_choice);
/* These two return false with errno set. Both give up on a stalled non-blocking descriptor. */
bool agent_file_write(struct agent_file *file, const char *bytes, size_t size);
bool agent_write_all(int fd, const char *bytes, size_t size);
void agent_file_close(struct agent_file *file);

/* terminal.c: the terminal of scripts/attach, which gives a directory of files to write to. */

enum agent_terminal {
    AGENT_CALLER,  /* that of the attach now being served */
    AGENT_WATCHER, /* that of an attach which waits for its run to end */
};

bool agent_terminal_open(const char *directory);
/* Makes the caller the watcher. */
void agent_terminal_keep(void);
void agent_terminal_close(enum agent_terminal which);
/* Gives the open terminals a failing exit status. */
void agent_terminal_fail(void);
/* Writes to STDOUT_FILENO or STDERR_FILENO: the terminals' if any is open, else the JVM's. */
bool agent_show(int stream, const char *bytes, size_t size);

/* run.c: one load or attach, with its options and its output. */

struct agent_run {
    struct agent_settings own, common;
    bool help, report, stop;
    int64_t period, duration;
    const char *path, *format_name, *terminal;
    char directory[PATH_MAX]; /* of the user who attached, or empty */
    enum agent_format format;
    struct agent_file file;
};

/* Parses args. NULL, with the cause logged, if they are bad. */
struct agent_run *agent_run_create(const struct agent *agent, const char *args);
void agent_run_destroy(struct agent_run *run);
void agent_run_help(const struct agent *agent, const struct agent_run *run);
/* Does any option ask for more than one report now? */
bool agent_run_stays(const struct agent_run *run);
/* Is any option given that says how to run? */
bool agent_run_has_settings(const struct agent_run *run);
bool agent_run_open(const struct agent *agent, struct agent_run *run);
/* agent_file_open, from the directory of the user who started the run. run may be NULL. */
bool agent_run_open_file(const struct agent_run *run, struct agent_file *file, const char *pattern,
                         bool users_choice);

/* output.c */

/* Makes the run's options, format and file the ones in force. NULL for none. */
void agent_use(struct agent_run *run);
const struct agent_run *agent_current_run(void);

/* critical.c */

void agent_sections_open(void);
/* Refuses new critical sections and waits for the others. False if they do not end in time. */
bool agent_sections_close(void);

/* timer.c */

/* Called on the timer's thread, with AGENT_PERIOD or, once, AGENT_STOP. */
typedef void agent_tick(JNIEnv *jni, enum agent_cause cause, uint64_t timer);

/* Either time may be 0 for never. Only the latest timer is current, until it is cancelled. */
bool agent_timer_start(jvmtiEnv *jvmti, jthread thread, int64_t period, int64_t duration,
                       agent_tick *tick);
void agent_timer_cancel(void);
bool agent_timer_is_current(uint64_t timer);

/* jvm.c */

/* The environment in which agent_util hears of the JVM's life; NULL until the first set-up. */
extern jvmtiEnv *agent_own_env;
void JNICALL agent_on_pause(jvmtiEnv *jvmti); /* its GarbageCollectionFinish callback */

#endif
