/* A class's fields and methods: listed, by a heap callback's index, and by name. Any thread may
 * ask, in the live phase. No class is loaded or initialised, and one that is not prepared has no
 * members. Names are in modified UTF-8. */
#ifndef AGENT_FIELDS_H
#define AGENT_FIELDS_H

#include <jvmti.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

struct agent_field {
    jfieldID id;
    const char *name;
    const char *descriptor; /* I, [B or Ljava/lang/String; */
    bool is_static;
};

/* The fields that the class itself declares, in GetClassFields' order. One free releases the array
 * and its texts. NULL on failure, which is logged. */
struct agent_field *agent_class_fields(jvmtiEnv *jvmti, jclass klass, jint *count);

/* FollowReferences gives a field as an index, which counts the fields of all the class's
 * interfaces, then those of Object, of each subclass, and last of the class itself, static or not.
 * So one field can have another index in each subclass. Pass the referrer's class, or for a static
 * field the referrer itself. */

/* How many indexes the interfaces take. */
jint agent_interface_field_count(jvmtiEnv *jvmti, JNIEnv *jni, jclass klass);
/* The field's name, which the caller frees, or NULL if there is no such index. `declaring` gets a
 * local reference to the class that declares it. */
char *agent_field_at(jvmtiEnv *jvmti, JNIEnv *jni, jclass klass, jint index, jclass *declaring);

/* These two search the class, then its superclasses, then its interfaces. If they find nothing they
 * return NULL, and `nearest` gets the most similar name there is. Otherwise, or if there is none,
 * it gets NULL. The caller frees it. */

/* `declaring` gets a local reference to the class that declares the field. */
jfieldID agent_find_field(jvmtiEnv *jvmti, JNIEnv *jni, jclass klass, const char *name,
                          jclass *declaring, char **nearest);
/* All overloads in the first class that has any, and then those that this class inherits. The start
 * of a descriptor narrows them: "add", "add(I" and "add(II)V" are all names. The caller frees the
 * array. */
jmethodID *agent_find_methods(jvmtiEnv *jvmti, JNIEnv *jni, jclass klass, const char *name,
                              jint *count, char **nearest);

#ifdef __cplusplus
}
#endif

#endif
