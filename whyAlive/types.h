/* The loaded classes, and which of them are asked about. */
#ifndef TYPES_H
#define TYPES_H

#include "graph.h"

/* Tags each class with its number, and counts its instances. Keeps none alive. */
bool types_list(struct graph *graph, JNIEnv *jni);
/* Marks the targets and the roots. False, with the cause logged, if the names match no class. */
bool types_choose(struct graph *graph, const char *names, bool loaders);
void types_finish(struct graph *graph, JNIEnv *jni);

/* By name, because FindClass may run a class loader, which a full heap does not allow. */
bool types_extends(jvmtiEnv *jvmti, JNIEnv *jni, jclass klass, const char *name);

#endif
