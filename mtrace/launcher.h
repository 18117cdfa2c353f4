/* The thread that the java command attaches to the JVM when main has returned. */
#ifndef LAUNCHER_H
#define LAUNCHER_H

#include "agent.h"

/* For ThreadStart. Is this the launcher's thread, and does the program go on in other threads? */
bool launcher_has_to_wait(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread);

#endif
