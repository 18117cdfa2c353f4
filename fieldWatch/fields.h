/* A field by its name. */
#ifndef FIELDS_H
#define FIELDS_H

#include "agent.h"

/* Searches the class, then its superclasses, then its interfaces; GetFieldID would initialise the
 * class. `declaring` gets the class that declares the field. If the result is NULL, `nearest` has
 * the most similar name, or NULL. The caller frees `nearest` in any case, and pops the local frame.
 */
jfieldID find_field(jvmtiEnv *jvmti, JNIEnv *jni, jclass klass, const char *name, jclass *declaring,
                    char **nearest);

#endif
