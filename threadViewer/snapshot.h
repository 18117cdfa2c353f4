/* The threads at one moment. A lock's name, as in Sample$Ledger@1b6d3586, is only for the reader:
 * two locks can have the same name. */
#ifndef SNAPSHOT_H
#define SNAPSHOT_H

#include "entered.h"

struct thread {
    jthread object;            /* a reference that a struct thread_list owns */
    const jvmtiStackInfo *raw; /* of a platform thread, while the snapshot is being taken */
    jlong id, cpu_time;
    jint state;
    bool is_virtual;
    /* Moved from a Condition's queue to its lock's queue, where the wait has no time limit. */
    bool is_signalled;
    bool may_hold_more; /* monitors than `held` has so far */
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

struct thread_list {
    jthread *threads; /* global references */
    size_t count, room;
};

struct snapshot {
    struct thread_list platform; /* what the platform threads' `object` refers to */
    struct thread *threads;
    size_t count, room;
    struct agent_stack_table *stacks;
    struct agent_table locks;   /* struct lock */
    struct agent_table entered; /* the cache for entered.h */
    enum agent_cause cause;
    const char *remark; /* what could not be seen, or NULL */
};

/* The one record of a lock's object in a snapshot. */
struct lock {
    jobject object; /* a global reference */
    jlong owner_id; /* of a monitor, or 0 */
    bool is_queue_read;
};

static inline bool waits_for_monitor(const struct thread *thread)
{
    return thread->state &
           (JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER | JVMTI_THREAD_STATE_IN_OBJECT_WAIT);
}

/* snapshot.c */

/* Returns the list's own reference, or NULL on failure. */
jthread thread_list_add(struct thread_list *list, JNIEnv *jni, jthread thread);
void thread_list_finish(struct thread_list *list, JNIEnv *jni);
void forget_held(struct thread *thread);
void snapshot_finish(struct snapshot *snapshot, JNIEnv *jni);

/* locks.c */

/* Finds or adds the record. NULL on failure. */
struct lock *lock_of(struct snapshot *snapshot, jvmtiEnv *jvmti, JNIEnv *jni, jobject object);
/* The caller frees the text. NULL for null. */
char *lock_name(jvmtiEnv *jvmti, JNIEnv *jni, jobject object);
/* Takes over `type` and `locked_class`. The latter may be NULL. */
char *join_lock_name(char *type, jint hash, char *locked_class);
/* Takes over the text, which may be NULL. find_owners drops a name that is added twice. */
void add_held(struct thread *thread, char *lock);
/* Sets each thread's `owner` from its owner_id, and lists the awaited lock as held by that
 * owner. */
void find_owners(struct snapshot *snapshot);
/* Marks the cycles of threads that wait for each other without end. True if there is any. */
bool find_deadlocks(struct snapshot *snapshot);
/* Keeps only the deadlocks that a later snapshot has too. */
void keep_lasting_deadlocks(struct snapshot *first, struct snapshot *second);

/* monitors.c: the monitors of the platform threads, without the capabilities of start-up. Returns a
 * remark on what is missing, or NULL. */
const char *ask_for_monitors(struct snapshot *snapshot, jvmtiEnv *jvmti, JNIEnv *jni);
/* Does ask_for_monitors need ALL_FRAMES of each platform thread? */
bool needs_all_frames(jvmtiEnv *jvmti);

/* locals.c: adds the monitors of each platform thread that `may_hold_more`, and clears that flag if
 * it has found them all. Each thread's `awaited` must be set. */
void read_held_from_locals(struct thread *threads, size_t count, struct agent_table *entered,
                           jvmtiEnv *jvmti, JNIEnv *jni);

/* parked.c: what the parked threads wait for. */
void add_blockers(struct snapshot *snapshot, jvmtiEnv *jvmti, JNIEnv *jni);

/* virtual.c: fills an empty list. */
void find_virtual_threads(struct thread_list *list, const struct thread_list *platform,
                          jvmtiEnv *jvmti, JNIEnv *jni);

/* moves.c: sets each thread's `unmoved`, by comparing its `place` with that of the last report. */
uint64_t hash_of_place(const jvmtiStackInfo *info, jint most_frames);
void note_who_moved(struct snapshot *snapshot);
void forget_places(JNIEnv *jni);

/* report.c */

/* Sets is_shown. The patterns are separated by ';', and NULL means all. */
void choose_threads(struct snapshot *snapshot, const char *patterns);
void write_snapshot(struct agent_text *out, const struct snapshot *snapshot);

#endif
