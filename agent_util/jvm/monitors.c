/* Which monitor does a thread wait for, and who owns it? For agents that lack the capabilities of
 * start-up. */
#include <stdlib.h>

#include "jvm/internal.h"

enum {
    MOST_CANDIDATES = 32 /* for one thread: each costs a pause */
};

static bool overrides_get_id(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jclass thread_class)
{
    jclass klass = (*jni)->GetObjectClass(jni, thread), declaring = NULL;
    jmethodID get_id = (*jni)->GetMethodID(jni, klass, "getId", "()J");
    (*jni)->ExceptionClear(jni);
    bool overrides = !get_id ||
                     !AGENT_OK((*jvmti)->GetMethodDeclaringClass(jvmti, get_id, &declaring)) ||
                     !(*jni)->IsSameObject(jni, declaring, thread_class);
    (*jni)->DeleteLocalRef(jni, declaring);
    (*jni)->DeleteLocalRef(jni, klass);
    return overrides;
}

/* Before JDK 19 the constructor of ThreadInfo calls getId, on the thread and on its lock's owner.
 */
static bool bean_runs_the_program(jvmtiEnv *jvmti, JNIEnv *jni)
{
    if (agent_call(jni, "java/lang/System", NULL, "getSecurityManager",
                   "()Ljava/lang/SecurityManager;")
            .l)
        return true;
    jclass thread_class = (*jni)->FindClass(jni, "java/lang/Thread");
    if (!agent_check_jni(jni, "find Thread"))
        return true;
    jint count = 0;
    jthread *all = agent_java_version(jvmti) < 19 ? agent_all_threads(jvmti, jni, &count) : NULL;
    bool found = false;
    for (jint i = 0; i < count && !found; i++)
        found = overrides_get_id(jvmti, jni, all[i], thread_class);
    agent_release(jvmti, all);
    return found;
}

jobject agent_thread_bean(jvmtiEnv *jvmti, JNIEnv *jni)
{
    if ((*jni)->PushLocalFrame(jni, 16) != JNI_OK)
        return NULL;
    jobject bean = bean_runs_the_program(jvmti, jni)
                       ? NULL
                       : agent_call(jni, "java/lang/management/ManagementFactory", NULL,
                                    "getThreadMXBean", "()Ljava/lang/management/ThreadMXBean;")
                             .l;
    return (*jni)->PopLocalFrame(jni, bean);
}

/* Compilers keep the lock of a synchronized block in a local variable, and that of a synchronized
 * method is its receiver or its class. So these objects are the candidates for a thread's monitor,
 * and GetObjectMonitorUsage says which threads wait for each. */
struct search {
    jvmtiEnv *jvmti;
    struct agent_table threads; /* struct candidates, by the thread's id */
    jlong last_tag;
};

struct candidates {
    struct agent_stall *stall;
    jlong tags[MOST_CANDIDATES]; /* of the local variables, from the top frame on */
    jint count;
};

static jint JNICALL on_root(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
                            jlong class_tag, jlong referrer_class_tag, jlong size, jlong *tag,
                            jlong *referrer_tag, jint length, void *data)
{
    struct search *search = data;
    /* The stacks come first. To go on would make JDK 8 and 11 pass over the whole heap. */
    if (kind == JVMTI_HEAP_REFERENCE_JNI_GLOBAL && search->last_tag)
        return JVMTI_VISIT_ABORT;
    struct candidates *of_thread =
        kind == JVMTI_HEAP_REFERENCE_STACK_LOCAL
            ? agent_table_find(&search->threads, &info->stack_local.thread_id, sizeof(jlong))
            : NULL;
    if (of_thread && of_thread->count < MOST_CANDIDATES) {
        *tag = *tag ? *tag : ++search->last_tag;
        of_thread->tags[of_thread->count++] = *tag;
    }
    return 0; /* no further than the roots */
}

static void note_waiters(struct search *search, JNIEnv *jni, jobject monitor, jthread owner,
                         jthread *waiters, jint count)
{
    for (jint i = 0; i < count; i++) {
        jlong id = agent_java_thread_id(jni, waiters[i]);
        struct candidates *of_thread = agent_table_find(&search->threads, &id, sizeof id);
        if (of_thread) {
            of_thread->stall->monitor = monitor;
            of_thread->stall->owner = owner;
        }
        (*jni)->DeleteLocalRef(jni, waiters[i]);
    }
    agent_release(search->jvmti, waiters);
}

static void try_object(struct search *search, JNIEnv *jni, jobject object)
{
    jvmtiMonitorUsage usage;
    if (!object || (*search->jvmti)->GetObjectMonitorUsage(search->jvmti, object, &usage))
        return;
    agent_declare_references(jni, usage.waiter_count + usage.notify_waiter_count);
    note_waiters(search, jni, object, usage.owner, usage.waiters, usage.waiter_count);
    note_waiters(search, jni, object, usage.owner, usage.notify_waiters, usage.notify_waiter_count);
}

/* The top frame may be Object.wait, so the classes of a few frames are tried. */
static void try_classes(struct search *search, JNIEnv *jni, const struct agent_stall *stall)
{
    jvmtiEnv *jvmti = search->jvmti;
    jvmtiStackInfo *info = NULL;
    if ((*jvmti)->GetThreadListStackTraces(jvmti, 1, &stall->thread, 4, &info) || !info)
        return; /* the thread has ended */
    agent_declare_references(jni, info->frame_count);
    for (jint i = 0; i < info->frame_count && !stall->monitor; i++) {
        jclass klass;
        if (!(*jvmti)->GetMethodDeclaringClass(jvmti, info->frame_buffer[i].method, &klass))
            try_object(search, jni, klass);
    }
    agent_release(jvmti, info);
}

/* Each object is tried once: its place in `objects` is emptied then. */
static void try_candidates(struct search *search, JNIEnv *jni, jobject *objects)
{
    for (struct candidates *of_thread = agent_table_first(&search->threads); of_thread;
         of_thread = agent_table_next(of_thread)) {
        for (jint i = 0; i < of_thread->count && !of_thread->stall->monitor; i++) {
            try_object(search, jni, objects[of_thread->tags[i]]);
            objects[of_thread->tags[i]] = NULL;
        }
        if (!of_thread->stall->monitor)
            try_classes(search, jni, of_thread->stall);
    }
}

static jvmtiEnv *scratch;

jvmtiEnv *agent_scratch_env(JNIEnv *jni)
{
    return scratch ? scratch : (scratch = agent_tag_env(jni));
}

jobject *agent_take_tagged(JNIEnv *jni, jlong last_tag)
{
    jvmtiEnv *jvmti = scratch;
    jint count = 0;
    jobject *objects = agent_calloc(last_tag + 1, sizeof(jobject)), *found = NULL;
    jlong *wanted = agent_calloc(last_tag + 1, sizeof *wanted), *tags = NULL;
    for (jlong i = 0; wanted && i < last_tag; i++)
        wanted[i] = i + 1;
    if (!wanted || !AGENT_OK((*jvmti)->GetObjectsWithTags(jvmti, (jint)last_tag, wanted, &count,
                                                          &found, &tags))) {
        AGENT_OK((*jvmti)->DisposeEnvironment(jvmti)); /* the only other way to drop the tags */
        scratch = NULL;
        free(objects);
        free(wanted);
        return NULL;
    }
    agent_declare_references(jni, count);
    for (jint i = 0; i < count; i++) {
        AGENT_OK((*jvmti)->SetTag(jvmti, found[i], 0));
        if (objects)
            objects[tags[i]] = found[i];
    }
    agent_release(jvmti, found);
    agent_release(jvmti, tags);
    free(wanted);
    return objects;
}

void agent_find_monitors(JNIEnv *jni, struct agent_stall *stalls, size_t count)
{
    jvmtiEnv *jvmti = count ? agent_scratch_env(jni) : NULL;
    if (!jvmti)
        return;
    struct search search = {.jvmti = jvmti};
    for (struct agent_stall *stall = stalls; stall < stalls + count; stall++) {
        jlong id = agent_java_thread_id(jni, stall->thread);
        struct candidates *of_thread =
            agent_table_put(&search.threads, &id, sizeof id, sizeof *of_thread);
        if (of_thread)
            of_thread->stall = stall;
        stall->monitor = stall->owner = NULL;
    }
    jvmtiHeapCallbacks callbacks = {.heap_reference_callback = on_root};
    if (agent_add_capabilities(jvmti, &(jvmtiCapabilities){.can_get_monitor_info = 1}))
        AGENT_OK((*jvmti)->FollowReferences(jvmti, 0, NULL, NULL, &callbacks, &search));
    jobject *objects = agent_take_tagged(jni, search.last_tag);
    if (objects)
        try_candidates(&search, jni, objects);
    free(objects);
    agent_table_finish(&search.threads);
}

char *agent_locked_class(jvmtiEnv *jvmti, JNIEnv *jni, jobject object)
{
    jclass klass = (*jni)->GetObjectClass(jni, object);
    jclass class_class = (*jni)->GetObjectClass(jni, klass);
    char *name =
        (*jni)->IsSameObject(jni, klass, class_class) ? agent_class_type_name(jvmti, object) : NULL;
    (*jni)->DeleteLocalRef(jni, class_class);
    (*jni)->DeleteLocalRef(jni, klass);
    return name;
}
