/* monitor=y: the log of waits, the time lost to contention, and who holds what. */
#ifndef HPROF_MONITORS_H
#define HPROF_MONITORS_H

#include "agent.h"

/* Adds this mode's callbacks. */
void monitors_listen(jvmtiEventCallbacks *callbacks);
/* Asks for the capabilities, of which the JVM grants one at start-up only. */
bool monitors_prepare(void);
bool monitors_start(void);
void monitors_stop(void);

/* For the owner of the output. */
void monitors_write_time(void);
void monitors_write_dump(JNIEnv *jni);

#endif
