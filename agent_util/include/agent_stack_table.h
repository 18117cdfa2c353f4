/* The distinct stacks at which something happens, each with a few sums: a count and a time, say.
 * Any thread may use a table, and agent_stack_of takes no lock. */
#ifndef AGENT_STACK_TABLE_H
#define AGENT_STACK_TABLE_H

#include "agent_stacks.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    AGENT_STACK_VALUES = 4,
    AGENT_MAX_DEPTH = 256 /* for agent_stack_here, which reads the frames onto the thread's stack */
};

/* What makes a stack distinct: its frames as JVMTI gives them, and what the agent adds. */
struct agent_stack_key {
    const jvmtiFrameInfo *frames;
    jint count;
    bool is_cut;       /* there were more frames */
    const char *label; /* a class's signature, say; may be NULL */
    int64_t number;
};

/* Lasts as long as its table, or until agent_stack_table_sweep frees it. */
struct agent_stack {
    const char *label; /* a copy; "" for NULL */
    int64_t number;
    const char *remark; /* what is missing from the frames, or NULL */
    const struct agent_frame *frames;
    size_t depth;
    void *data; /* as given to agent_stack_add */
    int64_t private_values[AGENT_STACK_VALUES];
};

/* Once `limit` stacks are in the table, new ones lose their frames, and a remark says so. They keep
 * their label and number until the table has grown by a tenth more; after that all share one stack,
 * with the label AGENT_OTHER_LABELS. The limit also sizes the table. */
#define AGENT_OTHER_LABELS "(others)"
struct agent_stack_table *agent_stack_table_create(size_t limit);
/* When no thread uses it any more, and at the latest in the agent's stop. NULL is fine. */
void agent_stack_table_destroy(struct agent_stack_table *table);
int64_t agent_stack_table_bytes(const struct agent_stack_table *table);

/* The stack of this thread, or any that is running. NULL if memory ran out. A new one's frames are
 * named at once, while their classes cannot be unloaded. */
struct agent_stack *agent_stack_here(struct agent_stack_table *table, jvmtiEnv *jvmti, JNIEnv *jni,
                                     jint depth, const char *label);
struct agent_stack *agent_stack_of(struct agent_stack_table *table, jvmtiEnv *jvmti, JNIEnv *jni,
                                   const struct agent_stack_key *key);
/* Its two halves. Adding ignores the limit, and names no frames if jvmti is NULL. If another thread
 * has added the key meanwhile, the result is that thread's stack. */
struct agent_stack *agent_stack_find(const struct agent_stack_table *table,
                                     const struct agent_stack_key *key);
struct agent_stack *agent_stack_add(struct agent_stack_table *table, jvmtiEnv *jvmti, JNIEnv *jni,
                                    const struct agent_stack_key *key, void *data);

/* A table that is emptied while the agent runs, as with the option delta, is used through the next
 * four functions, and not through the four above. Those that take the table take a lock, which is
 * never held across a call to the JVM. */

/* As agent_stack_of, and the stack stays in the table until it is released. A stack that fails the
 * test, such as agent_frames_pass, is not stored, and the result is NULL. The test may be NULL. It
 * sees the frames without their lines. */
typedef bool agent_stack_test(const struct agent_frame *frames, size_t count);
struct agent_stack *agent_stack_hold(struct agent_stack_table *table, jvmtiEnv *jvmti, JNIEnv *jni,
                                     const struct agent_stack_key *key, agent_stack_test *test);
/* One more hold on a stack that is held. Returns the stack. Both accept NULL. */
struct agent_stack *agent_stack_share(struct agent_stack *stack);
void agent_stack_release(struct agent_stack *stack);
/* Frees each stack that nobody holds and whose sums are all 0, as agent_stack_take leaves them with
 * delta. For the end of a report. No other thread may be in agent_stack_next, and until the sweep
 * the reporting thread may use any stack without holding it. */
void agent_stack_table_sweep(struct agent_stack_table *table);

/* The key of this thread's stack. `frames` needs room for depth + 1 frames. */
struct agent_stack_key agent_stack_key_here(jvmtiEnv *jvmti, jvmtiFrameInfo *frames, jint depth,
                                            const char *label);

/* Adds to one of the sums, atomically, and reads one. The stack may be NULL. */
void agent_stack_count(struct agent_stack *stack, int value, int64_t amount);
int64_t agent_stack_value(const struct agent_stack *stack, int value);
/* Reads a sum for a report. With the option delta, the next report begins from there. */
int64_t agent_stack_take(struct agent_stack *stack, int value);

/* Every stack, the newest first. Start from NULL; NULL is also the end. */
struct agent_stack *agent_stack_next(const struct agent_stack_table *table,
                                     const struct agent_stack *stack);

/* Adds a stack, which may be NULL: as "at" lines, or in JSON as "stack" and "remark". */
void agent_write_stack(struct agent_text *out, const struct agent_stack *stack);
/* Adds a stack to a profile, with its label as the type on top if that is a signature. */
void agent_draw_stack(struct agent_profile *profile, const struct agent_stack *stack,
                      int64_t weight);
void agent_draw_stack_values(struct agent_profile *profile, const struct agent_stack *stack,
                             const int64_t *values);
/* The same, with the names to put below and on top of the frames. Either may be NULL. */
void agent_draw_stack_between(struct agent_profile *profile, const char *root,
                              const struct agent_stack *stack, const char *leaf,
                              const int64_t *values);

#ifdef __cplusplus
}
#endif

#endif
