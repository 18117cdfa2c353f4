/* The way of sampling that needs no safepoint. Linux has async/, and other systems
 * elsewhere/async.c, which refuses. */
#ifndef ASYNC_H
#define ASYNC_H

#include "samples.h"

/* What async needs and cannot have here, or NULL. `jni` is NULL in the OnLoad phase. */
const char *async_obstacle(JNIEnv *jni);

extern const struct sampler async_sampler;

#endif
