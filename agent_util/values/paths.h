/* The private side of a when= or show=. */
#ifndef AGENT_VALUES_PATHS_H
#define AGENT_VALUES_PATHS_H

#include "values/internal.h"

/* problems.c: one thing that can be wrong with a path. It is an error only if it never works. */
struct check {
    atomic_bool has_worked;
    _Atomic(char *) problem;
};

/* Many threads test one condition, so the flag is written only once. */
static inline void note_success(struct check *check)
{
    if (!atomic_load_explicit(&check->has_worked, memory_order_relaxed))
        check->has_worked = true;
}

static inline bool is_undecided(const struct check *check)
{
    return !check->has_worked && !check->problem;
}

struct path;
/* If the check is undecided, tells the user, and keeps the message for the report. `nearest` is a
 * name to suggest, or NULL. */
AGENT_PRINTF(4)
void agent_note_problem(const struct path *path, struct check *check, const char *nearest,
                        const char *format, ...);
/* The name of a value's type as in source code, for such a message. The caller frees it. */
char *agent_name_type(const struct reader *reader, char type, jvalue value);

/* options.c makes paths, paths.c follows them, and conditions.c compares what they lead to. */
enum {
    MOST_STEPS = 16,
    MOST_WANTED_CHARS = 500,
};

struct step {
    char *name; /* of a field, or NULL for an index */
    int32_t index;
    bool asks_size; /* the name is size or length */
    atomic_bool has_met_null;
    struct class_cache classes;
    struct check check;
};

/* How a value stands to the one that the user has typed. */
enum order {
    LESS = 1,
    EQUAL = 2,
    GREATER = 4,
    DIFFERENT = 8, /* and neither less nor greater */
};

/* The right side of a condition, read in every way in which it can be. */
struct wanted {
    char *text; /* in modified UTF-8, without quotes */
    jchar chars[MOST_WANTED_CHARS];
    jsize length;
    bool is_null, is_true, is_false, is_decimal, is_real;
    struct decimal decimal;
    int64_t whole; /* the long that is nearest to the decimal on the way to 0 */
    int rest;      /* the sign of what the decimal has beyond that */
    double as_double;
    float as_float;
};

struct path {
    struct agent_path head; /* first, so that a cast leads from one to the other */
    char *option;           /* the whole of it, for messages: when=id==7 */
    bool needs_frame;       /* may not leave its local references behind */
    int step_count;
    unsigned accepted; /* the bits of enum order for which the condition holds */
    struct check variable_check, comparison_check;
    struct class_cache end_classes; /* of the objects that the path leads to */
    struct step steps[MOST_STEPS];
    struct wanted wanted;
};

/* Does the condition only ask whether two values are the same? */
static inline bool is_equality(const struct path *path)
{
    return path->accepted == EQUAL || path->accepted & DIFFERENT;
}

/* A value on the way along a path. */
struct position {
    char type;
    jvalue value;
    struct known_class *holder; /* from whose field the value was read, or NULL */
};

/* Moves from the variable to the path's end. False if a step does not exist. Leaves two local
 * references for each step. */
bool agent_follow_path(struct path *path, jvmtiEnv *jvmti, JNIEnv *jni, struct position *at);

#endif
