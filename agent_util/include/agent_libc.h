/* The functions of Linux's C library that agents use, for the systems that lack them, and what each
 * compiler spells in its own way. agent_os.h includes this. */
#ifndef AGENT_LIBC_H
#define AGENT_LIBC_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#ifdef _MSC_VER
#include <intrin.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif

#ifdef _WIN32
#ifdef _MSC_VER
typedef intptr_t ssize_t;
#endif
ssize_t agent_getline(char **line, size_t *capacity, FILE *file);
void *agent_memmem(const void *bytes, size_t size, const void *wanted, size_t wanted_size);
char *agent_stpcpy(char *to, const char *text);
char *agent_strcasestr(const char *text, const char *wanted);
char *agent_strndup(const char *text, size_t limit);
char *agent_strsep(char **rest, const char *separators);
#ifndef __cplusplus
#define getline agent_getline
#endif
#define memmem agent_memmem
#define stpcpy agent_stpcpy
#define strcasestr agent_strcasestr
#define strndup agent_strndup
#define strsep agent_strsep
#define ferror_unlocked ferror
#define getc_unlocked _getc_nolock
#define putc_unlocked _putc_nolock
#endif

#if defined(_WIN32) || defined(__APPLE__)
#define fread_unlocked fread
#define fwrite_unlocked fwrite
#endif

/* How many bits a number needs. It must not be 0. */
static inline int agent_bit_width(uint64_t number)
{
#ifdef _MSC_VER
    unsigned long highest;
    _BitScanReverse64(&highest, number);
    return (int)highest + 1;
#else
    return 64 - __builtin_clzll(number);
#endif
}

#ifdef __cplusplus
}
#endif

#endif
