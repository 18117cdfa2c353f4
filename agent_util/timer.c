/* The thread behind period= and duration=. */
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

#include "internal.h"

#define NAP INT64_C(100000000) /* how long a cancelled timer's thread may linger */

struct timer {
    uint64_t number;
    int64_t period, end;
    agent_tick *tick;
};

static _Atomic uint64_t current;

int64_t agent_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

bool agent_timer_is_current(uint64_t timer)
{
    return timer == current;
}

void agent_timer_cancel(void)
{
    current++;
}

/* False if the timer was cancelled. */
static bool sleep_until(const struct timer *timer, int64_t time)
{
    while (agent_timer_is_current(timer->number)) {
        int64_t left = time - agent_now();
        if (left <= 0)
            return true;
        nanosleep(&(struct timespec){.tv_nsec = left < NAP ? left : NAP}, NULL);
    }
    return false;
}

static void JNICALL run_timer(jvmtiEnv *jvmti, JNIEnv *jni, void *argument)
{
    struct timer *timer = argument;
    /* A period begins when a report ends, so slow reports cannot take all of the host's time. */
    while (timer->period && agent_now() + timer->period < timer->end &&
           sleep_until(timer, agent_now() + timer->period))
        timer->tick(jni, AGENT_PERIOD, timer->number);
    if (sleep_until(timer, timer->end))
        timer->tick(jni, AGENT_STOP, timer->number);
    free(timer);
}

bool agent_timer_start(jvmtiEnv *jvmti, jthread thread, int64_t period, int64_t duration,
                       agent_tick *tick)
{
    struct timer *timer = agent_calloc(1, sizeof *timer);
    if (!timer)
        return false;
    *timer = (struct timer){++current, period, duration ? agent_now() + duration : INT64_MAX, tick};
    if (AGENT_OK(
            (*jvmti)->RunAgentThread(jvmti, thread, run_timer, timer, JVMTI_THREAD_NORM_PRIORITY)))
        return true;
    free(timer);
    return false;
}
