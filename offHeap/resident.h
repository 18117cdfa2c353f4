/* How much of the process is in RAM, by the operating system's count. */
#ifndef RESIDENT_H
#define RESIDENT_H

#include <stdint.h>

/* Each is 0 if the system does not tell. */
struct resident {
    int64_t bytes;
    int64_t in_files; /* the part that is mapped from files or shared memory; only on Linux */
};

struct resident resident_now(void);

#endif
