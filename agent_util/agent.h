/* What an agent is, and the chores that agent_util does for it: options, output, dump requests,
 * timers, attaching, stopping and the JVM's exit. This header brings in the rest of the library. */
#ifndef AGENT_H
#define AGENT_H

#include <jvmti.h>

#include "agent_filter.h"
#include "agent_jdk.h"
#include "agent_log.h"
#include "agent_names.h"
#include "agent_options.h"
#include "agent_stacks.h"
#include "agent_table.h"
#include "agent_text.h"

enum agent_format {
    AGENT_TEXT = 1 << 0,
    AGENT_JSON = 1 << 1,
    AGENT_COLLAPSED = 1 << 2,
    AGENT_HTML = 1 << 3,
    AGENT_PERFMAP = 1 << 4,
    AGENT_JITDUMP = 1 << 5,
};

/* Why a report is wanted. */
enum agent_cause {
    AGENT_REQUEST, /* SIGQUIT, JVMTI.data_dump, or an attach */
    AGENT_PERIOD,
    AGENT_EVENT, /* the agent called agent_report */
    AGENT_STOP,  /* the last report: duration= is over, or the user said stop */
    AGENT_EXIT,  /* the last report: the JVM is in VMDeath */
};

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

    /* The rest is for an agent that stands in for an older tool. One of its own options hides a
     * common one of the same name. */

    /* Before each start, with the options stored: checks them, and opens streams of the agent's
     * own, which stop closes. path is file= or NULL; agent_util opens it for a flame graph only. */
    bool (*open)(const char *path);
    void (*bad_options)(const char *reason); /* logs the reason, in place of agent_fail */
    const char *error_prefix;                /* goes before "ERROR: " */
    int error_status;                        /* of a JVM that fails to start, if not 3 */
};

/* The bodies of Agent_OnLoad and Agent_OnAttach. */
jint agent_load(const struct agent *agent, JavaVM *vm, const char *args);
jint agent_attach(const struct agent *agent, JavaVM *vm, const char *args);

/* A critical section. An event can arrive on any thread, even during VMDeath or after it was
 * disabled, so a callback begins with agent_enter and returns at once if that is false. The last
 * report waits for every agent_leave. Neither call blocks or calls the JVM, so all callbacks may
 * use them. They keep the agent open, not other threads out: shared data still needs a mutex. */
bool agent_enter(void);
void agent_leave(void);

/* Makes a report now, with the cause AGENT_EVENT. Not from inside a critical section. */
void agent_report(JNIEnv *jni);
const char *agent_cause_name(enum agent_cause cause);
/* During a report: was a collection forced for it? None is for AGENT_EVENT, or at exit under
 * ZGC and Shenandoah, where it would never return. */
bool agent_collected(void);
/* False if no collection took place, as under Epsilon, or Shenandoah with -XX:+DisableExplicitGC.
 * Not for a report or for VMDeath: `collects` does that safely. */
bool agent_force_collection(void);

/* Is the JVM starting up, with the agent on its command line? False once start has returned. */
bool agent_starting_up(void);

/* Where a relative path in an option starts: the directory of the user who attached, or "" for the
 * JVM's own. */
const char *agent_user_directory(void);

enum agent_format agent_format(void);
/* Writes whole records to the output in one piece, and empties out. Calls no JVM function. */
void agent_emit(struct agent_text *out);
/* Emits one classic line, if the format is text. */
AGENT_PRINTF(1) void agent_print(const char *format, ...);
/* The output's descriptor, open for reading too if it is a regular file; -1 for stdout. */
int agent_output_fd(void);

/* Nanoseconds on the monotonic clock. */
int64_t agent_now(void);

/* False if a JVMTI call failed. The first failure of each call is logged, with its source text. */
#define AGENT_OK(call) agent_check((call), #call)
bool agent_check(jvmtiError error, const char *call);

/* False if a JNI call left an exception, which is then cleared and logged once. */
bool agent_check_jni(JNIEnv *jni, const char *doing);

/* A new, unstarted java.lang.Thread for RunAgentThread, named after the agent and role. */
jthread agent_new_thread(JNIEnv *jni, const char *role);

#endif
