/* What the files of this part share with the rest of agent_util, and not with agents. */
#ifndef AGENT_PROFILE_INTERNAL_H
#define AGENT_PROFILE_INTERNAL_H

#include "agent_report.h"
#include "output/internal.h"

/* profile.c: what the tables of a struct agent_profile hold. */

struct name {
    size_t number;    /* from 1, in the order of the table */
    const char *text; /* in the key, which also has the kind */
    enum agent_kind kind;
    bool has_line; /* the text ends in a colon and a line's number */
    bool is_under; /* it is a method that under= names */
};

struct node {
    struct place {
        const struct node *parent; /* NULL at the bottom of a stack */
        struct name *name;
    } place;              /* also the key */
    size_t number, depth; /* both from 1 */
    int64_t weight;       /* of the stacks that end here */
};

/* A frame that is only a name. */
struct agent_label {
    const char *text; /* of a method: package.Class.method */
    enum agent_kind kind;
    int32_t line; /* in a method, or 0 */
};

/* For a program that runs no agent. Adds a stack to the tree, whatever the format in force. Labels
 * run from the outermost. */
void agent_profile_add_labels(struct agent_profile *profile, const struct agent_label *labels,
                              size_t count, int64_t weight);
/* Frees the tree. */
void agent_profile_finish(struct agent_profile *profile);

/* origin.c: where a profile came from. What is not known is NULL, "" or 0. */

struct agent_origin {
    const char *agent;
    const char *options; /* as the user typed them */
    int64_t pid;
    const char *main_class; /* or the jar or the module that the command names */
    const char *jdk;        /* 17 (OpenJDK 64-Bit Server VM 17.0.9+9) */
    int64_t time;           /* when the profile begins, on agent_wall_time's clock */
    int64_t length;         /* in nanoseconds; 0 for the profile of a moment */
};

/* That of the report now being made. Runs no Java code. */
void agent_origin_init(struct agent_origin *origin);
void agent_origin_finish(struct agent_origin *origin);

/* page.c */

/* Needs no JVM, and leaves the profile as it is. */
void agent_write_html(struct agent_text *out, const struct agent_profile *profile,
                      const struct agent_origin *origin);

/* pprof.c */

/* A sample is its frames from the innermost, and then its end. A frame may be a plain name. */
void agent_pprof_frame(struct agent_profile *profile, const struct agent_frame *frame);
void agent_pprof_name(struct agent_profile *profile, const char *name);
void agent_pprof_end(struct agent_profile *profile, const char *tag, const int64_t *values,
                     size_t count);

/* Writes the samples, and frees them. */
void agent_pprof_write(struct agent_text *out, struct agent_profile *profile,
                       const struct agent_origin *origin);

/* report.c: which time and which stacks the reports of one run cover. */

struct agent_scope {
    const char *options; /* as the user typed them, or "" */
    bool delta;
    struct agent_filter stacks; /* under= is its include, and notUnder= its exclude */
    _Atomic bool has_matched;   /* has a stack had a frame that under= names? */
    _Atomic int64_t since;
};

/* Makes a scope the one in force. NULL for none. */
void agent_scope_use(struct agent_scope *scope);
/* Of the scope in force: its options, and whether its under= names a method. */
const char *agent_typed_options(void);
bool agent_is_under(const struct agent_method *method);

/* stack_table.c */

#define AGENT_CUT_REMARK "[deeper frames left out]"

/* For allocation tracking, which never sweeps its table, and so needs no lock. Adding ignores the
 * table's limit and names no frames. If another thread has added the key meanwhile, the result is
 * that thread's stack. */
struct agent_stack *agent_stack_find(const struct agent_stack_table *table,
                                     const struct agent_stack_key *key);
struct agent_stack *agent_stack_add(struct agent_stack_table *table,
                                    const struct agent_stack_key *key, void *data);
int64_t agent_stack_table_bytes(const struct agent_stack_table *table);

/* Has the stack lost its frames because its table was full? */
bool agent_stack_is_beyond_limit(const struct agent_stack *stack);

/* idle.c: agent_is_idle, for frames that have names. */
bool agent_frames_are_idle(const struct agent_frame *frames, size_t count);

#endif
