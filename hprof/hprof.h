/* What all parts of hprof share. */
#ifndef HPROF_H
#define HPROF_H

#include "agent.h"
#include "options.h"
#include "output.h"
#include "records.h"

extern jvmtiEnv *jvmti;

/* Turns an event on or off for all threads. */
bool set_event(jvmtiEventMode mode, jvmtiEvent event);

#endif
