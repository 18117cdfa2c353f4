/* Sets the breakpoints of each class, and sets them again after any agent has changed the class. */
#ifndef BREAKPOINTS_H
#define BREAKPOINTS_H

#include "places.h"

/* The other functions are for critical sections between these two. */
bool breakpoints_init(jvmtiEnv *env, JNIEnv *jni);
void breakpoints_finish(JNIEnv *jni); /* clears them all */

/* Sets breakpoints in a prepared class for a wish, unless the class has that wish already. */
void add_wish(JNIEnv *jni, jclass klass, struct wish wish);
/* The places in the class of a method. They last until breakpoints_finish. */
const struct places *places_beside(JNIEnv *jni, jmethodID method);

/* For ClassFileLoadHook: some agent has begun to redefine or retransform the class. */
void expect_change(JNIEnv *jni, jclass klass);
/* Sets the breakpoints again in each class that has changed. A thread does this all the time; a
 * caller that knows of a change can be quicker. */
void follow_changes(JNIEnv *jni);

#endif
