/* Clocks, locks, threads and the process. */
#include "os/internal.h"

#ifndef _WIN32
#include <dlfcn.h>
#include <errno.h>
#include <locale.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#ifdef __APPLE__
#include <xlocale.h>
#endif

#include "os/posix.h"

static int64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return nanos_of(now);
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

void agent_mutex_init(struct agent_mutex *mutex)
{
    pthread_mutex_init(&mutex->private_mutex, NULL);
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
#endif
