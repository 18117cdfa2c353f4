#include "dormant.h"
#include "counters.h"
#include "methods.h"

enum {
    COUNTING = 1 /* mtrace's one kind of probes */
};

void dormant_wake(JNIEnv *jni, const struct agent_filter *filter)
{
    if (!instrument_wake(jni, agent_filter_is_empty(filter) ? COUNTING : 0))
        methods_forget();
}

bool dormant_stop(JNIEnv *jni)
{
    if (!instrument_leave_dormant(COUNTING))
        return false;
    counters_stop(jni);
    instrument_renew_hook(); /* so that the JIT compiles the hook for a stopped agent */
    return true;
}
