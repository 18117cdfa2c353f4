/* Turns the offsets of Unsafe into slots. */
#ifndef OFFSETS_H
#define OFFSETS_H

#include "types.h"

bool offsets_start(JNIEnv *jni);
/* The Unsafe class whose methods do the stores. From JDK 9 on, sun.misc.Unsafe calls it. */
const char *offsets_unsafe_class(void);

/* `holder` comes as the shadow of `base`, and may become a class's static fields. False if no
 * reference lies there. Called under the lock, which it may release for a while. */
bool offsets_find(JNIEnv *jni, jobject base, jlong offset, struct shadow **holder, uint32_t *slot);

#endif
