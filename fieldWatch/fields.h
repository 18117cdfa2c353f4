/* A field by its name. */
#ifndef FIELDS_H
#define FIELDS_H

#include "agent.h"

/* Searches the class, then its superclasses, then its interfaces; GetFieldID would initialise the
 * class. If the result is NULL, `nearest` has the most similar name, or NULL. The caller frees
 * `nearest` in any case, and pops the local frame. */
jfieldID find_field(jvmtiEnv *jvmti, JNIEnv *jni, jclass klass, const char *name, char **nearest);

/* Does the point also name a superclass that has the field, as when a Scala object extends its own
 * class? That superclass's watch then shows the objects of `klass` too. */
bool is_named_above(jvmtiEnv *jvmti, JNIEnv *jni, const struct agent_point *point, jclass klass,
                    jclass declaring);

#endif
