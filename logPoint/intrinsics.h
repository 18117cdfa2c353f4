/* HotSpot has code of its own for some of the JDK's methods, and that code has no breakpoints. */
#ifndef INTRINSICS_H
#define INTRINSICS_H

#include "places.h"

/* Marks the wish's point as one that cannot be counted, if the interpreter or a compiler may run
 * its own code in place of the wish's method. This can load classes, so hold no lock. */
void decline_if_intrinsic(jvmtiEnv *jvmti, JNIEnv *jni, jclass klass, const struct wish *wish);

#endif
