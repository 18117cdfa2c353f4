/* cpu=times and cpu=old: follows the calls of each thread, and adds up their number and time. */
#ifndef HPROF_CALLS_H
#define HPROF_CALLS_H

#include "agent.h"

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
