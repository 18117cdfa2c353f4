/* Numbers for the names that probes pass. A number is never freed, because a call that has a probe
 * may still be running after the agent has stopped. */
#ifndef NAMES_H
#define NAMES_H

#include "agent.h"

/* Any thread may ask. -1 if memory ran out. */
int32_t names_number(const char *name);
/* The native method Hook.newName. A class's name has dots in it, and no slashes. */
jstring JNICALL names_string(JNIEnv *jni, jclass hook, jint number);

#endif
