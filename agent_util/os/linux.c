/* What Linux does in its own way. */
#include "agent_os.h"

#ifdef __linux__
#include <sys/mman.h>

#include "os/posix.h"

bool agent_lock_until(struct agent_mutex *mutex, int64_t deadline)
{
    struct timespec limit = timespec_of(agent_wall_time() + deadline - agent_now());
    return pthread_mutex_timedlock(&mutex->private_mutex, &limit) == 0;
}

void agent_condition_init(struct agent_condition *condition)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&condition->private_condition, &attributes);
}

bool agent_wait_until(struct agent_condition *condition, struct agent_mutex *mutex,
                      int64_t deadline)
{
    struct timespec limit = timespec_of(deadline);
    return !pthread_cond_timedwait(&condition->private_condition, &mutex->private_mutex, &limit);
}

void agent_clear_reserved(void *memory, size_t size)
{
    madvise(memory, size, MADV_DONTNEED);
}
#endif
