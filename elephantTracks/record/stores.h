/* The hooks for reference stores. */
#ifndef STORES_H
#define STORES_H

#include "recorder.h"

/* Registers the hooks, and takes over the JNI functions that store. */
bool stores_register(JNIEnv *jni, jclass hook);

#endif
