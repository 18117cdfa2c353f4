/* Classes and threads, and their names. On failure these log the error and return NULL. */
#ifndef AGENT_NAMES_H
#define AGENT_NAMES_H

#include <jvmti.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The caller frees these three with free. */
char *agent_class_signature(jvmtiEnv *jvmti, jclass klass); /* Ljava/lang/String; or [I */
char *agent_class_name(jvmtiEnv *jvmti, jclass klass);      /* java/lang/String or [I */
char *agent_thread_name(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread);

/* The signature of the object on whose monitor or lock a platform thread waits, and its identity
 * hash; NULL if there is none, or no module java.management. That is asked, because an agent that
 * attaches is refused GetCurrentContendedMonitor. Runs Java code. The caller frees the result. */
char *agent_awaited_object(JNIEnv *jni, jthread thread, jint *hash);

/* Is this a class of the dummy objects with which a collector plugs gaps in the heap? A heap walk
 * visits them. Before JDK 19 they are int arrays and Objects, and cannot be told apart. */
bool agent_is_filler(const char *signature);

/* GetLoadedClasses and GetAllThreads, with room made for all their local references. These keep
 * the objects alive until the local frame is popped. The caller releases the array. */
jclass *agent_loaded_classes(jvmtiEnv *jvmti, JNIEnv *jni, jint *count);
jthread *agent_all_threads(jvmtiEnv *jvmti, JNIEnv *jni, jint *count);
/* Makes that room, after another JVMTI function has returned many references. */
void agent_declare_references(JNIEnv *jni, jint count);

/* Deallocate, for what JVMTI functions return. NULL is fine. */
void agent_release(jvmtiEnv *jvmti, void *memory);

#ifdef __cplusplus
}
#endif

#endif
