/* cpu=times and cpu=old: the probes at the start and at each end of every method. */
#ifndef HPROF_TIMES_H
#define HPROF_TIMES_H

#include "agent.h"

bool times_prepare(void);
/* Adds this mode's callback. */
void times_listen(jvmtiEventCallbacks *callbacks);
bool times_start(JNIEnv *jni);
void times_stop(JNIEnv *jni);

#endif
