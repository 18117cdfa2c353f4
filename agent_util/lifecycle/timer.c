/* The thread behind period= and duration=. */
#include <stdatomic.h>
#include <stdlib.h>

#include "lifecycle/internal.h"

struct timer {
    uint64_t number;
    int64_t period, end;
    agent_tick *tick;
};

static _Atomic uint64_t current;
static struct agent_worker *current_worker;

bool agent_timer_is_current(uint64_t timer)
{
    return timer == current;
}

void agent_timer_cancel(void)
{
    current++;
    agent_worker_cancel(&current_worker);
}

static void run_timer(struct agent_worker *worker, JNIEnv *jni, void *argument)
{
    struct timer *timer = argument;
    /* A period begins when a report ends, so slow reports cannot take all of the host's time. */
    int64_t due;
    while (timer->period && !agent_worker_cancelled(worker) &&
           (due = agent_now() + timer->period) < timer->end &&
           agent_worker_sleep_until(worker, due))
        timer->tick(jni, AGENT_PERIOD, timer->number);
    if (agent_worker_sleep_until(worker, timer->end))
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
    current_worker =
        agent_worker_start(jvmti, thread, JVMTI_THREAD_NORM_PRIORITY, run_timer, timer);
    if (!current_worker)
        free(timer);
    return current_worker != NULL;
}
