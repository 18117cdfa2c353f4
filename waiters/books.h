/* The records of the threads and monitors now alive. Any thread may call these.
 * Those that return a record give NULL if memory ran out. */
#ifndef BOOKS_H
#define BOOKS_H

#include "sites.h"

/* Reports read these while threads write them, hence the atomics. */
struct monitor {
    struct row *kind; /* the sum of the freed monitors of its class */
    _Atomic int64_t contends, waits, timeouts, blocked, longest;
    const struct site *_Atomic site; /* of the longest block */
    struct row *row;                 /* during a report: its copy */
};

struct thread {
    jweak object;
    _Atomic int64_t waits, contends;
    _Atomic int64_t blocked_since; /* 0 if it is not blocked; else the next two say where */
    struct monitor *monitor;
    struct site *site;
};

struct thread *books_add_thread(JNIEnv *jni, jthread thread);
/* These two write the record's line, and free it. */
void books_end_thread(jvmtiEnv *jvmti, JNIEnv *jni, struct thread *thread, const struct view *view);
void books_free_monitor(jlong tag, const struct view *view);

struct monitor *books_find_monitor(jlong tag);
/* Frees the signature. */
struct monitor *books_add_monitor(jlong tag, char *signature);

void books_block(struct thread *thread, struct monitor *monitor, struct site *site, int64_t now);
/* Takes no lock. The caller holds the Java monitor, which makes it the only writer. */
void books_unblock(struct thread *thread, int64_t now);

void books_report(struct agent_text *out, jvmtiEnv *jvmti, JNIEnv *jni, const struct view *view,
                  enum agent_cause cause);
/* Frees every record, and empties the thread-local storage that points to one. */
void books_finish(jvmtiEnv *jvmti, JNIEnv *jni);

#endif
