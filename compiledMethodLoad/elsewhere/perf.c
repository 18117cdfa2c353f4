/* The formats of perf, on a system that is not Linux. */
#include "../code.h"

const struct writer perfmap_writer = {0}, jitdump_writer = {0};

bool perf_check(void)
{
    return agent_fail("The formats perfmap and jitdump need Linux");
}

void jitdump_begin(void)
{
}

void jitdump_end(void)
{
}
