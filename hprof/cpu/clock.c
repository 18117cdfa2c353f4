#include "clock.h"
#include "agent_os.h"

enum {
    SHORT_LAP = 10000, /* ns */
    CALIBRATION = 1000000
};

#ifdef _WIN32
#include "agent_windows.h"

static int64_t thread_cpu_time(void)
{
    FILETIME start, end, kernel, user;
    GetThreadTimes(GetCurrentThread(), &start, &end, &kernel, &user);
    return (agent_ticks_of(kernel) + agent_ticks_of(user)) * 100;
}
#else
static int64_t thread_cpu_time(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return used.tv_sec * INT64_C(1000000000) + used.tv_nsec;
}
#endif

/* An x86 processor's counter is read in less than half the time that the system's clock takes. */
#ifdef __x86_64__
#include <cpuid.h>

static bool has_steady_ticks(void)
{
    unsigned eax, ebx, ecx, edx;
    return __get_cpuid(0x80000007, &eax, &ebx, &ecx, &edx) && (edx & 1 << 8); /* "invariant TSC" */
}

static int64_t read_ticks(void)
{
    return (int64_t)__builtin_ia32_rdtsc();
}
#else
static bool has_steady_ticks(void)
{
    return false;
}

static int64_t read_ticks(void)
{
    return 0;
}
#endif

/* Set before the first lap, and then never changed. */
static int64_t first_tick;
static double nanos_per_tick; /* or 0, for the system's clock */

struct moment {
    int64_t nanos, ticks;
};

/* Reads both clocks at nearly the same moment. It keeps the closest of several tries, since the
 * thread can be interrupted between two readings. */
static struct moment read_both(void)
{
    struct moment best = {0};
    int64_t least = INT64_MAX;
    for (int i = 0; i < 5; i++) {
        int64_t before = agent_now(), ticks = read_ticks(), gap = agent_now() - before;
        if (gap < least) {
            least = gap;
            best = (struct moment){before + gap / 2, ticks};
        }
    }
    return best;
}

void clock_calibrate(void)
{
    if (!has_steady_ticks())
        return;
    struct moment first = read_both();
    agent_sleep(CALIBRATION);
    struct moment last = read_both();
    first_tick = first.ticks;
    if (last.ticks > first.ticks)
        nanos_per_tick = (double)(last.nanos - first.nanos) / (double)(last.ticks - first.ticks);
}

int64_t clock_wall(void)
{
    return nanos_per_tick > 0 ? (int64_t)((double)(read_ticks() - first_tick) * nanos_per_tick)
                              : agent_now();
}

/* The counters of two processors may differ, so a lap can even be negative. */
int64_t clock_lap(struct clock *clock)
{
    int64_t now = clock_wall(), lap = now - clock->wall;
    clock->wall = now;
    if (lap >= 0 && lap < SHORT_LAP)
        return lap;
    int64_t idle = now - thread_cpu_time();
    int64_t lost = idle > clock->idle ? idle - clock->idle : 0;
    clock->idle = idle;
    return lost < lap ? lap - lost : 0;
}
