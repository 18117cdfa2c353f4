/* Reference stores. A thread announces one, makes it, and says that it is done. Meanwhile it has
 * the turn, and no other thread stores, so the records have the order of the stores. */
#ifndef STORES_H
#define STORES_H

#include "recorder.h"

/* When a store that has been made is recorded. Hook.java has these too. */
enum when {
    ALWAYS,
    IF_CHANGED, /* a compare-and-set: if the slot has come to hold the new value */
    IF_HELD,    /* one whose two values are the same: if the slot holds that */
};

/* Registers the hooks, and takes over the JNI functions that store. */
bool stores_register(JNIEnv *jni, jclass hook);

/* These two are called under the lock. The first may release it for a while. */
void stores_await_turn(void);
/* The thread has gone on to something else, so a store that it announced has failed. */
void stores_abandon(JNIEnv *jni, struct thread *thread);

#endif
