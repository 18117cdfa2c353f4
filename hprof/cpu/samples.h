/* cpu=samples: a thread that looks at the stacks of the running ones. */
#ifndef HPROF_SAMPLES_H
#define HPROF_SAMPLES_H

#include "agent.h"

/* The thread is from agent_new_thread. */
bool samples_start(jthread thread);
void samples_stop(void);
void samples_pause(bool pause);

/* The tally so far: see tally_take. */
struct agent_table samples_take(void);

#endif
