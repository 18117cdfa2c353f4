/* The checks. A function named checked_X stands in for the JVMTI function X: the wrapper calls it
 * in place of the JVM. generate.py finds those names here and in relay/relay.h. */
#ifndef CHECKS_H
#define CHECKS_H

#include "report/report.h"

/* errors.c: mistakes that the JVM notices, and answers with an error. */

/* `event`, `method` and `field` are the call's arguments, or 0 if it has no such parameter. */
void check_error(struct call *call, jvmtiEvent event, jmethodID method, jfieldID field);
void report_stale_field(const struct call *call);
/* Notes that this thread is the one that ends the JVM. */
void errors_note_vm_death(void);

/* restricted.c: GC, ObjectFree and heap callbacks. */

/* False if the call is refused. */
bool check_callback_safety(struct call *call);
/* `jni` is NULL for a function of the JavaVM. False if the call must not reach the JVM. */
bool check_jni(JNIEnv *jni, const char *name, const void *return_address);

/* fields.c */

/* False if the call is refused. */
bool check_field(struct call *call, jclass klass, jfieldID field);

/* enabled.c: events that are enabled, and have no callback. */

jvmtiError checked_SetEventNotificationMode(struct call *call, jvmtiEventMode mode,
                                            jvmtiEvent event, jthread thread);
/* The environment has no more need of the event, whatever becomes of its callback. */
void enabled_forget(const struct environment *environment, jvmtiEvent event);
/* Checks an environment that is being disposed; or with NULL all of them, for a report. */
void enabled_check(const struct environment *environment);

/* monitors.c */

jvmtiError checked_CreateRawMonitor(struct call *call, const char *name, jrawMonitorID *id);
jvmtiError checked_DestroyRawMonitor(struct call *call, jrawMonitorID id);
jvmtiError checked_RawMonitorEnter(struct call *call, jrawMonitorID id);
jvmtiError checked_RawMonitorExit(struct call *call, jrawMonitorID id);
jvmtiError checked_RawMonitorWait(struct call *call, jrawMonitorID id, jlong millis);
void monitors_check_end_of_visit(const struct visit *visit);

/* blocks.c: the memory that JVMTI has allocated for the agents. */

/* A place in an agent that calls a function which allocates. */
struct site {
    const struct function_facts *function;
    struct place place;
    int64_t calls;
    bool goes_to_free; /* which has been reported, so the site's blocks are no leak too */
};

struct block {
    uintptr_t hidden_address; /* inverted, so that a search for pointers does not find this one */
    size_t size;
    struct site *site;
    const char *part;      /* which of the function's results, as facts.txt names it */
    int64_t call;          /* the number of the call among those of its site */
    struct place *callers; /* for a sample of the blocks */
    /* If the block was got in a callback: the thread, and the number and address of the visit. */
    const struct thread *thread;
    int64_t visit;
    uintptr_t visit_address;
    struct place *freed_at; /* NULL until the agent has deallocated the block */
    bool is_lost;           /* the last search found no pointer to the block */
};

/* The address may be NULL. */
void blocks_add(struct call *call, const char *part, const void *address, size_t size);
void blocks_add_text(struct call *call, const char *part, const char *text);
jvmtiError checked_Deallocate(struct call *call, unsigned char *address);
/* Shows a block in the trace, by the function that it came from. */
void blocks_trace(struct trace *trace, const char *name, const void *address);
/* A callback has returned, and the JVM will deallocate what *address points to. */
void blocks_give_to_jvm(const struct visit *visit, unsigned char **address, jint size);

/* A copy of a block that has not been deallocated. */
struct open_block {
    struct block block;
    struct place place; /* with the callers, if they are known */
    bool is_referenced;
};

/* The caller frees the array. This also checks the blocks that have been deallocated. */
struct open_block *blocks_list_open(size_t *count);
/* Sets each block's is_lost from its copy's is_referenced. */
void blocks_note_lost(const struct open_block *open, size_t count);

/* references.c */

/* Sets is_referenced for each block to which the process still has a pointer. Sorts the array. */
void references_mark(struct open_block *blocks, size_t count);

/* leaks.c */

/* Finds out which blocks are lost. */
void leaks_search(void);
/* Makes findings of the blocks that are still open, by what the last search found. */
void leaks_check(void);

#endif
