/* What macOS does in its own way. */
#include "agent_os.h"

#ifdef __APPLE__
#include <string.h>
#include <sys/mman.h>

#include "os/posix.h"

bool agent_lock_until(struct agent_mutex *mutex, int64_t deadline)
{
    while (pthread_mutex_trylock(&mutex->private_mutex) != 0) {
        if (agent_now() >= deadline)
            return false;
        agent_sleep(SECOND / 1000);
    }
    return true;
}

void agent_condition_init(struct agent_condition *condition)
{
    pthread_cond_init(&condition->private_condition, NULL);
}

/* A condition cannot be put on the monotonic clock, but it can wait for a length of time. */
bool agent_wait_until(struct agent_condition *condition, struct agent_mutex *mutex,
                      int64_t deadline)
{
    int64_t left = deadline - agent_now();
    struct timespec length = timespec_of(left < 3600 * SECOND ? left : 3600 * SECOND);
    return left > 0 && (pthread_cond_timedwait_relative_np(&condition->private_condition,
                                                           &mutex->private_mutex, &length) == 0 ||
                        agent_now() < deadline);
}

/* MADV_DONTNEED would keep the contents. New pages take the place of the old in one step. */
void agent_clear_reserved(void *memory, size_t size)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED;
    if (mmap(memory, size, PROT_READ | PROT_WRITE, flags, -1, 0) == MAP_FAILED)
        memset(memory, 0, size);
}
#endif
