/* What the files of this part share with the rest of agent_util, and not with agents. */
#ifndef AGENT_PROFILE_INTERNAL_H
#define AGENT_PROFILE_INTERNAL_H

#include "agent_report.h"
#include "output/internal.h"

/* profile.c: what the tables of a struct agent_profile hold. */

struct name {
    size_t number; /* from 1, in the order of the table; the text is the key */
};

struct node {
    struct place {
        const struct node *parent; /* NULL at the bottom of a stack */
        const struct name *name;
    } place;              /* also the key */
    size_t number, depth; /* both from 1 */
    int64_t weight;       /* of the stacks that end here */
};

/* page.c */

void agent_write_html(struct agent_text *out, const struct agent_profile *profile);

/* pprof.c */

/* A sample is its frames from the innermost, and then its end. A frame may be a plain name. */
void agent_pprof_frame(struct agent_profile *profile, const struct agent_frame *frame);
void agent_pprof_name(struct agent_profile *profile, const char *name);
void agent_pprof_end(struct agent_profile *profile, const char *tag, const int64_t *values,
                     size_t count);

/* Writes the samples, and frees them. */
void agent_pprof_write(struct agent_text *out, struct agent_profile *profile);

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

#endif
