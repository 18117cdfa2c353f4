/* One lock puts the events of all threads in one order. It guards the trace, the shadow heap, the
 * types and the points. Its holder may use JNI and JVMTI, but must not run Java code, allocate on
 * the Java heap or walk it: each of those can wait for a thread that is waiting for the lock. */
#ifndef LOCK_H
#define LOCK_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* A thread that takes the lock often. Start from {0}; another thread may free it under the lock. */
struct lock_user {
    atomic_bool is_inside;
};

void recorder_setup_lock(void);
void recorder_lock(void);
/* Takes the same lock, at almost no cost for as long as no other thread wants the lock. */
void recorder_lock_as(struct lock_user *user);
void recorder_unlock(void);

/* Releases the lock until recorder_wake is called. False if the deadline came first. */
bool recorder_wait(int64_t deadline);
void recorder_wake(void);

#endif
