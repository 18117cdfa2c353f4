/* The threads at one moment. A lock is known by its text, as in Sample$Ledger@1b6d3586. */
#ifndef SNAPSHOT_H
#define SNAPSHOT_H

#include "agent.h"

struct thread {
    jthread object; /* a local reference */
    jlong id, cpu_time;
    jint state;
    bool is_virtual;
    char *name;
    struct agent_stack *stack; /* its label is the state in words */
    char *awaited;             /* or NULL */
    struct thread *owner;      /* of that, or NULL */
    char **held;
    size_t held_count, held_room;
    int64_t unmoved; /* nanoseconds, or 0 */

    bool is_shown, in_deadlock, starts_deadlock;
    const struct thread *seen_from; /* for find_deadlocks */
};

struct snapshot {
    struct thread *threads;
    size_t count, room;
    struct agent_stack_table *stacks;
    const char *remark; /* what could not be seen, or NULL */
};

/* locks.c */

/* The caller frees the text. NULL for null. */
char *lock_name(jvmtiEnv *jvmti, JNIEnv *jni, jobject object);
/* Takes over the text, which may be NULL. */
void add_held(struct thread *thread, char *lock);
/* The monitors of the platform threads, from ThreadMXBean. False if the JVM has none. */
bool ask_management(struct snapshot *snapshot, JNIEnv *jni);
/* What parked threads wait for, and then the owner of every lock that is waited for. */
void find_owners(struct snapshot *snapshot, jvmtiEnv *jvmti, JNIEnv *jni);
/* Marks the cycles of threads that wait for each other without end. True if there is any. */
bool find_deadlocks(struct snapshot *snapshot);
void snapshot_finish(struct snapshot *snapshot);

/* virtual.c: local references to those that can be reached, or NULL. The caller deallocates it. */
jthread *find_virtual_threads(JNIEnv *jni, jint *count);

/* report.c */

/* Sets is_shown. The patterns are separated by ';', and NULL means all. */
void choose_threads(struct snapshot *snapshot, const char *patterns);
const char *state_name(jint state);
void write_snapshot(struct agent_text *out, const struct snapshot *snapshot,
                    enum agent_cause cause);

#endif
