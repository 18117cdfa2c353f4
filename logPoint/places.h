/* Which instructions of a class, in its present version, stand for what the user has named. */
#ifndef PLACES_H
#define PLACES_H

#include "agent.h"

/* What a point asks of one class. */
struct wish {
    struct agent_point *point; /* NULL: the returns of `method`, as places of the role RETURN */
    jmethodID method; /* the method's start; if NULL, the point's line, and inlined copies */
    jweak receiver;   /* for an inherited method, the class that was named; or else NULL */
    struct wish *next;
};

/* A method can start with a loop, so that each round comes to its first instruction again. Then
 * there are breakpoints at the jumps too, which tell a round from a call. */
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

#endif
