/* Private fields of the JDK's classes. The agent reads them through JNI, so no Java code runs and
 * nothing is taken from the Java heap. */
#ifndef JDK_FIELDS_H
#define JDK_FIELDS_H

#include "agent.h"

enum jdk_field {
    /* java.util.concurrent.locks. Each LONG_ field is that of AbstractQueuedLongSynchronizer. */
    THREAD_BLOCKER,
    LOCK_OWNER,
    CONDITION_LOCK,
    QUEUE_TAIL,
    QUEUE_PREVIOUS,
    QUEUE_WAITER,
    LONG_CONDITION_LOCK,
    LONG_QUEUE_TAIL,
    LONG_QUEUE_PREVIOUS,
    LONG_QUEUE_WAITER,

    /* The containers in which the JDK keeps virtual threads. */
    VIRTUAL_THREAD_CONTINUATION,
    ROOT_THREADS,
    CONTAINER_REGISTRY,
    REFERENT,
    POOL_THREADS,
    EXECUTOR_THREADS,
    THREAD_SCOPE,
    SCOPE_PREVIOUS,
    SCOPE_FLOCK,
    FLOCK_THREADS,

    /* ConcurrentHashMap.newKeySet(). */
    SET_MAP,
    MAP_TABLE,
    NODE_KEY,
    NODE_NEXT,
    NODE_NEW_TABLE,
    NODE_TREE,

    JDK_FIELDS
};

/* Looks for the fields in the classes that the JVM has loaded by now. Loads no class. */
void find_jdk_fields(jvmtiEnv *jvmti, JNIEnv *jni);

/* The class that declares the field, or NULL if the field has not been found. */
jclass class_with(enum jdk_field field);
bool has_field(JNIEnv *jni, jobject object, enum jdk_field field);

/* These give a local reference. NULL also if the object is null, or has no such field. */
jobject read_field(JNIEnv *jni, jobject object, enum jdk_field field);
jobject read_static_field(JNIEnv *jni, enum jdk_field field);
/* For a step along a list: also deletes the local reference `object`. */
jobject follow_field(JNIEnv *jni, jobject object, enum jdk_field field);

#endif
