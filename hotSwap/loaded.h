/* What hotSwap does about the classes in the JVM, besides swapping them: it reads their code, gives
 * the swapped code to those that load later, and keeps other agents from undoing a swap.
 *
 * In the agent's environment, a class's tag is the hash of the file that a swap gave it. */
#ifndef LOADED_H
#define LOADED_H

#include "files.h"

/* The tag of a class that someone else has redefined. No file's hash is even. */
#define CHANGED_BY_OTHERS 2

bool loaded_setup(JavaVM *vm, jvmtiEnv *agent_env);

/* One swap at a time. The functions below, and RedefineClasses, are called between these two. */
void loaded_lock(JNIEnv *jni);
void loaded_unlock(void);

/* A class file with the class's present code, in *bytes, which the caller releases. */
jvmtiError loaded_read(JNIEnv *jni, jclass klass, const char *name, unsigned char **bytes,
                       jint *size);

/* Call it before the first patch is kept. From then on, for the rest of the JVM's life, classes
 * that load get their patches, and retransformations do not undo a swap. */
bool loaded_guard(JNIEnv *jni);

#endif
