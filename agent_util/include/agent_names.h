/* Classes and threads, and their names. On failure these log the error and return NULL. */
#ifndef AGENT_NAMES_H
#define AGENT_NAMES_H

#include <jvmti.h>
#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The caller frees these three with free. */
char *agent_class_signature(jvmtiEnv *jvmti, jclass klass); /* Ljava/lang/String; or [I */
char *agent_class_name(jvmtiEnv *jvmti, jclass klass);      /* java/lang/String or [I */
char *agent_thread_name(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread);

/* Cuts from the signature of a hidden class, such as a lambda's, what differs in each run. The
 * names in a struct agent_method, and those from agent_type_name, are cut so too. */
void agent_trim_signature(char *signature);
/* Turns a signature into a name as in source code: int[] for [I. Other text, such as "(unknown)",
 * is only copied. The caller frees the result. */
char *agent_type_name(const char *signature);

/* A thread's state in words, such as "BLOCKED". */
const char *agent_state_name(jint state);

/* What Thread.threadId gives, or 0 for null. It is read from a field, because a program can
 * override getId. */
jlong agent_java_thread_id(JNIEnv *jni, jthread thread);

/* An agent that attaches is refused GetCurrentContendedMonitor. The next two functions are ways
 * round that, and run none of the program's code. */

/* ThreadMXBean, as a local reference. NULL, and no error, if the JVM has no module java.management,
 * or if the bean would run the program's code: a security manager, or before JDK 19 a thread's own
 * getId. The bean makes Java objects: in a report, ask agent_can_run_java first. */
jobject agent_thread_bean(jvmtiEnv *jvmti, JNIEnv *jni);

/* The caller sets `thread`, a platform thread. The others get local references, or NULL. */
struct agent_stall {
    jthread thread;
    jobject monitor; /* that the thread is blocked on, or waits on in Object.wait */
    jthread owner;   /* of that monitor */
};
/* Looks for each monitor among the objects on its thread's stack. For a thread in Object.wait it
 * may find none, and before JDK 23 never once the thread has been notified. This stops the JVM
 * briefly, a few times for each monitor. */
void agent_find_monitors(JNIEnv *jni, struct agent_stall *stalls, size_t count);

/* If the object is a Class, as the lock of a static synchronized method is: the name of that class
 * as in source code, which the caller frees. Otherwise NULL. */
char *agent_locked_class(jvmtiEnv *jvmti, JNIEnv *jni, jobject object);

/* Is this a class of the dummy objects with which a collector plugs gaps in the heap? A heap walk
 * visits them. Before JDK 19 they are int arrays and Objects, and cannot be told apart. */
bool agent_is_filler(const char *signature);

/* GetLoadedClasses and GetAllThreads, with room made for all their local references. These keep
 * the objects alive until the local frame is popped. The caller releases the array. */
jclass *agent_loaded_classes(jvmtiEnv *jvmti, JNIEnv *jni, jint *count);
jthread *agent_all_threads(jvmtiEnv *jvmti, JNIEnv *jni, jint *count);
/* Makes that room, after another JVMTI function has returned many references. */
void agent_declare_references(JNIEnv *jni, jint count);

/* A class, its superclasses up to Object, and then each of their interfaces once. The caller frees
 * `all`. Every item but the first is a new local reference. */
struct agent_supertypes {
    jclass *all;
    size_t classes, count, room; /* the interfaces are the items from `classes` on */
};
struct agent_supertypes agent_supertypes_of(jvmtiEnv *jvmti, JNIEnv *jni, jclass klass);

struct agent_field {
    jfieldID id;
    const char *name;
    const char *descriptor; /* I, [B or Ljava/lang/String; */
    bool is_static;
};

/* The fields that the class itself declares, in GetClassFields' order; none if the class is not
 * prepared. One free releases the array and its texts. */
struct agent_field *agent_class_fields(jvmtiEnv *jvmti, jclass klass, jint *count);

/* FollowReferences gives a field as an index, which counts the fields of all the class's
 * interfaces, then those of Object, of each subclass, and last of the class itself, static or not.
 * So one field can have another index in each subclass. This is how many indexes the interfaces
 * take. */
jint agent_interface_field_count(jvmtiEnv *jvmti, JNIEnv *jni, jclass klass);

/* Deallocate, for what JVMTI functions return. NULL is fine. */
void agent_release(jvmtiEnv *jvmti, void *memory);

#ifdef __cplusplus
}
#endif

#endif
