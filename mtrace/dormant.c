#include "dormant.h"
#include "counters.h"
#include "methods.h"

/* mtrace's kinds of probes. */
enum {
    CALLS_ALONE = 1,
    CALLS_AND_RETURNS
};

static int kind(bool with_returns)
{
    return with_returns ? CALLS_AND_RETURNS : CALLS_ALONE;
}

void dormant_wake(JNIEnv *jni, const struct agent_filter *filter, bool with_returns)
{
    if (!instrument_wake(jni, agent_filter_is_empty(filter) ? kind(with_returns) : 0))
        methods_forget();
}

bool dormant_stop(JNIEnv *jni, bool with_returns)
{
    if (!instrument_leave_dormant(kind(with_returns)))
        return false;
    counters_stop(jni);
    instrument_renew_hook(); /* so that the JIT compiles the hook for a stopped agent */
    return true;
}
