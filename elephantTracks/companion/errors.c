/* How etrace gives up. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "etrace.h"

void reject(const char *path, uint64_t line, int property, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fprintf(stderr, "%s:%" PRIu64 ": property %d: ", path, line, property);
    vfprintf(stderr, format, args);
    fputc('\n', stderr);
    va_end(args);
    exit(EXIT_BAD_TRACE);
}

void give_up(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fputs("etrace: ", stderr);
    vfprintf(stderr, format, args);
    fputc('\n', stderr);
    va_end(args);
    exit(EXIT_TROUBLE);
}

void *needed(void *memory)
{
    if (!memory)
        give_up("Out of memory");
    return memory;
}

void *reach(void *items, size_t *capacity, size_t index, size_t item_size)
{
    if (index < *capacity)
        return items;
    size_t larger = index < 2 * *capacity ? 2 * *capacity : index + 1;
    char *grown = needed(calloc(larger, item_size));
    if (items)
        memcpy(grown, items, *capacity * item_size);
    free(items);
    *capacity = larger;
    return grown;
}
