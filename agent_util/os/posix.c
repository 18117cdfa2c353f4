/* Clocks, locks, threads and the process. */
#include "os/internal.h"

#ifndef _WIN32
#include <dlfcn.h>
#include <locale.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#ifdef __APPLE__
#include <xlocale.h>
#endif

#define SECOND INT64_C(1000000000)

static struct timespec timespec_of(int64_t nanos)
{
    return (struct timespec){nanos / SECOND, nanos % SECOND};
}

static int64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

int64_t agent_now(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

int64_t agent_wall_time(void)
{
    return read_clock(CLOCK_REALTIME);
}

struct tm agent_calendar(int64_t wall_time, bool local)
{
    struct tm calendar;
    (local ? localtime_r : gmtime_r)(&(time_t){wall_time / SECOND}, &calendar);
    return calendar;
}

void agent_sleep(int64_t nanos)
{
    struct timespec time = timespec_of(nanos);
    if (nanos > 0)
        nanosleep(&time, NULL);
    else
        sched_yield();
}

void agent_lock(struct agent_mutex *mutex)
{
    pthread_mutex_lock(&mutex->private_mutex);
}

void agent_unlock(struct agent_mutex *mutex)
{
    pthread_mutex_unlock(&mutex->private_mutex);
}

void agent_notify_all(struct agent_condition *condition)
{
    pthread_cond_broadcast(&condition->private_condition);
}

uintptr_t agent_thread_id(void)
{
    return (uintptr_t)pthread_self();
}

bool agent_key_create(agent_key *key, void (*at_thread_end)(void *value))
{
    return pthread_key_create(key, at_thread_end) == 0;
}

void *agent_key_get(agent_key key)
{
    return pthread_getspecific(key);
}

void agent_key_set(agent_key key, void *value)
{
    pthread_setspecific(key, value);
}

int agent_pid(void)
{
    return getpid();
}

const char *agent_library_path(void)
{
    static const char anchor; /* any address inside the library */
    Dl_info library;
    return dladdr(&anchor, &library) ? library.dli_fname : "";
}

void agent_keep_library_loaded(void)
{
    dlopen(agent_library_path(), RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

void *agent_reserve(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
#ifdef MADV_NOHUGEPAGE
    madvise(memory, size, MADV_NOHUGEPAGE);
#endif
    return memory;
}

char *agent_typed_text(const char *typed)
{
    return strdup(typed);
}

/* The C locale takes no memory, so this cannot fail. */
void *agent_use_c_locale(void)
{
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

void agent_restore_locale(void *previous)
{
    freelocale(uselocale(previous));
}

#ifdef __APPLE__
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
#else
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
#endif

/* New pages take the place of the old in one step. MADV_DONTNEED would keep the contents on macOS,
 * and on Linux if the program has locked its memory. */
void agent_clear_reserved(void *memory, size_t size)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED;
    if (mmap(memory, size, PROT_READ | PROT_WRITE, flags, -1, 0) == MAP_FAILED)
        memset(memory, 0, size);
}
#endif
