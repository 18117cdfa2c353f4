#include <time.h>

#include "agent.h"
#include "clock.h"

enum {
    SHORT_LAP = 10000 /* ns */
};

int64_t clock_lap(struct clock *clock)
{
    int64_t now = agent_now(), lap = now - clock->wall;
    clock->wall = now;
    if (lap < SHORT_LAP)
        return lap;
    struct timespec cpu;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu);
    int64_t idle = now - (cpu.tv_sec * INT64_C(1000000000) + cpu.tv_nsec);
    int64_t lost = idle - clock->idle;
    clock->idle = idle;
    return lost < lap ? lap - (lost > 0 ? lost : 0) : 0;
}
