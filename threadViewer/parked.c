/* The locks of java.util.concurrent are plain objects: a parked thread names its lock in a field,
 * and the lock its owner in another. Fields are read, so that no Java code runs. */
#include <stdlib.h>
#include <string.h>

#include "snapshot.h"

#define LOCKS "java/util/concurrent/locks/"

enum {
    LONGEST_QUEUE = 1000000 /* a bound, since the queue can change while it is read */
};

/* A field of the object, declared by a class whose name has the given prefix. A subclass of the
 * program's may have a field of the same name. */
static jfieldID field_id(jvmtiEnv *jvmti, JNIEnv *jni, jobject object, const char *class_prefix,
                         const char *name)
{
    jfieldID id = NULL;
    jclass klass = object ? (*jni)->GetObjectClass(jni, object) : NULL;
    while (klass) {
        jint count = 0;
        char *class_name = id ? NULL : agent_class_name(jvmti, klass);
        struct agent_field *fields =
            class_name && strncmp(class_name, class_prefix, strlen(class_prefix)) == 0
                ? agent_class_fields(jvmti, klass, &count)
                : NULL;
        for (jint i = 0; fields && i < count; i++)
            id = strcmp(fields[i].name, name) == 0 ? fields[i].id : id;
        free(fields);
        free(class_name);
        jclass super = (*jni)->GetSuperclass(jni, klass);
        (*jni)->DeleteLocalRef(jni, klass);
        klass = super;
    }
    return id;
}

static jobject field_of(jvmtiEnv *jvmti, JNIEnv *jni, jobject object, const char *name)
{
    jfieldID id = field_id(jvmti, jni, object, LOCKS "Abstract", name);
    return id ? (*jni)->GetObjectField(jni, object, id) : NULL;
}

/* The queue is a list of nodes, from its tail back. JDK 14 renamed a node's `thread` to `waiter`.
 */
static bool is_queued(jvmtiEnv *jvmti, JNIEnv *jni, jobject lock, jthread thread)
{
    jobject node = field_of(jvmti, jni, lock, "tail");
    jfieldID previous = field_id(jvmti, jni, node, LOCKS "Abstract", "prev");
    jfieldID waiter = field_id(jvmti, jni, node, LOCKS "Abstract",
                               agent_java_version(jvmti) < 14 ? "thread" : "waiter");
    bool found = false;
    for (int i = 0; node && previous && waiter && !found && i < LONGEST_QUEUE; i++) {
        jthread queued = (*jni)->GetObjectField(jni, node, waiter);
        found = (*jni)->IsSameObject(jni, queued, thread);
        jobject before = (*jni)->GetObjectField(jni, node, previous);
        (*jni)->DeleteLocalRef(jni, queued);
        (*jni)->DeleteLocalRef(jni, node);
        node = before;
    }
    return found;
}

/* Condition.signal moves a thread to the lock's queue without waking it, so the thread still names
 * the Condition as its blocker. */
static void add_blocker(struct thread *thread, jobject blocker, jvmtiEnv *jvmti, JNIEnv *jni)
{
    jobject lock_of_condition = field_of(jvmti, jni, blocker, "this$0");
    thread->is_signalled =
        lock_of_condition && is_queued(jvmti, jni, lock_of_condition, thread->object);
    jobject lock = thread->is_signalled ? lock_of_condition : blocker;
    free(thread->awaited);
    thread->awaited = lock_name(jvmti, jni, lock);
    thread->owner_id =
        agent_java_thread_id(jni, field_of(jvmti, jni, lock, "exclusiveOwnerThread"));
}

void add_blockers(struct snapshot *snapshot, jvmtiEnv *jvmti, JNIEnv *jni)
{
    jfieldID blocker = NULL;
    for (struct thread *t = snapshot->threads; t < snapshot->threads + snapshot->count; t++) {
        if (!(t->state & JVMTI_THREAD_STATE_PARKED) || (*jni)->PushLocalFrame(jni, 16) != JNI_OK)
            continue;
        if (blocker ||
            (blocker = field_id(jvmti, jni, t->object, "java/lang/Thread", "parkBlocker")))
            add_blocker(t, (*jni)->GetObjectField(jni, t->object, blocker), jvmti, jni);
        (*jni)->PopLocalFrame(jni, NULL);
    }
}
