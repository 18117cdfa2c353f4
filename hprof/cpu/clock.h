/* A thread's CPU time, at nearly the price of wall-clock time.
 *
 * Reading the CPU clock is a system call, ten times as dear as reading the wall clock. But a thread
 * that gets from one probe to the next in a few microseconds has not been off its CPU. So only a
 * longer lap is checked against the CPU clock, and shortened by the time that the thread lost. */
#ifndef HPROF_CLOCK_H
#define HPROF_CLOCK_H

#include <stdint.h>

/* For one thread of the operating system. Start from {0}. */
struct clock {
    int64_t wall; /* at the last lap */
    int64_t idle; /* the wall clock less the CPU clock, at the last check */
};

/* Call it once, before the rest. It takes a millisecond. */
void clock_calibrate(void);
/* Nanoseconds since some moment, by the quickest clock that this machine has. */
int64_t clock_wall(void);
/* The nanoseconds of CPU time since the last call. The first result means nothing. */
int64_t clock_lap(struct clock *clock);

#endif
