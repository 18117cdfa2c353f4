/* A thread announces a store, makes it, and says that it is done. Meanwhile it has the turn, and no
 * other thread stores, so the records have the order of the stores. Call these under the lock. */
#ifndef TURN_H
#define TURN_H

#include "recorder.h"

/* When a store that has been made is recorded. Hook.java has these too. */
enum when {
    ALWAYS,
    IF_CHANGED, /* a compare-and-set: if the slot has come to hold the new value */
    IF_HELD,    /* one whose two values are the same: if the slot holds that */
};

struct store {
    struct thread *thread; /* NULL if there is none */
    struct shadow *holder;
    uint32_t slot;
    struct shadow *target;
    enum when when;

    struct shadow *source; /* of an arraycopy, which has no single target */
    uint32_t start, length;
};

/* May release the lock for a while. */
void turn_await(void);
/* Takes the turn if the slot exists, and releases the lock. */
void turn_take(struct store announced);
/* These two end the thread's turn, if it has one: the store is made, or has failed. */
void turn_complete(JNIEnv *jni, struct thread *thread);
void turn_abandon(JNIEnv *jni, struct thread *thread);

#endif
