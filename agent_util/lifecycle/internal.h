/* What the files of the life cycle share with each other, and not with agents. */
#ifndef AGENT_LIFECYCLE_INTERNAL_H
#define AGENT_LIFECYCLE_INTERNAL_H

#include "agent.h"
#include "jvm/internal.h"
#include "options/internal.h"
#include "profile/internal.h"

/* lifecycle.c: has the user of the attach command pressed Ctrl-C? For a start that takes long. */
bool agent_cancelled(void);

/* run.c: one load or attach, with its options and its output. */

struct agent_run {
    struct agent_settings own, common;
    bool help, standby, report, stop, status, on_oom;
    int64_t period, duration;
    int64_t first_report; /* the agent's, if the attach command waits for that report */
    int64_t start, end;   /* on agent_now's clock */
    const char *path, *format_name, *terminal;
    char *typed; /* the options, but for terminal= */
    struct agent_output output;
    struct agent_scope scope;
};

/* The agent's `stand_in`, or one with no members. */
const struct agent_stand_in *agent_stand_in_of(const struct agent *agent);
/* Parses args. NULL, with the cause logged, if they are bad. */
struct agent_run *agent_run_create(const struct agent *agent, const char *args);
void agent_run_destroy(struct agent_run *run);
void agent_run_help(const struct agent *agent, const struct agent_run *run);
/* Shows one line about the run that is under way, which may be NULL. */
void agent_run_show_status(const struct agent_run *run, bool is_standing_by);
/* Does any option ask for more than one report now? */
bool agent_run_stays(const struct agent_run *run);
/* Is any option given that says how to run? */
bool agent_run_has_settings(const struct agent_run *run);
bool agent_run_open(const struct agent *agent, struct agent_run *run);

/* exhaustion.c */

/* If the process exits while *is_running, on_vm_death is called, or the user told why not. */
void agent_prepare_for_exhaustion(JNIEnv *jni, jvmtiEventVMDeath on_vm_death,
                                  const _Atomic bool *is_running);
void JNICALL agent_on_thread_end(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread);
/* For onOOM: tells the user if a flag ends the JVM before ResourceExhausted is sent. */
void agent_warn_if_oom_ends_jvm(JNIEnv *jni);

#endif
