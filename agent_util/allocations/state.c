/* What is being tracked, and whether tracking is on. */
#include "tracking.h"

jvmtiEnv *tracking_env;
int tracking_java_version;
struct allocation_options tracking;
atomic_bool tracking_is_on;

/* A call that outlives a stop keeps its probes. They fire during the agent's next run too, before
 * the tables are made, and even if that run tracks nothing. */
bool tracking_enter(void)
{
    if (!agent_enter())
        return false;
    if (tracking_is_on)
        return true;
    agent_leave();
    return false;
}

bool tracking_is_complete(void)
{
    return !tracking.weight && agent_filter_is_empty(tracking.filter);
}

bool tracking_covers_heap(void)
{
    return tracking_is_complete() && !agent_filters_stacks() && !tracking.counts_only;
}
