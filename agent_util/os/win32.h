/* What the files for Windows share. */
#ifndef AGENT_OS_WIN32_H
#define AGENT_OS_WIN32_H

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#define SECOND INT64_C(1000000000)
/* So that a file may be read, renamed or removed while it is open, as elsewhere. */
#define SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)

enum {
    PATIENCE_SECONDS = 10,
    /* A descriptor is a handle, which is a multiple of four that fits in an int. */
    SOCKET_BIT = 1
};

static inline int descriptor_of(HANDLE handle)
{
    return (int)(intptr_t)handle; /* INVALID_HANDLE_VALUE is -1 */
}

static inline bool is_socket(int fd)
{
    return fd > 4 && fd & SOCKET_BIT;
}

/* From tenths of a microsecond since 1601. */
static inline int64_t since_1970(int64_t ticks)
{
    return (ticks - INT64_C(116444736000000000)) * 100;
}

static inline int64_t ticks_of(FILETIME time)
{
    return (int64_t)time.dwHighDateTime << 32 | time.dwLowDateTime;
}

/* windows_text.c. The caller frees a string, which is NULL with errno set on failure. */

wchar_t *agent_wide(const char *text);
char *agent_narrow(const wchar_t *text);
/* A whole path, in the form that may be of any length. */
wchar_t *agent_wide_path(const char *path);
/* Returns whether the call succeeded, and if not, sets errno from GetLastError. */
bool agent_succeeded(BOOL result);

/* windows_files.c */

HANDLE agent_open_handle(const char *path, DWORD access, DWORD creation, DWORD flags);

/* windows_sockets.c */

size_t agent_send(int fd, const char *bytes, size_t size);
int agent_duplicate_socket(int fd);
void agent_close_socket(int fd);

#endif
