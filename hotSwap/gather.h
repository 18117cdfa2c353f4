/* Pairs the loaded classes with the files of a swap, and finds out which have changed. */
#ifndef GATHER_H
#define GATHER_H

#include "swap.h"

/* Fills in the swap's arrays, which the caller frees, with local references. Logs a failure. */
bool gather(jvmtiEnv *jvmti, JNIEnv *jni, struct swap *swap);

#endif
