/* Compiled code posts no field events, so HotSpot sends each thread to the interpreter when a watch
 * is set. HotSpot overlooks a virtual thread that is parked just then, unless it already has JVMTI
 * state for that thread. */
#ifndef VIRTUAL_H
#define VIRTUAL_H

#include "agent.h"

/* From now on, each virtual thread is made known to JVMTI as soon as it runs again. True, and does
 * nothing, on a JVM without virtual threads. */
bool follow_virtual_threads(jvmtiEnv *jvmti);
void leave_virtual_threads(jvmtiEnv *jvmti);

#endif
