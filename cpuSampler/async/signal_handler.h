/* The CPU timer, and the samples that the handler of its signal takes. */
#ifndef SIGNAL_HANDLER_H
#define SIGNAL_HANDLER_H

#include <sys/types.h>

#include "walk.h"

enum thread_kind {
    NATIVE_THREAD, /* the JVM does not know it */
    JVM_THREAD,    /* cannot run Java: a collector's thread, say */
    JAVA_THREAD,   /* the program's, but the JIT's too */
    SAMPLER_THREAD
};

struct sample {
    int64_t nanos;
    pid_t thread;
    enum thread_kind kind;
    char system_name[16];
    bool is_in_collection;
    unsigned pauses_before; /* of the collector */
    bool is_held;           /* the thread still waits in the handler: ask for its stack at once */
    struct walk walk;       /* of a JAVA_THREAD */
};

/* Why the signal cannot be used, or NULL if it can. `jni` is NULL in the OnLoad phase. */
const char *signal_obstacle(JNIEnv *jni);
/* A walk has at most `frames` frames. */
bool signal_start(JNIEnv *jni, int64_t interval, jint frames);
/* Stops the timer, gives the signal back, and ends a signal_await. */
void signal_release(void);
/* Safe to call even if signal_start was never called. */
void signal_stop(void);

/* The callbacks for GarbageCollectionStart and GarbageCollectionFinish. */
void JNICALL signal_on_collection_start(jvmtiEnv *jvmti);
void JNICALL signal_on_collection_finish(jvmtiEnv *jvmti);

/* For the sampler's thread: sleeps until there may be a sample. */
void signal_await(void);
/* The next sample, or NULL. Each is given back with signal_free. */
struct sample *signal_take(void);
void signal_free(struct sample *sample);
/* How many pauses of the collector have begun since the sample was taken. */
unsigned signal_pauses_since(const struct sample *sample);

/* The samples for which there was no room, since the last call: of the collector's pauses, or the
 * others. */
struct overflow {
    int64_t samples, nanos;
};
struct overflow signal_take_overflow(bool of_collector);

#endif
