/* Reads the files under a directory. A path is UTF-8, and a failure sets errno. Each of posix.c and
 * windows.c is empty but on its own systems. */
#ifndef SYSTEM_H
#define SYSTEM_H

#include "agent_os.h"

struct file_info {
    const char *path;
    const char *name; /* the part of the path below the root, with '/' between directories */
    int64_t size;
    int64_t changed; /* since 1970; a copy that keeps the file's date changes this all the same */
};
typedef bool file_visitor(const struct file_info *info, void *argument);
/* Visits each regular file under a directory, and fails if a visit returns false. Below the root it
 * follows links to files, but not to directories. */
bool system_list_files(const char *root, file_visitor *visit, void *argument);
/* All of a file that has at most `limit` bytes. The caller frees it. */
void *system_read_file(const char *path, size_t limit, size_t *size);
bool system_exists(const char *path);

#endif
