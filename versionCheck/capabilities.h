/* The capabilities by name. */
#ifndef CAPABILITIES_H
#define CAPABILITIES_H

#include "agent.h"

/* Writes what was on offer in each of two phases. on_load is NULL if it is not known. */
void write_capabilities(struct agent_text *out, const jvmtiCapabilities *on_load,
                        const jvmtiCapabilities *live);

#endif
