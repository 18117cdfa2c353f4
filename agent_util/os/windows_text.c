/* Between UTF-8 and errno on one side, and Windows's strings and errors on the other. */
#include "os/internal.h"

#ifdef _WIN32
#include "agent_windows.h"

#include <wchar.h>

/* The JVM gives options in the system's code page, and a file of options is in UTF-8. Text in a
 * code page is hardly ever valid as UTF-8, unless it is ASCII and so the same. */
wchar_t *agent_wide(const char *text)
{
    bool is_utf8 = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, NULL, 0) > 0;
    size_t size = strlen(text) + 1;
    wchar_t *wide = calloc(size, sizeof *wide);
    if (wide)
        MultiByteToWideChar(is_utf8 ? CP_UTF8 : CP_ACP, 0, text, -1, wide, (int)size);
    return wide;
}

char *agent_narrow(const wchar_t *text)
{
    size_t size = 3 * wcslen(text) + 1;
    char *narrow = calloc(size, 1);
    if (narrow)
        WideCharToMultiByte(CP_UTF8, 0, text, -1, narrow, (int)size, NULL, NULL);
    return narrow;
}

char *agent_typed_text(const char *typed)
{
    wchar_t *wide = agent_wide(typed);
    char *text = wide ? agent_narrow(wide) : NULL;
    free(wide);
    return text;
}

wchar_t *agent_wide_path(const char *path)
{
    static const wchar_t drive[] = L"\\\\?\\", share[] = L"\\\\?\\UNC";
    wchar_t *typed = agent_wide(path);
    DWORD size = typed ? GetFullPathNameW(typed, 0, NULL, NULL) : 0;
    if (size < MAX_PATH - 12)
        return typed;
    wchar_t *full = calloc(size + ARRAYSIZE(share), sizeof *full);
    if (full && GetFullPathNameW(typed, size, full, NULL) < size && full[2] != '?' &&
        full[2] != '.') {
        bool is_share = full[0] == '\\'; /* which loses the first of its two backslashes */
        const wchar_t *prefix = is_share ? share : drive;
        wmemmove(full + wcslen(prefix), full + is_share, wcslen(full + is_share) + 1);
        wmemcpy(full, prefix, wcslen(prefix));
    }
    free(typed);
    return full;
}

size_t agent_root_size(const char *path)
{
    size_t drive = (*path | 0x20) >= 'a' && (*path | 0x20) <= 'z' && path[1] == ':' ? 2 : 0;
    return drive + (path[drive] == '/' || path[drive] == '\\');
}

static int errno_of(DWORD error)
{
    switch (error) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME:
    case ERROR_DELETE_PENDING:
        return ENOENT;
    case ERROR_ACCESS_DENIED:
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
        return EACCES;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS:
        return EEXIST;
    case ERROR_INVALID_NAME:
    case ERROR_BAD_PATHNAME:
    case ERROR_INVALID_PARAMETER:
        return EINVAL;
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY:
    case ERROR_COMMITMENT_LIMIT:
        return ENOMEM;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
        return ENOSPC;
    case ERROR_BROKEN_PIPE:
    case ERROR_NO_DATA:
        return EPIPE;
    case ERROR_DIRECTORY:
        return ENOTDIR;
    case ERROR_FILENAME_EXCED_RANGE:
        return ENAMETOOLONG;
    case ERROR_WRITE_PROTECT:
        return EROFS;
    case ERROR_INVALID_HANDLE:
        return EBADF;
    default:
        return EIO;
    }
}

bool agent_succeeded(BOOL result)
{
    if (!result)
        errno = errno_of(GetLastError());
    return result;
}
#endif
