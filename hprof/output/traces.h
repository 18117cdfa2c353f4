/* Frames and stack traces. Two that would print the same are one object, and all last until
 * traces_finish. Any thread may make them; NULL means that memory ran out, and may be passed on. */
#ifndef HPROF_TRACES_H
#define HPROF_TRACES_H

#include "agent.h"

struct frame {
    struct agent_method method;
    int32_t line;   /* 0 if not known */
    int32_t number; /* never used twice, not even by a later run */
    bool written;
};

/* Traces form a tree, so that deep ones share their outer frames. */
struct trace {
    struct frame *frame;  /* the innermost; NULL in an empty trace */
    struct trace *caller; /* the rest */
    uint32_t thread;      /* a serial with thread=y, or 0 */
    int length;

    /* Private to traces.c. */
    struct trace *shorter;
    _Atomic uint32_t serial;
    bool written;
};

struct frame *frame_of(const struct agent_method *method, int32_t line);
struct frame *frame_numbered(int32_t number);

struct trace *trace_empty(uint32_t thread);
/* The trace of a call from `caller`, without the outer frames that exceed `depth`. */
struct trace *trace_call(struct trace *caller, struct frame *frame, int depth);
/* The innermost `depth=` of some frames. */
struct trace *trace_of(const struct agent_frame *frames, size_t count, uint32_t thread);
struct trace *trace_of_raw(JNIEnv *jni, const jvmtiFrameInfo *raw, size_t count, uint32_t thread);
/* Where this thread is about to block on a monitor. */
struct trace *trace_of_block(JNIEnv *jni, uint32_t serial);
/* What another thread is doing now, with its state. A blocked thread is at the line of its
 * synchronized statement. NULL if `thread` is NULL or has ended. */
struct trace *trace_of_thread(JNIEnv *jni, jthread thread, uint32_t serial, jint *state);
/* How many frames to ask the JVM for: those of hook classes will be left out. */
jint trace_raw_depth(void);

/* Numbers a trace, which is pending from then on until it is written. */
uint32_t trace_serial(struct trace *trace);

/* For the owner of the output. A trace is written once. */
void trace_write(struct trace *trace);
void traces_write_pending(void);
/* For a new file: every numbered trace is pending again. */
void traces_forget_written(void);

/* Adds a trace to a flame graph. */
void trace_draw(struct agent_profile *profile, const struct trace *trace, const char *leaf,
                const int64_t *values);

void traces_finish(void);

#endif
