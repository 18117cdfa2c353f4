/* Writes the files that an agent sends through the spool: see agent_util/output/spool.c. */
#ifndef COURIER_H
#define COURIER_H

#include "jvm.h"

/* Set the first members, and leave the rest zero. */
struct courier {
    const struct jvm *jvm;
    const char *agent;
    char *typed;               /* the value of file=, or NULL. The courier frees it */
    char *name;                /* that value's last part, from destination_enter. The same */
    struct agent_text *memory; /* if not NULL, this gets the data, and no file is written */

    bool has_failed;
    struct agent_text pending; /* the start of a parcel */
    struct agent_table files;
};

/* Takes the next bytes of the spool. A failure is told once, and sets has_failed. */
void courier_take(struct courier *courier, const char *bytes, size_t size);
void courier_finish(struct courier *courier, bool has_run_failed);

#endif
