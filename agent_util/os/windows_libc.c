/* The functions of the C library that agents use, and that Windows lacks. */
#include "agent_os.h"

#ifdef _WIN32
#include <stdlib.h>

void *agent_memmem(const void *bytes, size_t size, const void *wanted, size_t wanted_size)
{
    if (wanted_size == 0 || wanted_size > size)
        return wanted_size == 0 ? (void *)bytes : NULL;
    const char *at = bytes, *end = at + (size - wanted_size) + 1;
    while ((at = memchr(at, *(const char *)wanted, end - at)) &&
           memcmp(at, wanted, wanted_size) != 0)
        at++;
    return (void *)at;
}

char *agent_strndup(const char *text, size_t limit)
{
    size_t size = strnlen(text, limit);
    char *copy = calloc(size + 1, 1);
    return copy ? memcpy(copy, text, size) : NULL;
}

char *agent_strsep(char **rest, const char *separators)
{
    char *item = *rest;
    *rest = item ? strpbrk(item, separators) : NULL;
    if (*rest)
        *(*rest)++ = '\0';
    return item;
}
#endif
