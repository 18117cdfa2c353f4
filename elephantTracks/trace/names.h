/* The names file (docs/trace-format.md), and the ids that it hands out. Knows nothing of the JVM.
 * Any thread may call these: a definition is put together in a text of the caller's, and goes to
 * the file in one piece. */
#ifndef NAMES_H
#define NAMES_H

#include "agent_output.h"
#include "classfile.h"

struct names_class {
    uint32_t id;
    const char *name;
};

/* The lines for a class's methods and sites, which wait for its definition. */
struct names_members {
    uint32_t class_id;
    struct agent_text lines;
};

/* Takes over the stream. */
void names_open(struct agent_stream *stream);
/* These two are false if anything was lost. Later definitions are dropped. */
bool names_flush(void);
bool names_close(void);

uint32_t names_new_class(void);

/* A definition begins, takes interfaces, then fields, and ends, which empties both texts. */
void names_begin(struct agent_text *out, struct names_class klass, bool is_interface,
                 uint32_t super);
void names_interface(struct agent_text *out, uint32_t interface);
void names_end(struct agent_text *out, struct names_class klass, struct names_members *members);

/* These return the id of the new member. */
uint32_t names_field(struct agent_text *out, struct names_class klass, const char *name,
                     const char *descriptor, bool is_static);
uint32_t names_method(struct names_members *members, const struct classfile_method *method);
uint32_t names_site(struct names_members *members, uint32_t method,
                    const struct classfile_site *site);

/* Adds a name so that it is one column, in this file or in the trace. */
void names_append(struct agent_text *out, const char *name);

#endif
