/* The life cycle: an agent fills in a struct agent, and gets the common options, attach, dump
 * requests, timers, stopping and the JVM's exit. This header brings in the rest of the library.
 * Each of those parts also works without it: see course/examples/parts.c. */
#ifndef AGENT_H
#define AGENT_H

#include "agent_fields.h"
#include "agent_filter.h"
#include "agent_gc.h"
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
#include "agent_sections.h"
#include "agent_stack_table.h"
#include "agent_stacks.h"
#include "agent_stand_in.h"
#include "agent_table.h"
#include "agent_text.h"
#include "agent_values.h"
#include "agent_worker.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The functions run one at a time, so what only they touch needs no lock. Those that get a
 * JNIEnv run in a local frame of their own. All but setup may be NULL. */
struct agent {
    const char *name;
    const char *purpose;                /* one line, for help */
    const struct agent_option *options; /* ends with {0} */
    unsigned formats;                   /* those that it writes besides AGENT_TEXT */
    bool collects; /* wants the garbage collected before each report: see agent_collected */
    bool one_shot; /* an attach makes one report, unless an option gives a reason to stay */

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

    /* The path to use when there is no file=, or NULL for stdout. It may hold %p and %t. */
    const char *(*default_file)(void);

    /* Before each report, and alone among these not one at a time: forces a collection, in place of
     * `collects`. Returns whether one took place. */
    bool (*collect)(JNIEnv *jni, enum agent_cause cause);

    AGENT_STAND_IN_MEMBERS /* only for an agent that replaces an older tool */

        unsigned takes; /* the AGENT_TAKES_ bits of agent_report.h; the other options are refused */

    bool shows_values; /* of the program's variables, so only the user may read its files */
};

/* The bodies of Agent_OnLoad and Agent_OnAttach. */
jint agent_load(const struct agent *agent, JavaVM *vm, const char *args);
jint agent_attach(const struct agent *agent, JavaVM *vm, const char *args);

/* Makes a report now, with the cause AGENT_EVENT. Not from inside a critical section. */
void agent_report(JNIEnv *jni);
/* During a report: was a collection forced for it? None is for AGENT_EVENT, or at exit under
 * ZGC and Shenandoah, where it would never return. */
bool agent_collected(void);
/* For an option onOOM: tells the user if a flag ends the JVM before ResourceExhausted is sent. */
void agent_warn_if_oom_ends_jvm(JNIEnv *jni);

/* Is the JVM starting up, with the agent on its command line? False once start has returned. */
bool agent_starting_up(void);

/* Has the user of the attach command pressed Ctrl-C? For a start that takes long. */
bool agent_cancelled(void);

#ifdef __cplusplus
}
#endif

#endif
