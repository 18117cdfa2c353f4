/* The records of the threads and monitors now alive. Any thread may call these. Times are in
 * nanoseconds. The functions that return a record give NULL if memory ran out. */
#ifndef RECORDS_H
#define RECORDS_H

#include "agent.h"

/* One monitor, or the sum of the freed ones of a class. Reports read it while threads write it. */
struct monitor {
    const char *signature;
    const char *locked_class; /* if the monitor is a Class object, that class's name; or NULL */
    jlong tag;                /* 0 in a sum */
    jint hash;                /* its object's identity hash */
    _Atomic int64_t contends, waits, timeouts, blocked, longest;
    struct agent_stack *stack;          /* of the longest block, and held; or NULL */
    _Atomic int64_t freed, blocked_now; /* monitors in the sum; threads that are blocked now */
    struct monitor *copy;               /* during a report */
};

struct thread {
    jweak object;
    _Atomic int64_t waits, contends;
    _Atomic int64_t blocked_since; /* 0 if it is not blocked; else the next two say where */
    struct monitor *_Atomic monitor;
    struct agent_stack *_Atomic stack; /* held; may be NULL */
};

/* The options, and what a run shares. */
extern struct run {
    int64_t top, depth;
    bool quiet, has_lines; /* has_lines: write a line for each thread and monitor */
    bool attached;
    struct agent_stack_table *stacks; /* each stack has the two sums below */
} run;

enum {
    BLOCKS,
    TIME_BLOCKED
};

struct thread *add_thread(JNIEnv *jni, jthread thread);
/* Writes the record's line, and frees it. */
void end_thread(jvmtiEnv *jvmti, JNIEnv *jni, struct thread *thread);

struct monitor *find_monitor(jlong tag);
struct monitor *add_monitor(jlong tag, const char *signature, const char *locked_class, jint hash);
/* free_monitor keeps the record's line in memory, and write_freed_monitors writes such lines. */
void free_monitor(jlong tag);
void write_freed_monitors(void);
/* Takes a lock only for a block that is the monitor's longest so far. */
void add_block(struct monitor *monitor, struct agent_stack *stack, int64_t length);

/* Returns the stack of a thread that is blocked on the monitor. The caller must release the stack.
 * NULL if under= or notUnder= leaves the stack out. */
struct agent_stack *hold_blocked_stack(jvmtiEnv *jvmti, JNIEnv *jni, const struct monitor *monitor,
                                       jvmtiFrameInfo *frames, jint count);

/* `monitor_of` finds or makes the record of an object. */
void report_records(struct agent_text *out, jvmtiEnv *jvmti, JNIEnv *jni, enum agent_cause cause,
                    struct monitor *(*monitor_of)(JNIEnv *jni, jobject object));
/* Frees every record, and empties the thread-local storage that points to one. */
void finish_records(jvmtiEnv *jvmti, JNIEnv *jni);

/* report.c. write_thread and write_monitor write nothing unless run.has_lines is set. write_ranking
 * sorts the rows. */
void write_thread(struct agent_text *out, jvmtiEnv *jvmti, JNIEnv *jni, const struct thread *thread,
                  bool alive);
void write_monitor(struct agent_text *out, const struct monitor *monitor);
void write_ranking(struct agent_text *out, struct monitor *rows, size_t count,
                   enum agent_cause cause);
void draw_stack(struct agent_profile *profile, const struct agent_stack *stack, int64_t blocks,
                int64_t time);

/* older.c: a thread that has had no event, and so has no record. If the thread is blocked or
 * waiting, it has been so since before the attach. */
struct older {
    jthread thread;
    jvmtiStackInfo *stall; /* its stack and state if it is blocked or waiting; else NULL */

    /* The monitor that the thread is blocked or waiting on, as a local reference. If that is NULL,
     * `signature` and `hash` give the monitor's class and identity hash, where those are known. */
    jobject monitor;
    char *signature;
    jint hash;
    struct monitor *record; /* for the caller to set */
};

struct older_threads {
    struct older *all;
    size_t count;
    jvmtiStackInfo *stacks; /* which each `stall` points into */
};

bool has_record(jvmtiEnv *jvmti, jthread thread);

/* Platform threads only: no call lists the virtual ones. Each `stall` has at most `frames` frames.
 * If `frames` is 0, no thread gets a `stall`; that suits an agent that has seen every thread
 * begin. */
void older_threads_init(struct older_threads *older, jvmtiEnv *jvmti, JNIEnv *jni,
                        enum agent_cause cause, jint frames);
void older_threads_finish(struct older_threads *older, jvmtiEnv *jvmti);

#endif
