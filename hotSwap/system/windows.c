#include "system.h"

#ifdef _WIN32
#include "agent_windows.h"

#include <wchar.h>

enum {
    LONGEST_PATH = 4096
};

struct walk {
    char path[LONGEST_PATH];
    size_t root_size;
    file_visitor *visit;
    void *argument;
};

static bool list_directory(struct walk *walk, size_t size);

/* One that has gone since it was listed, or a link to nothing, is passed over. A directory's own
 * record of a file's size and times may be stale, so the file is asked. */
static bool visit_entry(struct walk *walk, size_t size, DWORD attributes)
{
    if (attributes & FILE_ATTRIBUTE_DIRECTORY)
        return attributes & FILE_ATTRIBUTE_REPARSE_POINT || list_directory(walk, size) ||
               errno == ENOENT;
    HANDLE file = agent_open_handle(walk->path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, 0);
    if (file == INVALID_HANDLE_VALUE)
        return true;
    FILE_BASIC_INFO times;
    LARGE_INTEGER length;
    bool known = GetFileInformationByHandleEx(file, FileBasicInfo, &times, sizeof times) &&
                 GetFileSizeEx(file, &length);
    CloseHandle(file);
    if (!known)
        return true;
    int64_t changed = times.ChangeTime.QuadPart
                          ? times.ChangeTime.QuadPart
                          : times.LastWriteTime.QuadPart; /* FAT has only this */
    struct file_info info = {walk->path, walk->path + walk->root_size + 1, length.QuadPart,
                             agent_since_1970(changed)};
    return walk->visit(&info, walk->argument);
}

static bool add_name(struct walk *walk, size_t *size, const wchar_t *wide)
{
    char *name = agent_narrow(wide);
    if (!name)
        return false;
    *size += snprintf(walk->path + *size, LONGEST_PATH - *size, "/%s", name);
    free(name);
    errno = ENAMETOOLONG;
    return *size < LONGEST_PATH;
}

static bool list_directory(struct walk *walk, size_t size)
{
    WIN32_FIND_DATAW entry;
    wchar_t *pattern = add_name(walk, &(size_t){size}, L"*") ? agent_wide_path(walk->path) : NULL;
    if (!pattern)
        return false;
    HANDLE directory = FindFirstFileW(pattern, &entry);
    bool ok = agent_succeeded(directory != INVALID_HANDLE_VALUE);
    free(pattern);
    if (!ok)
        return false;
    do {
        size_t longer = size;
        if (wcscmp(entry.cFileName, L".") != 0 && wcscmp(entry.cFileName, L"..") != 0)
            ok = add_name(walk, &longer, entry.cFileName) &&
                 visit_entry(walk, longer, entry.dwFileAttributes);
    } while (ok && FindNextFileW(directory, &entry));
    FindClose(directory);
    return ok;
}

bool system_list_files(const char *root, file_visitor *visit, void *argument)
{
    struct walk walk = {.visit = visit, .argument = argument};
    walk.root_size = snprintf(walk.path, LONGEST_PATH, "%s", root);
    errno = ENAMETOOLONG;
    return walk.root_size < LONGEST_PATH && list_directory(&walk, walk.root_size);
}

void *system_read_file(const char *path, size_t limit, size_t *size)
{
    HANDLE file = agent_open_handle(path, GENERIC_READ, OPEN_EXISTING, 0);
    if (file == INVALID_HANDLE_VALUE)
        return NULL;
    LARGE_INTEGER length;
    errno = EFBIG;
    bool fits = GetFileSizeEx(file, &length) && (uint64_t)length.QuadPart <= limit;
    char *bytes = fits ? malloc(length.QuadPart + 1) : NULL;
    DWORD got = 1;
    for (*size = 0; bytes && got > 0 && *size < (size_t)length.QuadPart; *size += got) {
        DWORD wanted = (DWORD)min(length.QuadPart - *size, 1 << 30);
        if (!agent_succeeded(ReadFile(file, bytes + *size, wanted, &got, NULL))) {
            free(bytes);
            bytes = NULL;
        }
    }
    CloseHandle(file);
    return bytes;
}

bool system_exists(const char *path)
{
    HANDLE file = agent_open_handle(path, 0, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
    return file != INVALID_HANDLE_VALUE && CloseHandle(file);
}
#endif
