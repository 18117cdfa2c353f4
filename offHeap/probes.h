/* The probes: calls of Hook.java beside each call that allocates or frees native memory. */
#ifndef PROBES_H
#define PROBES_H

#include "instrument.h"

/* Answers ClassFileLoadHook. */
void probes_rewrite(jvmtiEnv *jvmti, JNIEnv *jni, const struct instrument_load *load);

/* Retransforms the loaded classes that have such calls. With ClassFileLoadHook enabled the classes
 * get their probes, and with the event disabled they lose them. */
bool probes_retransform(jvmtiEnv *jvmti, JNIEnv *jni, jvmtiEventMode mode);

/* How many classes or methods have had to go without probes in this run. */
int probes_missing(void);

#endif
