/* The locks of java.util.concurrent are plain objects: a parked thread names its lock in a field,
 * and the lock its owner in another. Fields are read, so that no Java code runs. */
#include <stdlib.h>

#include "jdk_fields.h"
#include "snapshot.h"

enum {
    LONGEST_QUEUE = 10000000 /* a bound, since the queue can change while it is read */
};

struct blockers {
    struct snapshot *snapshot;
    jvmtiEnv *jvmti;
    JNIEnv *jni;
    struct agent_table queued; /* has the key struct in_queue for each thread in a lock's queue */
};

struct in_queue {
    const struct lock *lock;
    jlong thread_id;
};

/* The JDK has each class of a lock's queue twice: for a state of 32 bits, and for one of 64. */
static jobject read_either(JNIEnv *jni, jobject object, enum jdk_field field, enum jdk_field twin)
{
    return read_field(jni, object, has_field(jni, object, field) ? field : twin);
}

static jobject node_before(JNIEnv *jni, jobject node)
{
    return read_either(jni, node, QUEUE_PREVIOUS, LONG_QUEUE_PREVIOUS);
}

/* The queue is a list of nodes, from its tail back. */
static void read_queue(struct blockers *blockers, const struct lock *lock, jobject node)
{
    JNIEnv *jni = blockers->jni;
    for (int i = 0; node && i < LONGEST_QUEUE; i++) {
        jthread waiter = read_either(jni, node, QUEUE_WAITER, LONG_QUEUE_WAITER);
        struct in_queue key = {lock, agent_java_thread_id(jni, waiter)};
        agent_table_put(&blockers->queued, &key, sizeof key, 0);
        jobject before = node_before(jni, node);
        (*jni)->DeleteLocalRef(jni, waiter);
        (*jni)->DeleteLocalRef(jni, node);
        node = before;
    }
}

/* Many threads can wait on one lock's conditions, so each lock's queue is read only once. */
static bool is_queued(struct blockers *blockers, jobject object, const struct thread *thread)
{
    JNIEnv *jni = blockers->jni;
    jobject tail = read_either(jni, object, QUEUE_TAIL, LONG_QUEUE_TAIL);
    if (!node_before(jni, tail)) /* the first node stands for no thread */
        return false;
    struct lock *lock = lock_of(blockers->snapshot, blockers->jvmti, jni, object);
    if (lock && !lock->is_queue_read) {
        read_queue(blockers, lock, tail);
        lock->is_queue_read = true;
    }
    struct in_queue key = {lock, thread->id};
    return agent_table_find(&blockers->queued, &key, sizeof key) != NULL;
}

/* Condition.signal moves a thread to the lock's queue without waking it, so the thread still names
 * the Condition as its blocker. */
static void add_blocker(struct blockers *blockers, struct thread *thread)
{
    JNIEnv *jni = blockers->jni;
    jobject blocker = read_field(jni, thread->object, THREAD_BLOCKER);
    jobject lock_of_condition = read_either(jni, blocker, CONDITION_LOCK, LONG_CONDITION_LOCK);
    thread->is_signalled = lock_of_condition && is_queued(blockers, lock_of_condition, thread);
    jobject lock = thread->is_signalled ? lock_of_condition : blocker;
    free(thread->awaited);
    thread->awaited = lock_name(blockers->jvmti, jni, lock);
    thread->owner_id = agent_java_thread_id(jni, read_field(jni, lock, LOCK_OWNER));
}

void add_blockers(struct snapshot *snapshot, jvmtiEnv *jvmti, JNIEnv *jni)
{
    struct blockers blockers = {snapshot, jvmti, jni, {0}};
    find_jdk_fields(jvmti, jni);
    for (struct thread *t = snapshot->threads; t < snapshot->threads + snapshot->count; t++) {
        if (!(t->state & JVMTI_THREAD_STATE_PARKED) || (*jni)->PushLocalFrame(jni, 16) != JNI_OK)
            continue;
        add_blocker(&blockers, t);
        (*jni)->PopLocalFrame(jni, NULL);
    }
    agent_table_finish(&blockers.queued);
}
