/* A class's methods and sites get their ids while its bytes are rewritten, before there is a class
 * to tag. So its type waits here, until the JVM has defined it. Both functions take the lock. */
#ifndef EXPECTED_H
#define EXPECTED_H

#include "instrument.h"
#include "types.h"

/* The type of the class that these bytes, which call it `name`, are to become. NULL if memory ran
 * out. Threads that race to load one class get the same type, so it does not matter which wins. */
struct type *expected_type(const struct instrument_load *load, const char *name);
/* Gives a new class the type that waits for it, if there is one. */
void expected_claim(JNIEnv *jni, jclass klass);

#endif
