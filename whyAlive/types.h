/* The loaded classes, and which of them are asked about. */
#ifndef TYPES_H
#define TYPES_H

#include "graph.h"

/* Tags each class with its number. Keeps no class alive. `with_bytes` also sums each class's
 * reachable bytes, which takes a walk of the heap. */
bool types_list(struct graph *graph, JNIEnv *jni, bool with_bytes);
/* Marks the targets and the roots. False, with the cause logged, if the names match no class. */
bool types_choose(struct graph *graph, const char *names, bool loaders);
/* Counts the instances of each class, and tags the targets with TAG_UNSEEN. Call it after the
 * survey: each tag slows every later walk. */
bool types_count(struct graph *graph);
void types_finish(struct graph *graph, JNIEnv *jni);

/* Is the class, or one of its superclasses, called `name`? This compares names, because FindClass
 * may run a class loader, which a full heap does not allow. */
bool types_extends(jvmtiEnv *jvmti, JNIEnv *jni, jclass klass, const char *name);

#endif
