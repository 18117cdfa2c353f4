/* What jvmtiCheck knows of each environment, thread, callback and call. */
#ifndef STATE_H
#define STATE_H

#include <stdatomic.h>

#include "agent.h"
#include "facts/facts.h"

enum {
    MOST_FRAMES = 6,
    MOST_EXTENSIONS = 4,
    MOST_HELD = 16, /* the raw monitors that a thread takes beyond these are not checked */
};

/* Where an agent did something. */
struct place {
    const struct environment *environment;
    /* Return addresses: of the call, and then of its callers if they are known. */
    const void *frames[MOST_FRAMES];
    any_function callback; /* the agent's callback that was running, or NULL */
};

/* A checked agent is given this struct in place of the JVM's jvmtiEnv. The struct is never freed,
 * so that a call after DisposeEnvironment still arrives at a wrapper. */
struct environment {
    jvmtiEnv functions; /* first, so that a jvmtiEnv * points to the whole struct */
    jvmtiEnv *jvm;      /* the JVM's own environment */
    const char *library;
    bool has_forwarders; /* see calls_through_forwarders */
    int64_t number;      /* from 1, for the trace */
    _Atomic bool is_disposed;
    struct environment *_Atomic next;
    _Atomic any_function callbacks[EVENT_COUNT];
    _Atomic jvmtiExtensionEvent extension_callbacks[MOST_EXTENSIONS];
};

/* One run of an agent's callback. The struct lies on the stack, above the callback's frames. */
struct visit {
    const char *name; /* of the event, or of the kind of heap callback */
    struct environment *environment;
    any_function callback;
    bool is_restricted; /* no JNI, and only the callback-safe functions */
    struct thread *thread;
    struct visit *outer;
};

/* One of the system's threads. Other threads read only the atomic members. */
struct thread {
    bool is_shared; /* by the threads for which there is no memory: so nothing may be noted here */
    int64_t number; /* from 1, for the trace */
    struct visit *visit; /* the innermost, or NULL */
    /* Each outermost visit has a number of its own. This is that number, or 0 between visits. */
    _Atomic int64_t running_visit;
    int64_t visits;

    struct held_monitor {
        jrawMonitorID id;
        int entries;
        const struct visit *visit; /* in which the thread took the monitor */
        struct place place;
    } held[MOST_HELD];
    int held_count;
    /* The calls into the JVM that are under way. JNI calls count only while JNI is watched. */
    _Atomic int jvm_calls;
    _Atomic jrawMonitorID wanted; /* the monitor that the thread is about to enter */

    struct listed_fields { /* the fields of the class that the thread asked about last */
        jclass klass;
        int64_t visit;
        jint count;
        jfieldID *ids;
    } listed;

    struct thread *next_unused;
};

/* A line of the trace, as it is put together. */
struct trace {
    struct agent_text arguments, results;
    bool has_returned; /* so further values are results */
    bool may_ask_jvm;  /* for the names of threads, classes and methods */
};

/* One call of a JVMTI function. */
struct call {
    const struct function_facts *function;
    struct environment *environment;
    jvmtiEnv *jvm;
    struct thread *thread;
    const void *return_address;
    jvmtiError error;
    bool is_refused; /* by jvmtiCheck, so the JVM has not been called */
    int64_t number;  /* given with the call's first block of memory */
};

/* jvmtiCheck's own environment and the JVM's own invocation functions, which nothing checks. */
extern jvmtiEnv *own_env;
extern const struct JNIInvokeInterface_ *jvm_invocation;
extern JavaVM *java_vm;

/* The number of restricted events, heap walks and held raw monitors. While that is 0, the wrappers
 * of JNI have nothing to do. */
extern _Atomic int reasons_to_watch_jni;

bool threads_init(void);
struct thread *this_thread(void);
/* NULL on a thread that is no Java thread, such as the one on which the JVM collects. */
JNIEnv *this_threads_jni(void);

static inline bool is_restricted(const struct thread *thread)
{
    return thread->visit && thread->visit->is_restricted;
}

/* Only the thread itself changes the count, so no atomic addition is needed. */
static inline void count_jvm_call(struct thread *thread, int change)
{
    atomic_store_explicit(&thread->jvm_calls, thread->jvm_calls + change, memory_order_relaxed);
}

/* Makes the call return this error without reaching the JVM. Returns false. */
static inline bool refuse(struct call *call, jvmtiError error)
{
    call->error = error;
    call->is_refused = true;
    return false;
}

#endif
