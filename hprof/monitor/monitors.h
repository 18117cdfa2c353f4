/* monitor=y: the log of waits, the time lost to contention, and who holds what. */
#ifndef HPROF_MONITORS_H
#define HPROF_MONITORS_H

#include "output/threads.h"

/* Adds this mode's callbacks. */
void monitors_listen(jvmtiEventCallbacks *callbacks);
/* Asks for the capabilities, of which the JVM grants one at start-up only. */
bool monitors_prepare(void);
bool monitors_start(JNIEnv *jni);
void monitors_stop(void);

/* At a dump, if the thread's state bears it out: counts the time that it has been blocked so far,
 * or adds the line for its wait to the log. */
void monitors_add_unfinished(struct agent_text *log, const struct thread *thread, jint state);

/* For the owner of the output. */
void monitors_write_time(void);
void monitors_write_dump(JNIEnv *jni);

#endif
