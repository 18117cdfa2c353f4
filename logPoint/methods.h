/* Which methods a name stands for, so that each call is one hit. */
#ifndef METHODS_H
#define METHODS_H

#include "agent.h"

/* Asks for a breakpoint in each overload of the point's method that the class has or inherits. */
void watch_methods(jvmtiEnv *jvmti, JNIEnv *jni, struct agent_point *point, jclass klass);
/* The same for the class of a Clojure function, which has a method for each number of arguments. */
void watch_clojure_function(jvmtiEnv *jvmti, JNIEnv *jni, struct agent_point *point, jclass klass);

#endif
