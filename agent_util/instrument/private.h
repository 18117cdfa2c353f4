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
/* A class that the given class's code has used, by its name with slashes, or NULL. The class's
 * loader has answered for that name before, and so is not asked again. */
jclass instrument_class_beside(JNIEnv *jni, jclass klass, const char *name);

/* retransform.c: for watch/, which chooses its classes itself. They must be prepared. */
bool instrument_is_modifiable(jclass klass, const char *name);
/* Turns originals.c on or off for every retransformation. */
bool instrument_mend_originals(bool is_wanted);
/* As instrument_retransform. This changes the order of the list. */
bool instrument_retransform_list(JNIEnv *jni, jclass *classes, size_t count,
                                 const struct classfile_probes *probes);
/* The two halves of that for one class. The first asks the class's loader for the hook class. */
bool instrument_can_take_probes(JNIEnv *jni, jclass klass, const struct classfile_probes *probes);
void instrument_retransform_one(jclass klass, const struct classfile_probes *probes);

/* instrument.c */
bool instrument_answer(const struct instrument_load *load, const void *data, size_t size);

/* originals.c: for the ClassFileLoadHook event of a class that is being retransformed. */
void instrument_mend_original(JNIEnv *jni, jclass klass, const struct instrument_load *load);

#endif
