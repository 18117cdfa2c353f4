#ifndef WHY_ALIVE_FIELDS_H
#define WHY_ALIVE_FIELDS_H

#include "agent.h"

/* The name of a field, which the caller frees, or NULL if there is no such index. Pass the
 * referrer's class, or for a static field the referrer itself. This makes local references. */
char *field_at(jvmtiEnv *jvmti, JNIEnv *jni, jclass klass, jint index, jclass *declaring);

#endif
