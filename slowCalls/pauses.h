/* The collector's latest pauses. No stack can be taken during a pause, so without these its time
 * would be blamed on whatever the call did next. */
#ifndef PAUSES_H
#define PAUSES_H

#include "agent.h"

/* What System.nanoTime would give, and so the clock of the hook's times. */
int64_t java_time(jvmtiEnv *jvmti);

/* The callbacks for GarbageCollectionStart and GarbageCollectionFinish. */
void JNICALL pauses_on_start(jvmtiEnv *jvmti);
void JNICALL pauses_on_finish(jvmtiEnv *jvmti);
/* For the agent's start. A stop in the middle of a pause has left that pause without an end. */
void pauses_forget(void);

/* For how long the program was paused between two times. Any thread may ask. */
int64_t pauses_between(int64_t from, int64_t to);

#endif
