/* Files. */
#include "os/internal.h"

#ifdef _WIN32
#include "agent_windows.h"

#include <fcntl.h>
#include <io.h>
#include <wchar.h>

/* So that a file may be read, renamed or removed while it is open, as elsewhere. */
#define SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)

enum {
    LONGEST_WRITE = 1 << 24,
    CONSOLE_WRITE = 4096
};

/* A descriptor is a handle, which fits in an int. INVALID_HANDLE_VALUE is -1. */
static int descriptor_of(HANDLE handle)
{
    return (int)(intptr_t)handle;
}

static HANDLE handle_of(int fd)
{
    return fd == AGENT_STDOUT   ? GetStdHandle(STD_OUTPUT_HANDLE)
           : fd == AGENT_STDERR ? GetStdHandle(STD_ERROR_HANDLE)
           : fd < 0             ? NULL
                                : (HANDLE)(intptr_t)fd;
}

HANDLE agent_open_handle(const char *path, DWORD access, DWORD creation, DWORD flags)
{
    wchar_t *wide = agent_wide_path(path);
    if (!wide)
        return INVALID_HANDLE_VALUE;
    HANDLE file = CreateFileW(wide, access, SHARE_ALL, NULL, creation, flags, NULL);
    DWORD error = GetLastError();
    agent_succeeded(file != INVALID_HANDLE_VALUE);
    free(wide);
    SetLastError(error);
    return file;
}

static int open_existing(const char *path, DWORD access, DWORD flags)
{
    return descriptor_of(agent_open_handle(path, access, OPEN_EXISTING, flags));
}

FILE *agent_open_file(const char *path, const char *mode)
{
    wchar_t *wide = agent_wide_path(path);
    const wchar_t full[] = {mode[0], 'b', 'N', strchr(mode, '+') ? '+' : '\0', '\0'};
    FILE *file = wide ? _wfopen(wide, full) : NULL;
    free(wide);
    return file;
}

void agent_close(int fd)
{
    if (fd >= 0)
        CloseHandle(handle_of(fd));
}

static int duplicate(HANDLE handle)
{
    HANDLE self = GetCurrentProcess(), copy;
    return agent_succeeded(
               DuplicateHandle(self, handle, self, &copy, 0, FALSE, DUPLICATE_SAME_ACCESS))
               ? descriptor_of(copy)
               : -1;
}

static bool mark_handle(HANDLE file, struct agent_file_mark *mark)
{
    BY_HANDLE_FILE_INFORMATION info;
    if (!agent_succeeded(GetFileInformationByHandle(file, &info)))
        return false;
    *mark = (struct agent_file_mark){info.dwVolumeSerialNumber,
                                     (uint64_t)info.nFileIndexHigh << 32 | info.nFileIndexLow,
                                     (int64_t)info.nFileSizeHigh << 32 | info.nFileSizeLow,
                                     agent_since_1970(agent_ticks_of(info.ftLastWriteTime))};
    return true;
}

/* Windows may put off setting a file's time until it is closed, unless it is set by hand. */
bool agent_mark_file(int fd, struct agent_file_mark *mark)
{
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    SetFileTime(handle_of(fd), NULL, NULL, &now);
    return mark_handle(handle_of(fd), mark);
}

bool agent_remove_marked_file(const char *path, const struct agent_file_mark *mark)
{
    int fd = open_existing(path, DELETE | FILE_READ_ATTRIBUTES, FILE_FLAG_OPEN_REPARSE_POINT);
    if (fd < 0)
        return errno == ENOENT;
    struct agent_file_mark found;
    FILE_DISPOSITION_INFO doom = {TRUE};
    bool ok = mark_handle(handle_of(fd), &found) &&
              (memcmp(&found, mark, sizeof found) != 0 ||
               agent_succeeded(SetFileInformationByHandle(handle_of(fd), FileDispositionInfo, &doom,
                                                          sizeof doom)));
    agent_close(fd);
    return ok;
}

static bool is_same_file(HANDLE a, HANDLE b)
{
    struct agent_file_mark first, second;
    return GetFileType(a) == FILE_TYPE_DISK && GetFileType(b) == FILE_TYPE_DISK &&
           mark_handle(a, &first) && mark_handle(b, &second) && first.device == second.device &&
           first.number == second.number;
}

/* A process cannot list its open files. But java.io forbids others to remove those that it has
 * open, as most programs do and no agent does. */
static bool is_in_use(const char *path)
{
    int fd = open_existing(path, DELETE, 0);
    bool in_use = fd < 0 && GetLastError() == ERROR_SHARING_VIOLATION;
    agent_close(fd);
    return in_use;
}

bool agent_borrow_file(const char *path, int *fd)
{
    /* To open a pipe is to connect to it, so there is one try only. */
    *fd = open_existing(path, GENERIC_WRITE, 0);
    if (*fd >= 0 && GetFileType(handle_of(*fd)) != FILE_TYPE_DISK)
        return true;
    agent_close(*fd);
    int named = open_existing(path, FILE_READ_ATTRIBUTES, 0);
    int hosts = named < 0                                                 ? -1
                : is_same_file(handle_of(named), handle_of(AGENT_STDOUT)) ? AGENT_STDOUT
                : is_same_file(handle_of(named), handle_of(AGENT_STDERR)) ? AGENT_STDERR
                                                                          : -1;
    agent_close(named);
    *fd = hosts < 0 ? -1 : duplicate(handle_of(hosts));
    if (hosts < 0 && named >= 0 && is_in_use(path)) {
        errno = EBUSY;
        return true;
    }
    return hosts >= 0;
}

/* A lock keeps readers out too, so it is on a byte that no file reaches: number 2 to the 62nd. */
bool agent_try_lock(int fd)
{
    OVERLAPPED place = {.OffsetHigh = 1 << 30};
    DWORD flags = LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY;
    if (LockFileEx(handle_of(fd), flags, 0, 1, 0, &place) || GetLastError() != ERROR_LOCK_VIOLATION)
        return true;
    errno = EWOULDBLOCK;
    return false;
}

static bool is_plain(int fd)
{
    BY_HANDLE_FILE_INFORMATION info;
    errno = EPERM;
    return GetFileType(handle_of(fd)) == FILE_TYPE_DISK &&
           GetFileInformationByHandle(handle_of(fd), &info) && info.nNumberOfLinks == 1 &&
           !(info.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT);
}

/* Gives all rights to this user, and none to others. FAT has no rights to give. */
static bool keep_secret(int fd)
{
    union {
        TOKEN_USER token;
        char room[sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE];
    } user;
    union {
        ACL list;
        DWORD room[(sizeof(ACL) + sizeof(ACCESS_ALLOWED_ACE) + SECURITY_MAX_SID_SIZE) / 4];
    } rights;
    SECURITY_DESCRIPTOR security;
    HANDLE token;
    DWORD size, volume;
    if (GetVolumeInformationByHandleW(handle_of(fd), NULL, 0, NULL, NULL, &volume, NULL, 0) &&
        !(volume & FILE_PERSISTENT_ACLS))
        return true;
    if (!agent_succeeded(OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token)))
        return false;
    bool ok = agent_succeeded(
        GetTokenInformation(token, TokenUser, &user, sizeof user, &size) &&
        InitializeAcl(&rights.list, sizeof rights, ACL_REVISION) &&
        AddAccessAllowedAce(&rights.list, ACL_REVISION, FILE_ALL_ACCESS, user.token.User.Sid) &&
        InitializeSecurityDescriptor(&security, SECURITY_DESCRIPTOR_REVISION) &&
        SetSecurityDescriptorDacl(&security, TRUE, &rights.list, FALSE) &&
        SetSecurityDescriptorControl(&security, SE_DACL_PROTECTED, SE_DACL_PROTECTED) &&
        SetKernelObjectSecurity(handle_of(fd), DACL_SECURITY_INFORMATION, &security));
    CloseHandle(token);
    return ok;
}

int agent_claim_file(const char *path, int flags)
{
    int fd = descriptor_of(agent_open_handle(
        path, GENERIC_READ | GENERIC_WRITE | (flags & AGENT_SECRET ? WRITE_DAC : 0),
        flags & AGENT_NEW ? CREATE_NEW : OPEN_ALWAYS,
        flags & AGENT_TRUSTED ? 0 : FILE_FLAG_OPEN_REPARSE_POINT));
    if (fd < 0 || ((flags & AGENT_TRUSTED || is_plain(fd)) && agent_try_lock(fd) &&
                   (!(flags & AGENT_SECRET) || keep_secret(fd)) &&
                   (flags & AGENT_KEEP || agent_shorten_file(fd, UINT64_MAX))))
        return fd;
    agent_close(fd);
    return -1;
}

bool agent_rename_file(const char *from, const char *to)
{
    wchar_t *wide_from = agent_wide_path(from), *wide_to = wide_from ? agent_wide_path(to) : NULL;
    bool ok =
        wide_to && agent_succeeded(MoveFileExW(wide_from, wide_to, MOVEFILE_REPLACE_EXISTING));
    free(wide_from);
    free(wide_to);
    return ok;
}

/* Here a file inherits its permissions from its directory. */
bool agent_copy_permissions(int from, int to)
{
    return true;
}

int64_t agent_modified_time(int fd)
{
    struct agent_file_mark mark;
    return mark_handle(handle_of(fd), &mark) ? mark.modified : -1;
}

/* Makes a file in the directory of the path, and gives its name, which the caller frees. */
static HANDLE create_beside(const char *path, DWORD flags, char **name)
{
    size_t size = strlen(path);
    while (size > agent_root_size(path) && !strchr("/\\", path[size - 1]))
        size--;
    HANDLE file = INVALID_HANDLE_VALUE;
    *name = malloc(size + 32);
    for (int tries = 0; *name && file == INVALID_HANDLE_VALUE && (!tries || errno == EEXIST);
         tries++) {
        snprintf(*name, size + 32, "%.*s.%lx-%x", (int)size, path, GetCurrentThreadId(), tries);
        file =
            agent_open_handle(*name, GENERIC_READ | GENERIC_WRITE | WRITE_DAC, CREATE_NEW, flags);
    }
    return file;
}

/* A file that is open cannot be replaced. If it is another program that has it open, this fails
 * with EACCES, and the old file is claimed again. */
bool agent_replace_file(int *fd, const char *path, const char *bytes, size_t size)
{
    char *draft;
    int next = descriptor_of(create_beside(path, 0, &draft));
    wchar_t *from = next < 0 ? NULL : agent_wide_path(draft);
    bool is_written = from && agent_try_lock(next) && agent_write(next, bytes, size) == size;
    if (is_written)
        agent_close(*fd);
    bool ok = is_written && agent_rename_file(draft, path);
    int cause = errno;
    if (is_written)
        *fd = ok ? next : agent_claim_file(path, AGENT_KEEP);
    if (!ok)
        agent_close(next);
    if (!ok && from)
        DeleteFileW(from);
    free(draft);
    free(from);
    errno = cause;
    return ok;
}

bool agent_is_removed(int fd)
{
    FILE_STANDARD_INFO info;
    return GetFileInformationByHandleEx(handle_of(fd), FileStandardInfo, &info, sizeof info) &&
           (info.DeletePending || info.NumberOfLinks == 0);
}

bool agent_has_moved(int fd, const char *path)
{
    int named = open_existing(path, FILE_READ_ATTRIBUTES, 0);
    bool has_moved = named < 0 ? errno == ENOENT : !is_same_file(handle_of(named), handle_of(fd));
    agent_close(named);
    return has_moved;
}

bool agent_shorten_file(int fd, uint64_t size)
{
    FILE_END_OF_FILE_INFO end;
    if (!agent_succeeded(GetFileSizeEx(handle_of(fd), &end.EndOfFile)))
        return false;
    end.EndOfFile.QuadPart -= (int64_t)min(size, (uint64_t)end.EndOfFile.QuadPart);
    return agent_succeeded(
        SetFileInformationByHandle(handle_of(fd), FileEndOfFileInfo, &end, sizeof end));
}

int agent_last_byte(int fd)
{
    unsigned char last;
    DWORD got;
    return SetFilePointerEx(handle_of(fd), (LARGE_INTEGER){.QuadPart = -1}, NULL, FILE_END) &&
                   ReadFile(handle_of(fd), &last, 1, &got, NULL) && got == 1
               ? last
               : -1;
}

char *agent_real_path(const char *path)
{
    int fd = open_existing(path, FILE_READ_ATTRIBUTES, FILE_FLAG_BACKUP_SEMANTICS);
    DWORD size = fd < 0 ? 0 : GetFinalPathNameByHandleW(handle_of(fd), NULL, 0, 0);
    wchar_t *wide = size ? calloc(size + 1, sizeof *wide) : NULL, *start = wide;
    bool ok = wide && GetFinalPathNameByHandleW(handle_of(fd), wide, size + 1, 0) <= size;
    if (ok && wcsncmp(wide, L"\\\\?\\UNC\\", 8) == 0)
        *(start += 6) = '\\';
    else if (ok && wcsncmp(wide, L"\\\\?\\", 4) == 0)
        start += 4;
    char *real = ok ? agent_narrow(start) : NULL;
    free(wide);
    agent_close(fd);
    return real;
}

/* A console would take bytes to be in its own code page. Returns how many it has shown. */
static DWORD write_console(HANDLE console, const char *bytes, size_t size)
{
    wchar_t wide[CONSOLE_WRITE];
    DWORD part = (DWORD)min(size, CONSOLE_WRITE), shown;
    while (part < size && part > CONSOLE_WRITE - 3 && (bytes[part] & 0xC0) == 0x80)
        part--;
    int count = MultiByteToWideChar(CP_UTF8, 0, bytes, (int)part, wide, CONSOLE_WRITE);
    return WriteConsoleW(console, wide, count, &shown, NULL) ? part : 0;
}

size_t agent_write(int fd, const char *bytes, size_t size)
{
    HANDLE file = handle_of(fd);
    DWORD type = GetFileType(file), mode;
    bool is_console = type == FILE_TYPE_CHAR && GetConsoleMode(file, &mode);
    size_t done = 0;
    while (done < size) {
        OVERLAPPED at_end = {.Offset = UINT32_MAX, .OffsetHigh = UINT32_MAX};
        DWORD written = 0;
        if (is_console)
            written = write_console(file, bytes + done, size - done);
        else
            WriteFile(file, bytes + done, (DWORD)min(size - done, LONGEST_WRITE), &written,
                      type == FILE_TYPE_DISK ? &at_end : NULL);
        if (!agent_succeeded(written > 0))
            break;
        done += written;
    }
    return done;
}

int agent_open_to_add(const char *path)
{
    return open_existing(path, GENERIC_WRITE | FILE_READ_ATTRIBUTES, FILE_FLAG_OPEN_REPARSE_POINT);
}

/* To make a link takes a privilege, so the attach command writes the path in a file. */
char *agent_read_link(const char *path)
{
    char text[4096] = "";
    FILE *file = agent_open_file(path, "r");
    if (!file)
        return NULL;
    size_t size = fread(text, 1, sizeof text, file);
    fclose(file);
    return size < sizeof text ? strdup(text) : NULL;
}

static int open_nameless(const char *beside)
{
    char *name;
    int fd = descriptor_of(create_beside(beside, FILE_FLAG_DELETE_ON_CLOSE, &name));
    free(name);
    if (fd < 0 || keep_secret(fd))
        return fd;
    agent_close(fd);
    return -1;
}

/* Here the file has a name until it is closed. */
FILE *agent_open_scratch(const char *beside)
{
    bool may_be_file = beside && strncmp(beside, "\\\\.\\", 4) != 0;
    int fd = may_be_file ? open_nameless(beside) : -1;
    wchar_t wide[MAX_PATH + 1];
    if (fd < 0 && GetTempPathW(ARRAYSIZE(wide), wide)) {
        char *temporary = agent_narrow(wide);
        fd = temporary ? open_nameless(temporary) : -1;
        free(temporary);
    }
    int own = fd < 0 ? -1 : _open_osfhandle(fd, _O_RDWR | _O_BINARY | _O_NOINHERIT);
    FILE *file = own < 0 ? NULL : _fdopen(own, "w+b");
    if (own < 0)
        agent_close(fd);
    else if (!file)
        _close(own);
    return file;
}
#endif
