/* What the files of this library share. */
#ifndef INSTRUMENT_PRIVATE_H
#define INSTRUMENT_PRIVATE_H

#include <classfile_constants.h>

#include "instrument.h"

#define HOOK_PREFIX "java/lang/JvmtiHook_"

/* Written by embed-hook. */
extern const unsigned char instrument_hook_bytes[], instrument_base_bytes[];
extern const size_t instrument_hook_size, instrument_base_size;

/* hook.c. The environment is this library's own, so that its tags are not the agent's. */
extern jvmtiEnv *instrument_env;
extern int instrument_java_version;
/* Is the JVM recording an AOT cache? It crashes at the end if boot classes have been changed. */
extern bool instrument_archiving;
/* Does the JVM compile huge methods, or the agent want its probes at any cost? */
extern bool instrument_allows_huge_methods;
/* Is it one of the JDK's own loaders? Those are never closed, and never hide the hook class. */
bool instrument_is_built_in(JNIEnv *jni, jobject loader);
/* NULL if a class of this loader can call the hook class, or else why it must get no probes. */
const char *instrument_ask_loader(JNIEnv *jni, jobject loader);

/* link.c */
jint instrument_status(jclass klass);
/* Links a class, but does not initialise it. False if it cannot be linked. */
bool instrument_link(JNIEnv *jni, jclass klass);

/* instrument.c */
bool instrument_answer(const struct instrument_load *load, const void *data, size_t size);

/* originals.c: for the ClassFileLoadHook event of a class that is being retransformed. */
void instrument_mend_original(JNIEnv *jni, jclass klass, const struct instrument_load *load);

#endif
