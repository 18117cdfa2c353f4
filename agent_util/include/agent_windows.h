/* For an agent that calls Windows itself: between UTF-8 and errno on one side, and the strings,
 * times and errors of Windows on the other. This header is empty on other systems. */
#if defined(_WIN32) && !defined(AGENT_WINDOWS_H)
#define AGENT_WINDOWS_H

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

/* From tenths of a microsecond since 1601. */
static inline int64_t agent_since_1970(int64_t ticks)
{
    return (ticks - INT64_C(116444736000000000)) * 100;
}

static inline int64_t agent_ticks_of(FILETIME time)
{
    return (int64_t)time.dwHighDateTime << 32 | time.dwLowDateTime;
}

/* The caller frees a string, which is NULL with errno set on failure. */

wchar_t *agent_wide(const char *text);
char *agent_narrow(const wchar_t *text);
/* A whole path, in the form that may be of any length. */
wchar_t *agent_wide_path(const char *path);
/* Returns whether the call succeeded, and if not, sets errno from GetLastError. */
bool agent_succeeded(BOOL result);

/* CreateFileW, for a file that others may read, rename or remove meanwhile. Sets errno. */
HANDLE agent_open_handle(const char *path, DWORD access, DWORD creation, DWORD flags);

#ifdef __cplusplus
}
#endif

#endif
