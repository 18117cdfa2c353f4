/* The heap as it is when tracing begins. */
#ifndef INITIAL_H
#define INITIAL_H

#include "recorder.h"

/* Global references to all that is on the heap, or NULL. Not under the lock. */
jobject *initial_list(JNIEnv *jni, jint *count);
/* Records those objects, with what they and the static fields refer to, and frees the list. Under
 * the lock. */
void initial_record(JNIEnv *jni, jobject *objects, jint count);

#endif
