/* Another process's files, on Windows. That process sees the same files as this one, and has the
 * same user. */
#include "system.h"

#ifdef _WIN32
#include "agent_windows.h"

#include <fcntl.h>
#include <io.h>

/* A JVM's counters are in a file that is marked for deletion, which fopen cannot open. */
FILE *process_open_file(const struct process *process, const char *path)
{
    HANDLE file = agent_open_handle(path, GENERIC_READ, OPEN_EXISTING, 0);
    int fd = file == INVALID_HANDLE_VALUE ? -1 : _open_osfhandle((intptr_t)file, _O_RDONLY);
    return fd < 0 ? NULL : needed(_fdopen(fd, "rb"));
}

bool process_can_reach(const struct process *process, const char *path, bool to_write)
{
    return true;
}

/* Calls a function of Windows that takes only a path. */
static bool call_with_path(BOOL(WINAPI *function)(const wchar_t *), const char *path)
{
    wchar_t *wide = needed(agent_wide_path(path));
    bool ok = agent_succeeded(function(wide));
    free(wide);
    return ok;
}

/* The temporary directory is the user's own, and a new directory inherits its rights. */
bool directory_create(struct directory *directory, const struct process *owner)
{
    wchar_t temporary[MAX_PATH + 1] = L"";
    GetTempPathW(ARRAYSIZE(temporary), temporary);
    char *parent = needed(agent_narrow(temporary));
    char *path = text_of("%sattach.%08x", parent, (unsigned)agent_wall_time());
    wchar_t *wide = needed(agent_wide_path(path));
    bool ok = agent_succeeded(CreateDirectoryW(wide, NULL));
    *directory = (struct directory){.path = ok ? text_of("%s", path) : NULL};
    free(wide);
    free(path);
    free(parent);
    return ok;
}

int directory_add_file(const struct directory *directory, const char *name)
{
    char *path = text_of("%s\\%s", directory->path, name);
    HANDLE file = agent_open_handle(path, GENERIC_READ | GENERIC_WRITE, CREATE_NEW, 0);
    free(path);
    return (int)(intptr_t)file;
}

/* To make a real link takes a privilege. */
bool directory_add_link(const struct directory *directory, const char *name, const char *target)
{
    int fd = directory_add_file(directory, name);
    bool ok = fd >= 0 && agent_write(fd, target, strlen(target)) == strlen(target);
    agent_close(fd);
    return ok;
}

bool directory_allows_libraries(const struct directory *directory)
{
    return true;
}

void directory_remove_file(const struct directory *directory, const char *name)
{
    char *path = text_of("%s\\%s", directory->path, name);
    call_with_path(DeleteFileW, path);
    free(path);
}

void directory_remove(struct directory *directory)
{
    call_with_path(RemoveDirectoryW, directory->path);
    free(directory->path);
    directory->path = NULL;
}

size_t system_take(int fd, uint64_t *offset, char *bytes, size_t size)
{
    OVERLAPPED place = {.Offset = (DWORD)*offset, .OffsetHigh = (DWORD)(*offset >> 32)};
    DWORD taken = 0;
    ReadFile((HANDLE)(intptr_t)fd, bytes, (DWORD)size, &taken, &place);
    *offset += taken;
    return taken;
}

bool system_enter(const char *path, bool follows_links)
{
    return call_with_path(SetCurrentDirectoryW, path);
}
#endif
