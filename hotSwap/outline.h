/* What hotSwap needs to know of a class file to compare two versions of a class. Knows no JVMTI.
 *
 * Code is reduced to hashes that do not depend on the layout of the constant pool, on this suite's
 * probes, or on the numbers in names that a compiler has made up, such as lambda$run$2 or App$1. */
#ifndef OUTLINE_H
#define OUTLINE_H

#include "agent.h"
#include "pool.h"

enum {
    MAX_CAPTURES = 16 /* of a lambda that captures more, the last ones are compared */
};

struct member {
    const char *name, *descriptor;
    uint16_t access;
    bool is_method;
    struct reader code;
    uint64_t body;
    uint64_t suspensions; /* where a Kotlin coroutine suspends, and what it saves there; or 0 */
};

/* A parameter or a local variable. Its name may not be in the file, so `origin` stands for it: the
 * parameter's position, or a hash of the statement that gave the variable its value. */
struct variable {
    const struct member *method;
    uint32_t slot;
    uint64_t origin;
};

/* A place where code makes an object of a lambda or of a numbered class, such as App$1. */
struct creation {
    const struct member *method;
    const char *name;       /* of the lambda's method, or of the class */
    const char *descriptor; /* of the lambda's method; NULL for a class */
    uint64_t context;       /* the part of the statement that is around the place */
    struct variable captures[MAX_CAPTURES];
    size_t capture_count;
};

struct outline {
    struct pool pool; /* holds all the names */
    const char *name;
    int java_version;
    struct reader bootstraps;
    uint64_t body; /* of all methods together */

    struct member *members;
    struct creation *creations;
    struct variable *variables;
    size_t member_count, creation_count, variable_count;
    size_t member_capacity, creation_capacity, variable_capacity;

    const char *switch_table; /* the class with the tables for this one's switches on enums */
    uint64_t switch_cases;    /* the numbers that those switches expect from the tables */
};

/* NULL if the bytes are no whole class file, or memory ran out. They must outlast the outline. */
struct outline *outline_create(const unsigned char *bytes, size_t size);
void outline_destroy(struct outline *outline);

/* A field or a method, or NULL. */
const struct member *outline_member(const struct outline *outline, const char *name,
                                    const char *descriptor);

/* code.c */

bool is_lambda_method(const char *name);

/* For outline.c: fills in all that comes from a method's instructions. */
bool outline_code(struct outline *outline, struct member *method);

/* hazards.c */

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
