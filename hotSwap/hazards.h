/* Finds the changes that the JVM would accept, but that the program's live state would not survive.
 * Compares outlines, and knows no JVMTI. */
#ifndef HAZARDS_H
#define HAZARDS_H

#include "outline.h"

/* One class of a family: a top-level class and those nested in it, in one loader. */
struct relative {
    struct outline *before; /* NULL if the class is not loaded */
    struct outline *after;  /* from its file */
    bool is_in_use;         /* it is linked, so it may have objects and static state */

    /* For review.c: what the outlines were made from. */
    const struct class_file *file;
    unsigned char *old_bytes; /* NULL unless the class is to be redefined */
};

struct family {
    struct relative *relatives; /* those that have a file */
    size_t count;
    bool may_lose_methods; /* the JVM lets a swap remove private methods, as up to JDK 12 */
};

/* The class at fault, with the reason added to `why`; or NULL if no hazard is found. */
const struct relative *find_hazard(const struct family *family, struct agent_text *why);

#endif
