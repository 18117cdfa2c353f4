/* The functions of agent_libc.h. */
#include "agent_libc.h"

#ifdef _WIN32
#include <stdlib.h>

ssize_t agent_getline(char **line, size_t *capacity, FILE *file)
{
    size_t size = 0;
    for (int byte = 0; byte != '\n' && (byte = getc(file)) != EOF;) {
        if (size + 2 > *capacity) {
            char *larger = realloc(*line, 2 * size + 128);
            if (!larger)
                return -1;
            *line = larger;
            *capacity = 2 * size + 128;
        }
        (*line)[size++] = (char)byte;
        (*line)[size] = '\0';
    }
    return size > 0 ? (ssize_t)size : -1;
}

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

char *agent_stpcpy(char *to, const char *text)
{
    size_t size = strlen(text);
    return (char *)memcpy(to, text, size + 1) + size;
}

char *agent_strcasestr(const char *text, const char *wanted)
{
    while (_strnicmp(text, wanted, strlen(wanted)) != 0) {
        if (!*text++)
            return NULL;
    }
    return (char *)text;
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
