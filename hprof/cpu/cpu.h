/* The modes of the option cpu. */
#ifndef HPROF_CPU_H
#define HPROF_CPU_H

#include "agent.h"

/* samples.c, for cpu=samples: a thread that looks at the stacks of the running ones. */

/* The thread is from agent_new_thread. */
bool samples_start(jthread thread);
void samples_stop(void);
void samples_pause(bool pause);

/* The tally so far: see tally_take. */
struct agent_table samples_take(void);

/* times.c, for cpu=times and cpu=old: the probes at the start and at each end of every method. */

/* Adds this mode's callback. */
void times_listen(jvmtiEventCallbacks *callbacks);
bool times_start(JNIEnv *jni);
void times_stop(JNIEnv *jni);

/* calls.c, for those probes: follows each thread's calls, and adds up their number and time. */

/* A probe passes a frame's number times CALL_EVENTS, plus one of these. */
enum call_event {
    CALL_ENTERED,
    CALL_LEFT,
    CALL_CAUGHT,
    CALL_EVENTS = 4
};

/* Binds the hook class's native methods. */
bool calls_start(JNIEnv *jni, jclass hook);
/* Probes may still run afterwards, and do nothing. */
void calls_stop(void);

/* Only the calls of these threads count. */
void calls_add_thread(jlong tid, uint32_t serial);
void calls_remove_thread(jlong tid);

/* The tally so far: see tally_take. */
struct agent_table calls_take(void);

#endif
