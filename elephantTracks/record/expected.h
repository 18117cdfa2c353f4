/* A class's methods and sites get their ids while its bytes are rewritten, before there is a class
 * to tag. So its type waits here, until the JVM has defined it. */
#ifndef EXPECTED_H
#define EXPECTED_H

#include "instrument.h"
#include "recorder.h"

/* Where the type of these bytes waits; NULL if memory ran out. Both are called under the lock. */
struct type **expected_place(const struct instrument_load *load, const char *name);
/* The type that waits for a new class, or NULL. */
struct type *expected_take(JNIEnv *jni, jclass klass);

#endif
