/* What macOS does in its own way. */
#include "agent_os.h"

#ifdef __APPLE__
#include <errno.h>
#include <mach/mach.h>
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

static bool is_named(thread_t thread, const char *const *prefixes)
{
    static const char mark[] = "Java: "; /* which HotSpot puts before each name */
    thread_extended_info_data_t info;
    mach_msg_type_number_t size = THREAD_EXTENDED_INFO_COUNT;
    if (thread_info(thread, THREAD_EXTENDED_INFO, (thread_info_t)&info, &size) != KERN_SUCCESS)
        return false;
    const char *name = info.pth_name;
    name += strncmp(name, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
    while (*prefixes && strncmp(name, *prefixes, strlen(*prefixes)) != 0)
        prefixes++;
    return *prefixes != NULL;
}

bool agent_fence_all_threads(void)
{
    errno = ENOSYS;
    return false;
}

bool agent_has_thread_named(const char *const *prefixes)
{
    thread_act_array_t threads;
    mach_msg_type_number_t count;
    if (task_threads(mach_task_self(), &threads, &count) != KERN_SUCCESS)
        return true;
    bool found = false;
    for (mach_msg_type_number_t i = 0; i < count; i++) {
        found = found || is_named(threads[i], prefixes);
        mach_port_deallocate(mach_task_self(), threads[i]);
    }
    vm_deallocate(mach_task_self(), (vm_address_t)threads, count * sizeof *threads);
    return found;
}

/* MADV_DONTNEED would keep the contents. New pages take the place of the old in one step. */
void agent_clear_reserved(void *memory, size_t size)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED;
    if (mmap(memory, size, PROT_READ | PROT_WRITE, flags, -1, 0) == MAP_FAILED)
        memset(memory, 0, size);
}
#endif
