/* Methods by their name. GetMethodID would need a whole descriptor, and initialise the class. */
#ifndef OVERLOADS_H
#define OVERLOADS_H

#include "agent.h"

/* Searches the class, then its superclasses, then its interfaces. Returns all overloads in the
 * first class that has any, and then those that this class inherits. The start of a descriptor
 * narrows them: "add", "add(I" and "add(II)V" are all names. `nearest` gets the most similar name
 * there is, or NULL. The caller frees both. */
jmethodID *find_overloads(jvmtiEnv *jvmti, JNIEnv *jni, jclass klass, const char *name, jint *count,
                          char **nearest);

#endif
