/* What the files of this part share with each other and with the life cycle, and not with agents.
 */
#ifndef AGENT_JVM_INTERNAL_H
#define AGENT_JVM_INTERNAL_H

#include "agent_heap.h"
#include "agent_jdk.h"
#include "agent_jvm.h"
#include "agent_names.h"
#include "agent_report.h"
#include "agent_threads.h"
#include "output/internal.h"

/* The JVM, and the library's own environment in it. NULL until agent_init. */
extern JavaVM *agent_vm;
extern jvmtiEnv *agent_own_env;

/* checks.c: agent_check, with words to put before the text. */
bool agent_check_with(jvmtiError error, const char *prefix, const char *call);

/* collection.c */

/* agent_force_collection, unless a collection is of no use or would hang for this cause. */
bool agent_collect_for_report(JNIEnv *jni, enum agent_cause cause);
/* Allocation tracking sets the listener. agent_note_collection calls it just before each forced
 * collection, and just after the JVM's own last one when the heap has run out. */
extern void (*_Atomic agent_collection_listener)(void);
void agent_note_collection(void);

/* names.c: Deallocate, for what GetLocalVariableTable returns, with its texts. */
void agent_release_variables(jvmtiEnv *jvmti, jvmtiLocalVariableEntry *table, jint count);

/* frames.c: frees every agent_method. */
void agent_methods_finish(void);

/* filters.c: agent_check_filter, with other names for the filter's two options. */
void agent_check_filter_as(JNIEnv *jni, const struct agent_filter *filter, const char *include,
                           const char *exclude);

/* flags.c: was the JVM started with -XX:+NAME? Live phase only. */
bool agent_jvm_flag(JNIEnv *jni, const char *name);

/* heap.c: a new environment in which each object that agent_count_reachable would count has the tag
 * AGENT_REACHED, or NULL. This takes many times as long as counting. The caller disposes of the
 * environment. */
enum {
    AGENT_REACHED = -1
};
jvmtiEnv *agent_tag_reachable(JNIEnv *jni);

/* critical.c: has any callback ever entered a critical section? */
bool agent_sections_used(void);

#endif
