/* What minst's files share. */
#ifndef MINST_H
#define MINST_H

#include "instrument.h"

/* bridge.c: the JNI between minst.c and Hook.java. */

/* Binds Hook.print, and has Hook load the user's hook class if there is one. */
bool bridge_start(JNIEnv *jni, jclass hook, const char *user_class, const char *class_path);
/* Tells the user if their class has thrown. */
void bridge_check(JNIEnv *jni);
void bridge_stop(JNIEnv *jni);

/* names.c: numbers for the names that probes pass. A number is never freed, because a call that has
 * a probe may still be running after the agent has stopped. */

/* Any thread may ask. -1 if memory ran out. */
int32_t names_number(const char *name);
/* The native method Hook.newName. A class's name has dots in it, and no slashes. */
jstring JNICALL names_string(JNIEnv *jni, jclass hook, jint number);

#endif
