/* The JNI between minst.c and Hook.java. */
#ifndef BRIDGE_H
#define BRIDGE_H

#include "instrument.h"

/* Binds Hook.print, and has Hook load the user's hook class if there is one. */
bool bridge_start(JNIEnv *jni, jclass hook, const char *user_class, const char *class_path);
/* Tells the user if their class has thrown. */
void bridge_check(JNIEnv *jni);
void bridge_stop(JNIEnv *jni);

#endif
