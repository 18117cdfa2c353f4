/* Stacks: names for JVMTI's frames, tables of distinct stacks, and profiles of weighted stacks. */
#ifndef AGENT_STACKS_H
#define AGENT_STACKS_H

#include <jvmti.h>

#include "agent_table.h"
#include "agent_text.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Copied from the JVM when the method is first seen, so it outlives the method's class. Methods
 * with all the same names share one, which lasts until the agent has stopped. */
struct agent_method {
    const char *class_signature; /* Ljava/util/Map$Entry; */
    const char *class_name;      /* java.util.Map$Entry */
    const char *name;
    const char *descriptor;
    const char *source; /* NULL if the class names no source file */
    bool is_hook;       /* belongs to an agent's hook class, java/lang/JvmtiHook_* */
};

/* Has no padding, so an array of frames can be the key of a table. */
struct agent_frame {
    const struct agent_method *method;
    int32_t bci;  /* in the code that runs; -1 in a native method */
    int32_t line; /* 0 if not known */
};

/* Any thread may call these two, while the methods are on some stack and so cannot be unloaded.
 * They need can_get_source_file_name and can_get_line_numbers. They take a lock and ask the JVM,
 * so a hot path looks up the raw frames in a table of its own first. For methods that may have been
 * unloaded, give NULL for `jvmti`: the JVM is then not asked, so only the methods that have been
 * named before get names, and no frame gets a line. */

/* Never NULL: a method that has been unloaded, or cannot be named, is called "unknown". */
const struct agent_method *agent_method_of(jvmtiEnv *jvmti, JNIEnv *jni, jmethodID id);
/* Names `count` frames, leaves out those of hook classes, and returns how many are left. */
size_t agent_name_frames(jvmtiEnv *jvmti, JNIEnv *jni, const jvmtiFrameInfo *raw, size_t count,
                         struct agent_frame *named);

/* For the stack of a thread that is blocked on a monitor, before its frames are named. HotSpot's
 * interpreter has by then moved on to the instruction after monitorenter, which is often on the
 * next line. This moves the top frame back. It adds can_get_bytecodes, which is always granted. */
void agent_mend_blocked_frame(jvmtiEnv *jvmti, jvmtiFrameInfo *frames, jint count);

/* Looks a bci up in what GetLineNumberTable gave. 0 if it has no line. */
int32_t agent_line_at(const jvmtiLineNumberEntry *table, jint count, jlocation location);

enum {
    AGENT_IDLE_DEPTH = 16 /* only this many of the innermost frames decide what is idle */
};

/* For the stack of a thread that waits: is the thread a pool's worker, or a server's or a library's
 * own thread, that waits for work, and not for a lock or a result? Any thread may ask. The answers
 * are remembered until agent_idle_finish. */
bool agent_is_idle(jvmtiEnv *jvmti, JNIEnv *jni, const jvmtiFrameInfo *frames, jint count);
void agent_idle_finish(void);

/* A table of the distinct stacks at which something happens, each with a few sums: a count and a
 * time, say. Any thread may use a table. Its lock is never held across a call to the JVM. */

enum {
    AGENT_STACK_VALUES = 4,
    AGENT_MAX_DEPTH = 256 /* as many frames as a callback should read onto its thread's stack */
};

/* What makes a stack distinct: its frames as JVMTI gives them, and what the agent adds. */
struct agent_stack_key {
    const jvmtiFrameInfo *frames;
    jint count;
    bool is_cut;       /* there were more frames */
    const char *label; /* a class's signature, say; may be NULL */
    int64_t number;
};

struct agent_stack {
    const char *label; /* a copy; "" for NULL */
    int64_t number;
    const char *remark; /* what is missing from the frames, or NULL */
    const struct agent_frame *frames;
    size_t depth;
    AGENT_ATOMIC(int64_t) values[AGENT_STACK_VALUES];
    void *private_data;
};

/* Once `limit` stacks are in the table, new ones lose their frames, and a remark says so. They keep
 * their label and number until the table has grown by a tenth more; after that all share one stack,
 * with the label AGENT_OTHER_LABELS. The limit also sizes the table. */
#define AGENT_OTHER_LABELS "(others)"
struct agent_stack_table *agent_stack_table_create(size_t limit);
/* When no thread uses it any more, and at the latest in the agent's stop. NULL is fine. */
void agent_stack_table_destroy(struct agent_stack_table *table);

/* Finds or adds a stack, which stays in the table until it is released. A new stack's frames are
 * named at once, while their classes cannot be unloaded. NULL if memory ran out, or if the stack
 * fails the test, such as agent_frames_pass. The test may be NULL, and sees no line numbers. */
typedef bool agent_stack_test(const struct agent_frame *frames, size_t count);
struct agent_stack *agent_stack_hold(struct agent_stack_table *table, jvmtiEnv *jvmti, JNIEnv *jni,
                                     const struct agent_stack_key *key, agent_stack_test *test);

/* The next four accept a NULL stack. */

/* One more hold on a stack that is held. Returns the stack. */
struct agent_stack *agent_stack_share(struct agent_stack *stack);
void agent_stack_release(struct agent_stack *stack);
/* Adds to one of the stack's values. */
void agent_stack_count(struct agent_stack *stack, int value, int64_t amount);
/* Every stack, the newest first. Start from NULL; NULL is also the end. */
struct agent_stack *agent_stack_next(const struct agent_stack_table *table,
                                     const struct agent_stack *stack);

/* Reads a value for a report. With the option delta, the next report begins from 0. */
int64_t agent_stack_take(struct agent_stack *stack, int value);
/* For the end of a report: frees each stack that nobody holds and whose values are all 0. No other
 * thread may be in agent_stack_next. Until the sweep, the reporting thread may use any stack
 * without holding it. */
void agent_stack_table_sweep(struct agent_stack_table *table);

/* Profiles: flame graphs, collapsed stacks and pprof. */

enum agent_weight {
    AGENT_BYTES,
    AGENT_NANOSECONDS,
    AGENT_SAMPLES,
};

/* One of the values that each stack has in pprof. */
struct agent_measure {
    const char *name; /* "alloc_space" */
    enum agent_weight unit;
};

/* What a name in a profile stands for. The page colours a frame, and chooses its table, by this. */
enum agent_kind {
    AGENT_KIND_UNKNOWN, /* the page has only the spelling to go by */
    AGENT_KIND_METHOD,
    AGENT_KIND_FIELD, /* or any other reference that has a name, such as a root */
    AGENT_KIND_TYPE,
    AGENT_KIND_STATE,
    AGENT_KIND_THREAD,
    AGENT_KIND_REMARK, /* anything else: "[deeper frames left out]" */
};

/* Weighted stacks, merged into a tree. Set the first three members and leave the rest zero. It
 * copies all names, and locking is the caller's. docs/flame-graphs.md describes the formats. */
struct agent_profile {
    const char *title; /* of the page: "Live bytes" */
    enum agent_weight unit;
    bool lines; /* the innermost frame of each stack is named with its line */

    struct agent_table names, nodes;
    bool failed; /* memory ran out: writing the profile marks the text as failed */

    /* Optional. The measures end with {0}, and the weight is the one whose index is `drawn`. */
    const struct agent_measure *measures;
    size_t drawn;
    const char *tag; /* pprof shows a leaf as a tag: of this name, if not "class" */

    /* Optional, for the page. Unless these say otherwise, a root is a remark and a leaf a type. */
    enum agent_kind root_kind, leaf_kind;
    bool accrues; /* the weight adds up over time, as CPU time does and live bytes do not */

    struct agent_pprof *pprof; /* private: with format=pprof it has the stacks, and the tree none */
};

/* Frames run from the innermost. `root` goes below the outermost, and `leaf` on top of the
 * innermost: a thread and a type, say. Either may be NULL. There is a value for each of the
 * profile's measures, or with no measures just the weight. A weight below 1 adds nothing. */
void agent_profile_add_values(struct agent_profile *profile, const char *root,
                              const struct agent_frame *frames, size_t count, const char *leaf,
                              const int64_t *values);
/* These three add nothing unless the format is one of AGENT_PROFILES, so a report can draw each row
 * where it writes the row. A NULL root stands for the stack's remark. Names run from the outermost,
 * and `kinds` has the kind of each, or is NULL if they are not known. */
void agent_draw_stack(struct agent_profile *profile, const char *root,
                      const struct agent_stack *stack, const char *leaf, const int64_t *values);
void agent_draw_names_as(struct agent_profile *profile, const char *const *names,
                         const enum agent_kind *kinds, size_t count, const int64_t *values);
static inline void agent_draw_names(struct agent_profile *profile, const char *const *names,
                                    size_t count, const int64_t *values)
{
    agent_draw_names_as(profile, names, NULL, count, values);
}
/* Writes a profile in the output's format, and frees its stacks. Beside rows in text or JSON,
 * nothing has been drawn, and so this adds nothing. */
void agent_write_profile(struct agent_text *out, struct agent_profile *profile);

#ifdef __cplusplus
}
#endif

#endif
