/* Two questions to Linux, both of which a signal handler may ask. */
#ifndef KERNEL_H
#define KERNEL_H

#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static inline pid_t own_thread_id(void)
{
    return (pid_t)syscall(SYS_gettid);
}

/* In nanoseconds. Negative if the clock is that of a thread which has ended. */
static inline int64_t read_clock(clockid_t clock)
{
    struct timespec time;
    if (clock_gettime(clock, &time) != 0)
        return -1;
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

#endif
