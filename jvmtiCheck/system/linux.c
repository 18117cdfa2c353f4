#include "system/system.h"

#ifdef __linux__
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

void system_list_regions(void (*visit)(const struct region *region, void *context), void *context)
{
    FILE *maps = agent_open_file("/proc/self/maps", "r");
    char *line = NULL, *rest;
    size_t room = 0;
    while (maps && getline(&line, &room, maps) > 0) { /* as in "7f01-7f02 rw-p ..." */
        struct region region = {.start = strtoull(line, &rest, 16)};
        region.end = strtoull(rest + 1, &rest, 16);
        region.is_code = rest[3] == 'x';
        region.is_data = agent_starts_with(rest, " rw-p");
        visit(&region, context);
    }
    free(line);
    if (maps)
        fclose(maps);
}

bool system_read_memory(uintptr_t address, void *copy, size_t size)
{
    int memory = open("/proc/self/mem", O_RDONLY | O_CLOEXEC);
    if (memory < 0)
        return false;
    bool is_read = pread(memory, copy, size, (off_t)address) == (ssize_t)size;
    close(memory);
    return is_read;
}
#endif
