/* Looks at a swap before the JVM does. */
#ifndef REVIEW_H
#define REVIEW_H

#include "swap.h"

/* False, with swap->refusal filled in, if the swap would harm the program. */
bool review_swap(jvmtiEnv *jvmti, JNIEnv *jni, struct swap *swap);

#endif
