/* What the files for POSIX systems share. */
#ifndef AGENT_OS_POSIX_H
#define AGENT_OS_POSIX_H

#include <stdint.h>
#include <time.h>

#define SECOND INT64_C(1000000000)

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

static inline struct timespec timespec_of(int64_t nanos)
{
    return (struct timespec){nanos / SECOND, nanos % SECOND};
}

static inline int64_t nanos_of(struct timespec time)
{
    return time.tv_sec * SECOND + time.tv_nsec;
}

#endif
