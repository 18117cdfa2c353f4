/* Which instructions of a class, in its present version, stand for what the user has named. */
#ifndef PLACES_H
#define PLACES_H

#include "agent.h"

/* A point is one at= option. A wish is what a point asks of one class: breakpoints at a line, or at
 * a method's start. */
struct wish {
    struct agent_point *point; /* NULL: the returns of `method`, as places of the role RETURN */
    jmethodID method; /* the method's start; if NULL, the point's line, and inlined copies */
    jweak receiver;   /* for an inherited method, the class that was named; or else NULL */
    struct wish *next;
};

/* A method can start with a loop, so that each iteration comes to the method's first instruction
 * again. The jumps back then get breakpoints too, which tell an iteration from a new call. */
enum role {
    HIT,
    LOOP_HEAD, /* a hit, unless the thread has come from a JUMP_BACK */
    NO_JUMP,   /* where the code goes on if a JUMP_BACK is not taken */
    JUMP_BACK,
    RETURN,
    ROLES
};

struct place {
    const struct wish *wish;
    jmethodID method;
    jlocation location;
    enum role role;
};

/* A wish's places come in the order of their roles. */
struct places {
    struct place *items;
    size_t count, capacity;
};

/* Adds the places of each wish in the chain, and tells the points what was found. */
void find_places(struct places *places, jvmtiEnv *jvmti, JNIEnv *jni, jclass klass,
                 const struct wish *wishes);

/* intrinsics.c: marks the wish's point as one that cannot be counted, if the interpreter or a
 * compiler may run its own code in place of the wish's method. This can load classes, so hold no
 * lock. */
void decline_if_intrinsic(jvmtiEnv *jvmti, JNIEnv *jni, jclass klass, const struct wish *wish);

#endif
