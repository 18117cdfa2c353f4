/* Classes and threads, and their names. On failure these log the error and return NULL. */
#ifndef AGENT_NAMES_H
#define AGENT_NAMES_H

#include <jvmti.h>
#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The caller frees these four with free. */
char *agent_class_signature(jvmtiEnv *jvmti, jclass klass); /* Ljava/lang/String; or [I */
char *agent_class_name(jvmtiEnv *jvmti, jclass klass);      /* java/lang/String or [I */
char *agent_class_type_name(jvmtiEnv *jvmti, jclass klass); /* java.lang.String or int[] */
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
