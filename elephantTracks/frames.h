/* The hooks for calls, exceptions, uses and allocations, which keep a copy of each stack. */
#ifndef FRAMES_H
#define FRAMES_H

#include "recorder.h"

bool frames_register(JNIEnv *jni, jclass hook);

#endif
