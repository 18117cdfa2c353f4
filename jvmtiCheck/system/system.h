/* What jvmtiCheck asks of the operating system. Each file here is empty but on its own system. */
#ifndef SYSTEM_H
#define SYSTEM_H

#include "agent.h"

/* Code */

struct library {
    const void *base;
    char path[4096];
    uintptr_t offset; /* of the address, as addr2line takes it */
    char symbol[256]; /* the exported function that holds the address, or "" */
};

/* Finds the library that holds an address. */
bool system_find_library(const void *address, struct library *library);
bool system_library_exports(const struct library *library, const char *name);
/* The return addresses of this thread's frames, the innermost first. Returns their number. */
int system_backtrace(void **addresses, int room);
/* Runs addr2line on a library with these further arguments, and adds its output to `out`. Without
 * that program, nothing is added. */
void system_addr2line(const char *path, const char *arguments, struct agent_text *out);

/* Memory */

struct region {
    uintptr_t start, end;
    bool is_code, is_data; /* data is writable, and not shared with another process */
};

void system_list_regions(void (*visit)(const struct region *region, void *context), void *context);
/* Copies memory that another thread may unmap at any moment. False if the memory is not there. */
bool system_read_memory(uintptr_t address, void *copy, size_t size);

/* Ends the process from inside a handler of atexit. */
void system_exit_now(int status);

#endif
