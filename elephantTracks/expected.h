/* A class's methods and sites get their ids while its bytes are rewritten, before there is a class
 * to tag. So its type waits here, until the JVM has defined it. */
#ifndef EXPECTED_H
#define EXPECTED_H

#include "instrument.h"
#include "types.h"

/* The type of the class that these bytes, which call it `name`, are to become. NULL if memory ran
 * out. Threads that race to load one class get the same type, so it does not matter which wins.
 * Takes the lock. */
struct type *expected_type(const struct instrument_load *load, const char *name);
/* The type that waits for a new class, or NULL. Called under the lock. */
struct type *expected_take(JNIEnv *jni, jclass klass);

#endif
