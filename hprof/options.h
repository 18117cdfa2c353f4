/* What all parts of hprof run with: its environment, and its options, checked against each other.
 */
#ifndef HPROF_OPTIONS_H
#define HPROF_OPTIONS_H

#include "agent.h"

extern jvmtiEnv *jvmti;

/* Written before a run starts, and only read while it lasts. */
extern struct settings {
    bool dump, sites, samples, times, old, monitor; /* the modes */
    bool binary, flame;                             /* the output is text if it is neither */
    bool jvm_dumps;                                 /* dumper=jvm */
    bool track;                                     /* allocations are followed */
    bool probes, dormant, lineno, thread, doe, force, verbose, primfields, primarrays;
    const char *net;
    int64_t interval; /* ms */
    double cutoff;
    _Atomic int depth; /* a command over net= may change it */
} settings;

extern const struct agent_option options[];

/* Returns args with _JAVA_HPROF_OPTIONS appended. The text lasts until the next call. */
const char *options_join(const char *args);
/* Completes the settings once agent_util has stored the options. */
bool options_check(const char *path);
void options_reject(const char *reason);

#endif
