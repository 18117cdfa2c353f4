/* No JVMTI function lists the virtual threads. The JDK keeps each of them in a "container", for its
 * own thread dumps, and this file reads the containers:
 *
 *   The root          has the threads that Thread.start began.
 *   The registry      has a container for each executor.
 *   A thread's scopes have a container for each StructuredTaskScope that the thread has opened.
 *
 * A JDK that has no such lists, as with -Djdk.trackAllThreads=false, needs a walk of the heap. */
#include "jdk_fields.h"
#include "snapshot.h"

struct search {
    JNIEnv *jni;
    struct thread_list *list;
    bool is_incomplete; /* some container or set is of a kind that this file does not know */
};

typedef void visit_member(struct search *search, jobject member);

/* Visits the keys in one bin of a ConcurrentHashMap's table, which may be changing meanwhile. */
static void visit_bin(struct search *search, jobjectArray table, jint bin, visit_member *visit)
{
    JNIEnv *jni = search->jni;
    jobject node = (*jni)->GetObjectArrayElement(jni, table, bin);
    if (has_field(jni, node, NODE_NEW_TABLE)) { /* the bin has moved to a table of twice the size */
        jobjectArray larger = follow_field(jni, node, NODE_NEW_TABLE);
        visit_bin(search, larger, bin, visit);
        visit_bin(search, larger, bin + (*jni)->GetArrayLength(jni, table), visit);
        (*jni)->DeleteLocalRef(jni, larger);
        return;
    }
    if (has_field(jni, node, NODE_TREE)) /* the nodes of a tree are also a list */
        node = follow_field(jni, node, NODE_TREE);
    for (; node; node = follow_field(jni, node, NODE_NEXT)) {
        jobject key = read_field(jni, node, NODE_KEY);
        search->is_incomplete |= !key;
        visit(search, key);
        (*jni)->DeleteLocalRef(jni, key);
    }
}

/* Takes over the local reference to the set, which may be NULL. */
static void visit_set(struct search *search, jobject set, visit_member *visit)
{
    JNIEnv *jni = search->jni;
    search->is_incomplete |= set && !has_field(jni, set, SET_MAP);
    jobjectArray table = follow_field(jni, follow_field(jni, set, SET_MAP), MAP_TABLE);
    jint size = table ? (*jni)->GetArrayLength(jni, table) : 0;
    for (jint bin = 0; bin < size; bin++)
        visit_bin(search, table, bin, visit);
    (*jni)->DeleteLocalRef(jni, table);
}

/* A container may hold platform threads too, which the snapshot has already. */
static void add_if_virtual(struct search *search, jobject thread)
{
    if (has_field(search->jni, thread, VIRTUAL_THREAD_CONTINUATION))
        thread_list_add(search->list, search->jni, thread);
}

/* The registry has a weak reference to each container. */
static void add_registered(struct search *search, jobject reference)
{
    JNIEnv *jni = search->jni;
    jobject container = read_field(jni, reference, REFERENT);
    enum jdk_field threads =
        has_field(jni, container, POOL_THREADS) ? POOL_THREADS : EXECUTOR_THREADS;
    search->is_incomplete |= container && !has_field(jni, container, threads);
    visit_set(search, follow_field(jni, container, threads), add_if_virtual);
}

static void add_forked_by(struct search *search, jthread owner)
{
    JNIEnv *jni = search->jni;
    jobject scope = read_field(jni, owner, THREAD_SCOPE);
    for (; scope; scope = follow_field(jni, scope, SCOPE_PREVIOUS)) {
        jobject flock = read_field(jni, scope, SCOPE_FLOCK);
        visit_set(search, follow_field(jni, flock, FLOCK_THREADS), add_if_virtual);
    }
}

static bool read_containers(struct thread_list *list, const struct thread_list *platform,
                            JNIEnv *jni)
{
    if (!class_with(ROOT_THREADS) || !class_with(CONTAINER_REGISTRY) || !class_with(THREAD_SCOPE))
        return false;
    struct search search = {jni, list, false};
    visit_set(&search, read_static_field(jni, ROOT_THREADS), add_if_virtual);
    visit_set(&search, read_static_field(jni, CONTAINER_REGISTRY), add_registered);
    for (size_t i = 0; i < platform->count; i++)
        add_forked_by(&search, platform->threads[i]);
    for (size_t i = 0; i < list->count; i++) /* which grows meanwhile */
        add_forked_by(&search, list->threads[i]);
    return !search.is_incomplete;
}

static jint JNICALL on_reference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
                                 jlong class_tag, jlong referrer_class_tag, jlong size, jlong *tag,
                                 jlong *referrer_tag, jint length, void *data)
{
    *tag = 1;
    return JVMTI_VISIT_OBJECTS;
}

static void walk_heap(struct thread_list *list, JNIEnv *jni, jclass klass)
{
    jint count = 0;
    jthread *found = NULL;
    jvmtiEnv *jvmti = agent_scratch_env(jni);
    jvmtiHeapCallbacks callbacks = {.heap_reference_callback = on_reference};
    if (!jvmti)
        return;
    AGENT_OK((*jvmti)->FollowReferences(jvmti, 0, klass, NULL, &callbacks, NULL));
    AGENT_OK((*jvmti)->GetObjectsWithTags(jvmti, 1, &(jlong){1}, &count, &found, NULL));
    agent_declare_references(jni, count);
    for (jint i = 0; i < count; i++) {
        thread_list_add(list, jni, found[i]);
        AGENT_OK((*jvmti)->SetTag(jvmti, found[i], 0));
    }
    agent_release(jvmti, found);
}

void find_virtual_threads(struct thread_list *list, const struct thread_list *platform,
                          jvmtiEnv *jvmti, JNIEnv *jni)
{
    jint status;
    find_jdk_fields(jvmti, jni);
    jclass klass = class_with(VIRTUAL_THREAD_CONTINUATION);
    if (!klass || !AGENT_OK((*jvmti)->GetClassStatus(jvmti, klass, &status)) ||
        !(status & JVMTI_CLASS_STATUS_INITIALIZED))
        return; /* the program has made no virtual thread */
    if ((*jni)->PushLocalFrame(jni, 32) != JNI_OK)
        return;
    if (!read_containers(list, platform, jni)) {
        thread_list_finish(list, jni);
        walk_heap(list, jni, klass);
    }
    (*jni)->PopLocalFrame(jni, NULL);
}
