/* The threads at one moment. A lock's name, as in Sample$Ledger@1b6d3586, is only for the reader:
 * two locks can have the same name. */
#ifndef SNAPSHOT_H
#define SNAPSHOT_H

#include "agent.h"

struct thread {
    jthread object; /* a local reference */
    jlong id, cpu_time;
    jint state;
    bool is_virtual;
    /* Moved from a Condition's queue to its lock's queue, where the wait has no time limit. */
    bool is_signalled;
    char *name;
    struct agent_stack *stack; /* its label is the state in words */
    char *awaited;             /* or NULL */
    jlong owner_id;            /* of the thread that holds that lock, or 0 */
    struct thread *owner;      /* that thread, or NULL */
    char **held;
    size_t held_count, held_room;
    uint64_t place;  /* a hash of its stack and state */
    int64_t unmoved; /* nanoseconds, or 0 */

    bool is_shown, in_deadlock, starts_deadlock;
    const struct thread *seen_from; /* for find_deadlocks */
};

struct snapshot {
    struct thread *threads;
    size_t count, room;
    struct agent_stack_table *stacks;
    enum agent_cause cause;
    const char *remark; /* what could not be seen, or NULL */
};

/* locks.c */

/* The caller frees the text. NULL for null. */
char *lock_name(jvmtiEnv *jvmti, JNIEnv *jni, jobject object);
/* Takes over `type` and `locked_class`. The latter may be NULL. */
char *join_lock_name(char *type, jint hash, char *locked_class);
/* Takes over the text, which may be NULL. */
void add_held(struct thread *thread, char *lock);
/* Sets each thread's `owner` from its owner_id, and lists the awaited lock as held by that
 * owner. */
void find_owners(struct snapshot *snapshot);
/* Marks the cycles of threads that wait for each other without end. True if there is any. */
bool find_deadlocks(struct snapshot *snapshot);
void snapshot_finish(struct snapshot *snapshot);

/* monitors.c: the monitors of the platform threads, without the capabilities of start-up. Returns a
 * remark on what is missing, or NULL. */
const char *ask_for_monitors(struct snapshot *snapshot, jvmtiEnv *jvmti, JNIEnv *jni);

/* parked.c: what the parked threads wait for. */
void add_blockers(struct snapshot *snapshot, jvmtiEnv *jvmti, JNIEnv *jni);

/* virtual.c: local references to the reachable virtual threads, or NULL. The caller deallocates the
 * array. */
jthread *find_virtual_threads(JNIEnv *jni, jint *count);

/* moves.c: sets each thread's `unmoved`, by comparing its `place` with that of the last report. */
uint64_t hash_of_place(const jvmtiStackInfo *info);
void note_who_moved(struct snapshot *snapshot);
void forget_places(JNIEnv *jni);

/* report.c */

/* Sets is_shown. The patterns are separated by ';', and NULL means all. */
void choose_threads(struct snapshot *snapshot, const char *patterns);
void write_snapshot(struct agent_text *out, const struct snapshot *snapshot);

#endif
