/* Critical sections: a count of the callbacks at work, and a flag that turns new ones away. */
#include <stdatomic.h>

#include "agent_os.h"
#include "agent_sections.h"

#define PATIENCE INT64_C(5000000000)

static atomic_bool is_open, is_used;
static atomic_long inside;

bool agent_enter(void)
{
    if (!is_open)
        return false;
    if (!is_used)
        is_used = true;
    /* Count first and look again: either this thread sees the flag, or the closer sees it. */
    inside++;
    if (is_open)
        return true;
    inside--;
    return false;
}

void agent_leave(void)
{
    inside--;
}

bool agent_sections_used(void)
{
    return is_used;
}

void agent_sections_open(void)
{
    is_open = true;
}

bool agent_sections_close(void)
{
    is_open = false;
    /* The wait has a limit because a debugger can suspend a thread in the middle of a callback. */
    int64_t limit = agent_now() + PATIENCE;
    while (inside > 0) {
        if (agent_now() > limit)
            return false;
        agent_sleep(200000);
    }
    return true;
}
