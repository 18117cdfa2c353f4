/* What the agents of a triage have reported. */
#ifndef EVIDENCE_H
#define EVIDENCE_H

#include "../visit.h"

enum {
    FIRST_JDK_WITH_VIRTUAL_THREADS = 21,
    FIRST_JDK_FOR_PARKERS = 25
};

/* In the order of their start. */
enum witness_kind {
    THREADS,
    BLOCKED,
    ALLOCATED,
    PAUSES,
    CPU,
    PARKED,
    WITNESSES
};

struct frame {
    const char *method; /* package.Class.method, or a remark in brackets */
    const char *file;   /* "" if unknown */
    int line;           /* 0 if unknown */
};

struct sample {
    int64_t count, amount; /* parks and nanoseconds, say, or objects and bytes */
    const char *type;      /* of the lock or the objects, or "" */
    struct frame *frames;  /* from the innermost; there is at least one */
    size_t depth;
};

struct samples {
    struct sample *items;
    size_t count;
    int64_t time, length; /* the start on the wall clock, and nanoseconds */
    char **strings;       /* private */
    size_t string_count;
};

struct witness {
    const char *agent, *options;
    const char *subject; /* "CPU time" */
    char *all_options;   /* with those that depend on the triage's length */
    bool has_reported;
    struct answer answer;
    struct samples samples; /* of an agent that writes pprof */
};

struct evidence {
    const struct jvm *jvm;
    const char *program;
    struct witness witnesses[WITNESSES];
};

/* watch.c: fills the witnesses. False, with a message, if the JVM cannot be attached to at all. */
bool watch_jvm(struct jvm *jvm, int64_t duration, struct evidence *evidence);

/* sampled_parks.c: makes cpuSampler's samples of elapsed time look like those of parkers. */
void keep_only_parks(struct samples *samples);

/* samples.c */

/* Reads an agent's pprof file that has two values. False if the bytes are no such file. */
bool samples_read(struct samples *samples, const struct agent_text *pprof);
void samples_finish(struct samples *samples);
/* An amount for each second. */
double samples_rate(const struct samples *samples, int64_t amount);
/* How many threads, or cores, a time amounts to on average. */
double samples_threads(const struct samples *samples, int64_t nanoseconds);
int64_t samples_total(const struct samples *samples);
/* Is a name no method's or class's, but one such as [not caught running]? */
bool is_remark(const char *name);

/* page.c: one HTML file with the summary and each flame graph. */
void page_write(struct agent_text *out, const struct evidence *evidence, const char *summary);

#endif
