/* The hooks for allocations and constructors. */
#ifndef BIRTHS_H
#define BIRTHS_H

#include "recorder.h"

bool births_register(JNIEnv *jni, jclass hook);

#endif
