#include "resident.h"

#if defined(_WIN32)

#include <windows.h>

#include <psapi.h>

struct resident resident_now(void)
{
    PROCESS_MEMORY_COUNTERS counters;
    if (!K32GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters))
        return (struct resident){0};
    return (struct resident){.bytes = (int64_t)counters.WorkingSetSize};
}

#elif defined(__APPLE__)

#include <mach/mach.h>

struct resident resident_now(void)
{
    struct mach_task_basic_info info;
    mach_msg_type_number_t count = MACH_TASK_BASIC_INFO_COUNT;
    if (task_info(mach_task_self(), MACH_TASK_BASIC_INFO, (task_info_t)&info, &count) !=
        KERN_SUCCESS)
        return (struct resident){0};
    return (struct resident){.bytes = (int64_t)info.resident_size};
}

#else

#include <stdlib.h>
#include <unistd.h>

#include "agent_os.h"

/* The file has counts of pages: all that are mapped, the resident ones, and those of files. */
struct resident resident_now(void)
{
    char line[256] = "", *at = line;
    FILE *file = agent_open_file("/proc/self/statm", "r");
    if (!file)
        return (struct resident){0};
    if (!fgets(line, sizeof line, file))
        *line = '\0';
    fclose(file);
    int64_t bytes[3];
    for (int i = 0; i < 3; i++)
        bytes[i] = strtoll(at, &at, 10) * sysconf(_SC_PAGESIZE);
    return (struct resident){bytes[1], bytes[2]};
}

#endif
