#include "system.h"

#ifndef _WIN32
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_ctim st_ctimespec
#endif

struct walk {
    char path[PATH_MAX];
    size_t root_size;
    file_visitor *visit;
    void *argument;
};

static bool list_directory(struct walk *walk, size_t size);

/* One that has gone since it was listed, or a link to nothing, is passed over. */
static bool visit_entry(struct walk *walk, size_t size)
{
    struct stat status;
    if (lstat(walk->path, &status) == 0 && S_ISDIR(status.st_mode))
        return list_directory(walk, size) || errno == ENOENT;
    if (stat(walk->path, &status) != 0 || !S_ISREG(status.st_mode))
        return true;
    struct file_info info = {walk->path, walk->path + walk->root_size + 1, status.st_size,
                             status.st_ctim.tv_sec * INT64_C(1000000000) + status.st_ctim.tv_nsec};
    return walk->visit(&info, walk->argument);
}

static bool list_directory(struct walk *walk, size_t size)
{
    DIR *directory = opendir(walk->path);
    if (!directory)
        return false;
    bool ok = true;
    for (const struct dirent *entry; ok && (entry = readdir(directory));) {
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
            continue;
        size_t added = snprintf(walk->path + size, PATH_MAX - size, "/%s", entry->d_name);
        errno = ENAMETOOLONG;
        ok = size + added < PATH_MAX && visit_entry(walk, size + added);
    }
    int cause = errno;
    closedir(directory);
    errno = cause;
    return ok;
}

bool system_list_files(const char *root, file_visitor *visit, void *argument)
{
    struct walk walk = {.visit = visit, .argument = argument};
    walk.root_size = snprintf(walk.path, PATH_MAX, "%s", root);
    errno = ENAMETOOLONG;
    return walk.root_size < PATH_MAX && list_directory(&walk, walk.root_size);
}

void *system_read_file(const char *path, size_t limit, size_t *size)
{
    struct stat status;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return NULL;
    errno = EFBIG;
    bool fits = fstat(fd, &status) == 0 && (uint64_t)status.st_size <= limit;
    char *bytes = fits ? malloc(status.st_size + 1) : NULL;
    for (*size = 0; bytes && *size < (size_t)status.st_size;) {
        ssize_t got = read(fd, bytes + *size, status.st_size - *size);
        if (got == 0)
            break;
        if (got > 0) {
            *size += got;
        } else if (errno != EINTR) {
            free(bytes);
            bytes = NULL;
        }
    }
    int cause = errno;
    close(fd);
    errno = cause;
    return bytes;
}

bool system_exists(const char *path)
{
    return access(path, F_OK) == 0;
}
#endif
