/* Tells a local variable that holds an object from one that only uses it in passing.
 *
 * In a busy service some thread is inside cache.get() whenever a walk begins, and has the cache in
 * a local variable. Clearing the cache's field would then free nothing, but only for a microsecond.
 * So a look at the stacks comes before the survey, and a local variable *lasts* if the same thread
 * had it in the same method then. The walks that count retained bytes follow no other local
 * variable, unless the survey found that one alone holds much of the heap. */
#include "graph.h"

#define WAIT_AFTER_LOOK INT64_C(20000000) /* nanoseconds, for short calls to return */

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
        *local = (struct local){info->jni_local.thread_id, info->jni_local.method, -1};
    else
        return false;
    return true;
}

/* The result 0 keeps the walk from going beyond the roots. HotSpot reports the stacks first. */
static jint JNICALL on_root(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
                            jlong class_tag, jlong referrer_class_tag, jlong size, jlong *tag,
                            jlong *referrer_tag, jint length, void *data)
{
    struct locals *locals = data;
    struct local local;
    if (read_local(&local, kind, info))
        return agent_table_put(&locals->lasting, &local, sizeof local, 0) ? 0 : JVMTI_VISIT_ABORT;
    return kind == JVMTI_HEAP_REFERENCE_SYSTEM_CLASS ? JVMTI_VISIT_ABORT : 0;
}

bool locals_note(struct locals *locals, jvmtiEnv *jvmti)
{
    jvmtiHeapCallbacks callbacks = {.heap_reference_callback = on_root};
    bool ok = AGENT_OK((*jvmti)->FollowReferences(jvmti, 0, NULL, NULL, &callbacks, locals));
    agent_sleep(WAIT_AFTER_LOOK);
    return ok;
}

/* Older JVMs report a monitor that is in use as a root. */
bool local_lasts(const struct locals *locals, jvmtiHeapReferenceKind kind,
                 const jvmtiHeapReferenceInfo *info)
{
    struct local local;
    if (read_local(&local, kind, info))
        return agent_table_find(&locals->lasting, &local, sizeof local) != NULL;
    return kind != JVMTI_HEAP_REFERENCE_MONITOR;
}
