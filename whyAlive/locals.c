/* Tells a local variable that holds an object from one that only uses it in passing.
 *
 * In a busy service some thread is inside cache.get() whenever a walk begins, and has the cache in
 * a local variable. Clearing the cache's field would then free nothing, but only for a microsecond.
 * So a look at the stacks comes before the survey, and a local variable *lasts* if the same thread
 * has it in the same method both times. The walks that count retained bytes follow no other local
 * variable, unless the survey found that one alone holds much of the heap. */
#include <string.h>

#include "graph.h"

#define WAIT_AFTER_LOOK INT64_C(20000000) /* nanoseconds, for short calls to return */

enum {
    JNI_SLOT = -1
};

struct local {
    jlong thread_id;
    jmethodID method;
    int64_t slot;
};

static bool read_local(struct local *local, jvmtiHeapReferenceKind kind,
                       const jvmtiHeapReferenceInfo *info)
{
    if (kind == JVMTI_HEAP_REFERENCE_STACK_LOCAL)
        *local = (struct local){info->stack_local.thread_id, info->stack_local.method,
                                info->stack_local.slot};
    else if (kind == JVMTI_HEAP_REFERENCE_JNI_LOCAL)
        *local = (struct local){info->jni_local.thread_id, info->jni_local.method, JNI_SLOT};
    else
        return false;
    return true;
}

/* The result 0 keeps the walk from going beyond the roots. HotSpot reports the stacks first. */
static jint JNICALL on_root(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
                            jlong class_tag, jlong referrer_class_tag, jlong size, jlong *tag,
                            jlong *referrer_tag, jint length, void *data)
{
    struct graph *graph = data;
    struct locals *locals = &graph->locals;
    struct local local;
    if (walk_is_overdue(&graph->walk))
        return JVMTI_VISIT_ABORT;
    if (read_local(&local, kind, info))
        return agent_table_put(&locals->lasting, &local, sizeof local, sizeof(bool))
                   ? 0
                   : JVMTI_VISIT_ABORT;
    return kind == JVMTI_HEAP_REFERENCE_SYSTEM_CLASS ? JVMTI_VISIT_ABORT : 0;
}

/* HotSpot reports the constants in a frame's compiled code as JNI locals. Those are copies of
 * static final fields, and last only as long as the fields do. */
static void forget_constants(struct locals *locals, jvmtiEnv *jvmti)
{
    for (void *at = agent_table_first(&locals->lasting), *next; at; at = next) {
        struct local local;
        jboolean is_native;
        next = agent_table_next(at);
        memcpy(&local, agent_table_key(at), sizeof local);
        if (local.slot == JNI_SLOT && local.method &&
            (*jvmti)->IsMethodNative(jvmti, local.method, &is_native) == JVMTI_ERROR_NONE &&
            !is_native)
            agent_table_remove(&locals->lasting, at);
    }
}

bool locals_note(struct graph *graph)
{
    struct locals *locals = &graph->locals;
    jvmtiEnv *jvmti = graph->walk.jvmti;
    jvmtiHeapCallbacks callbacks = {.heap_reference_callback = on_root};
    walk_start_clock(&graph->walk);
    bool ok = AGENT_OK((*jvmti)->FollowReferences(jvmti, 0, NULL, NULL, &callbacks, graph));
    forget_constants(locals, jvmti);
    locals->has_code_roots = agent_java_version(jvmti) < 13;
    agent_sleep(WAIT_AFTER_LOOK);
    return ok;
}

/* A virtual thread that is not running is in no hurry. Older JVMs report two more kinds of passing
 * root: each monitor that is in use, and the constants of all compiled code. */
bool root_lasts(const struct locals *locals, const struct walk *walk, jvmtiHeapReferenceKind kind,
                const jvmtiHeapReferenceInfo *info)
{
    struct local local;
    if (walk->is_in_virtual_thread)
        return kind == JVMTI_HEAP_REFERENCE_STACK_LOCAL;
    if (read_local(&local, kind, info)) {
        bool *is_in_survey = agent_table_find(&locals->lasting, &local, sizeof local);
        if (is_in_survey && !locals->is_past_survey)
            *is_in_survey = true;
        return is_in_survey && *is_in_survey;
    }
    return kind != JVMTI_HEAP_REFERENCE_MONITOR &&
           (kind != JVMTI_HEAP_REFERENCE_OTHER || !locals->has_code_roots);
}
