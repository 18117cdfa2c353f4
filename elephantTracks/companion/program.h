/* What a names file says of the traced program. */
#ifndef PROGRAM_H
#define PROGRAM_H

#include <stdbool.h>
#include <stdint.h>

#include "agent_table.h"

struct class
{
    struct class *super;
    struct class *namesake; /* another class of this name, from another loader */
    bool is_named;
    uint32_t references; /* how many instance fields of its own hold a reference */
};

struct field {
    struct class *owner;
    bool is_static, is_reference, is_referent;
    uint32_t slot; /* among the owner's instance fields that hold a reference */
};

struct method {
    char *name; /* with its class */
    bool is_static;
};

struct site {
    uint64_t method;
    char *descriptor;
    uint64_t dimensions;
};

/* Each table has ids for keys. */
struct program {
    struct agent_table classes, fields, methods, sites;
    struct agent_table by_descriptor; /* of a struct class *, the first of its namesakes */
};

/* Bad syntax ends the process. */
void program_read(struct program *program, const char *path);

/* NULL if there is none. */
void *program_find(const struct agent_table *table, uint64_t id);
struct class *program_class_of(const struct program *program, const char *descriptor);

/* Is that type one that the site allocates? */
bool site_makes(const struct site *site, const char *type);

#endif
