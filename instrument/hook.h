/* What hook.c shares with the other files of this library. */
#ifndef INSTRUMENT_HOOK_H
#define INSTRUMENT_HOOK_H

#include "instrument.h"

#define HOOK_PREFIX "java/lang/JvmtiHook_"

/* Written by embed-hook. */
extern const unsigned char instrument_hook_bytes[];
extern const size_t instrument_hook_size;

/* This library's own environment, so that its tags are not the agent's. */
extern jvmtiEnv *instrument_env;
extern int instrument_java_version;

/* Can classes of this loader call the hook class? */
bool instrument_loader_sees_hook(JNIEnv *jni, jobject loader);

#endif
