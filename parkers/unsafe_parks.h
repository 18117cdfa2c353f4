/* JDK 8's StampedLock and Exchanger call Unsafe.park themselves, and never LockSupport. So there
 * the probes go around those calls. On later JDKs these classes have no such call, and stay as they
 * are.
 */
#ifndef UNSAFE_PARKS_H
#define UNSAFE_PARKS_H

#include "instrument.h"

/* Is it one of those classes? The name may have dots or slashes. */
bool unsafe_parks_has(const char *class_name);
/* For the ClassFileLoadHook event of any class of the boot loader. */
void unsafe_parks_rewrite(JNIEnv *jni, const struct instrument_load *load);
/* Sends the classes through that event, if it is enabled, from their original bytes. */
bool unsafe_parks_retransform(jvmtiEnv *jvmti, JNIEnv *jni);

#endif
