/* The option dormant. HotSpot never frees some of the memory of each retransformation, so someone
 * who attaches often may prefer the probes to stay between a stop and the next start. */
#ifndef DORMANT_H
#define DORMANT_H

#include "agent.h"

/* At each start, before the event is enabled. Dormant probes go back to work, unless there is a
 * filter or the option returns has changed. Either takes them out. */
void dormant_wake(JNIEnv *jni, const struct agent_filter *filter, bool with_returns);
/* Stops the counting, and leaves the probes in. False, with nothing done, if they cannot stay. */
bool dormant_stop(JNIEnv *jni, bool with_returns);

#endif
