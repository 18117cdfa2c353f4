/* The facts that are no rows of the table. */
#include "facts/facts.h"

#include <string.h>

const char *phase_name(jvmtiPhase phase)
{
    switch (phase) {
    case JVMTI_PHASE_ONLOAD:
        return "OnLoad";
    case JVMTI_PHASE_PRIMORDIAL:
        return "primordial";
    case JVMTI_PHASE_START:
        return "start";
    case JVMTI_PHASE_LIVE:
        return "live";
    default:
        return "dead";
    }
}

void copy_callbacks(any_function copy[EVENT_COUNT], const jvmtiEventCallbacks *callbacks, jint size)
{
    size_t room = EVENT_COUNT * sizeof *copy;
    memset(copy, 0, room);
    if (callbacks && size > 0)
        memcpy(copy, callbacks, (size_t)size < room ? (size_t)size : room);
}
