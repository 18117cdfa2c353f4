/* The life cycle: an agent fills in a struct agent, and gets the common options, attach, dump
 * requests, timers, stopping and the JVM's exit. This header brings in the rest of the library.
 * Each of those parts also works without it: see course/examples/parts.c. */
#ifndef AGENT_H
#define AGENT_H

#include "agent_filter.h"
#include "agent_heap.h"
#include "agent_jdk.h"
#include "agent_jvm.h"
#include "agent_log.h"
#include "agent_names.h"
#include "agent_options.h"
#include "agent_os.h"
#include "agent_output.h"
#include "agent_points.h"
#include "agent_report.h"
#include "agent_rows.h"
#include "agent_sections.h"
#include "agent_stacks.h"
#include "agent_table.h"
#include "agent_text.h"
#include "agent_threads.h"
#include "agent_values.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The common options that not every agent takes. An agent refuses those that it does not name. */
enum {
    AGENT_TAKES_DELTA = 1 << 0, /* delta: see agent_is_delta */
    AGENT_TAKES_UNDER = 1 << 1, /* under= and notUnder=: see agent_frames_pass */
    AGENT_TAKES_OOM = 1 << 2,   /* onOOM: a report, which must take nothing from the Java heap */
};

/* For an agent that replaces an older tool, and must keep that tool's files and messages. Any
 * member may be left out. An option of the agent's own hides a common option of the same name. */
struct agent_stand_in {
    /* The path to use when there is no file=. It may hold %p and %t. */
    const char *(*default_file)(void);
    /* Before each start: checks the options, and opens streams of the agent's own, which `stop`
     * closes. `path` is file= or NULL; agent_util opens that path only for a profile. */
    bool (*open)(const char *path);
    void (*bad_options)(const char *reason); /* logs the reason, in place of agent_fail */
    const char *error_prefix;                /* goes before "ERROR: " */
    int error_status;                        /* of a JVM that fails to start, if not 3 */
};

struct agent {
    const char *name;
    const char *purpose;                /* one line, for help */
    const struct agent_option *options; /* ends with {0} */
    unsigned formats;                   /* those that it writes besides AGENT_TEXT */
    unsigned takes;                     /* AGENT_TAKES_ bits */
    bool collects;     /* wants garbage collected before each report; `start` may still set this */
    bool one_shot;     /* an attach makes one report, unless an option gives a reason to stay */
    bool shows_values; /* of the program's variables, so only the user may read its files */
    bool writes_to_stderr; /* and not to stdout, if there is no file= */
    /* If not 0: an attach with no file=, period= or duration= waits this many nanoseconds, shows a
     * report, and then leaves the agent running. */
    int64_t first_report;
    const struct agent_stand_in *stand_in;

    /* The functions run one at a time, so what only they touch needs no lock. Those that get a
     * JNIEnv run in a local frame of their own. Any may be NULL. */

    /* Once in the JVM's life, in the OnLoad phase or at the first attach: gets an environment,
     * capabilities and callbacks. The options are read; the output is not open yet. */
    bool (*setup)(JavaVM *vm);
    /* Before each start, and before its file is emptied: do the options go together? */
    bool (*check)(void);
    /* At VMInit, or at each attach that starts the agent: enables the events. */
    bool (*start)(JNIEnv *jni);
    /* Before the last report, while callbacks may still enter: fetches what the JVM holds back. */
    void (*catch_up)(JNIEnv *jni);
    /* Adds a report to out. Before the last one, every critical section has ended. */
    void (*report)(JNIEnv *jni, enum agent_cause cause, struct agent_text *out);
    /* After the last report or a failed start: disables the events and frees what they gathered.
     * Not called at exit, when other threads still run and the process is about to go. */
    void (*stop)(JNIEnv *jni);
    /* Asked many times a second. True ends the run, as duration= would. */
    bool (*is_done)(void);
};

/* The bodies of Agent_OnLoad and Agent_OnAttach. */
jint agent_load(const struct agent *agent, JavaVM *vm, const char *args);
jint agent_attach(const struct agent *agent, JavaVM *vm, const char *args);

/* Makes a report now, with the cause AGENT_EVENT. Not from inside a critical section. */
void agent_report(JNIEnv *jni);
/* During a report: was a collection forced for it? None is for AGENT_EVENT, or at exit under
 * ZGC and Shenandoah, where it would never return. The JVM may also decline to collect. */
bool agent_collected(void);

/* Is the JVM starting up, with the agent on its command line? False once start has returned. */
bool agent_starting_up(void);

#ifdef __cplusplus
}
#endif

#endif
