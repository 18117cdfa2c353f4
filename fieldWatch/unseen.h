/* The writes for which the JVM would post no event. */
#ifndef UNSEEN_H
#define UNSEEN_H

#include "agent.h"

/* unseen.c: if the class that declares a field shows signs of writing it in another way, the
 * point's report will say that such writes are not counted. */
void note_unseen_writes(jvmtiEnv *jvmti, struct agent_point *point, jclass declaring,
                        jint modifiers);

/* virtual.c: from now on, each virtual thread is made known to JVMTI as soon as it runs again.
 * True, and does nothing, on a JVM without virtual threads. */
bool follow_virtual_threads(jvmtiEnv *jvmti);
void leave_virtual_threads(jvmtiEnv *jvmti);

#endif
