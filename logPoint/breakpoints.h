/* Sets the breakpoints of each class, and sets them again after any agent has changed the class. */
#ifndef BREAKPOINTS_H
#define BREAKPOINTS_H

#include "places.h"

/* Call the other functions only after breakpoints_init and before breakpoints_finish, and only
 * between agent_enter and agent_leave. */
bool breakpoints_init(jvmtiEnv *env, JNIEnv *jni);
void breakpoints_finish(JNIEnv *jni); /* clears them all */

/* Sets breakpoints in a prepared class for a wish, unless the class has that wish already. */
void add_wish(JNIEnv *jni, jclass klass, struct wish wish);
/* Returns all the places in the class that declares the method. They last until
 * breakpoints_finish. */
const struct places *places_beside(JNIEnv *jni, jmethodID method);

/* For ClassFileLoadHook: some agent has begun to redefine or retransform the class. */
void expect_change(JNIEnv *jni, jclass klass);
/* Sets the breakpoints again in each class that has changed. An agent thread does this
 * periodically. A caller that knows of a change can call it at once. */
void follow_changes(JNIEnv *jni);

/* methods.c: adds a wish for each overload of the point's method that the class has or inherits. */
void watch_methods(jvmtiEnv *jvmti, JNIEnv *jni, struct agent_point *point, jclass klass);
/* The same for the class of a Clojure function, which has a method for each number of arguments. */
void watch_clojure_function(jvmtiEnv *jvmti, JNIEnv *jni, struct agent_point *point, jclass klass);

#endif
