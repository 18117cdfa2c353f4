/* Another process's files, on Linux and macOS. This program may be root, and the other process's
 * user may change any of its own files at any moment. So the functions here take on that user's
 * rights, and reach a directory by a descriptor once they have opened it. */
#include "system.h"

#ifndef _WIN32
#include <fcntl.h>
#include <grp.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#ifndef __linux__
#define O_PATH O_RDONLY
#define ST_NOEXEC 0
#endif

enum {
    DIRECTORY = O_PATH | O_DIRECTORY | O_CLOEXEC,
    MOST_OWN_GROUPS = 1024
};

static gid_t own_groups[MOST_OWN_GROUPS];
static int own_group_count;

static bool is_other_user(const struct process *process)
{
    return getuid() == 0 && process->user_id != 0;
}

/* Call become_self afterwards, even if this fails. */
static bool become_user_of(const struct process *process)
{
    if (!is_other_user(process))
        return true;
    own_group_count = getgroups(MOST_OWN_GROUPS, own_groups);
    setgroups(process->group_count, process->groups); /* a user namespace may forbid this */
    return setegid(process->group_id) == 0 && seteuid(process->user_id) == 0;
}

static void become_self(const struct process *process)
{
    int cause = errno;
    if (is_other_user(process) && seteuid(0) == 0 && setegid(getgid()) == 0)
        setgroups(own_group_count, own_groups);
    errno = cause;
}

/* Opens a directory one name at a time, from the directory `start`, and follows no link. */
static int walk(int start, const char *path)
{
    char *names = text_of("%s", path);
    int fd = openat(start, ".", DIRECTORY);
    for (char *rest = names; rest && fd >= 0;) {
        const char *name = strsep(&rest, "/");
        int next = openat(fd, *name ? name : ".", DIRECTORY | O_NOFOLLOW);
        agent_close(fd);
        fd = next;
    }
    free(names);
    return fd;
}

/* Opens the directory that holds an absolute path of the process's. Call become_self afterwards. */
static int open_parent_as(const struct process *process, const char *path)
{
    char *parent = text_of("%.*s", (int)(file_name_of(path) - path), path);
    int fd = !become_user_of(process) ? -1
             : process->has_own_files ? walk(process->root, parent)
                                      : open(parent, DIRECTORY);
    free(parent);
    return fd;
}

FILE *process_open_file(const struct process *process, const char *path)
{
    int parent = open_parent_as(process, path);
    int flags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY;
    int fd = openat(parent, file_name_of(path), flags);
    agent_close(parent);
    become_self(process);
    return fd < 0 ? NULL : needed(fdopen(fd, "r"));
}

bool process_can_reach(const struct process *process, const char *path, bool to_write)
{
    struct stat ours, theirs;
    if (stat(path, &ours) != 0)
        return false;
    int parent = open_parent_as(process, path);
    const char *name = file_name_of(path);
    int flags = process->has_own_files ? AT_SYMLINK_NOFOLLOW : 0;
    bool can_reach = fstatat(parent, name, &theirs, flags) == 0 && theirs.st_dev == ours.st_dev &&
                     theirs.st_ino == ours.st_ino &&
                     faccessat(parent, name, to_write ? W_OK : R_OK, AT_EACCESS) == 0;
    agent_close(parent);
    become_self(process);
    return can_reach;
}

bool directory_create(struct directory *directory, const struct process *owner)
{
    char *path = text_of("/tmp/attach.%08x", (unsigned)agent_wall_time());
    int parent = open_parent_as(owner, path), fd = -1;
    if (parent >= 0 && mkdirat(parent, file_name_of(path), 0700) == 0)
        fd = openat(parent, file_name_of(path), O_RDONLY | O_DIRECTORY | O_CLOEXEC | O_NOFOLLOW);
    become_self(owner);
    if (fd < 0) {
        agent_close(parent);
        free(path);
        return false;
    }
    *directory = (struct directory){path, owner, fd, parent};
    return true;
}

int directory_add_file(const struct directory *directory, const char *name)
{
    int fd = become_user_of(directory->owner)
                 ? openat(directory->fd, name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0700)
                 : -1;
    become_self(directory->owner);
    return fd;
}

bool directory_add_link(const struct directory *directory, const char *name, const char *target)
{
    bool ok = become_user_of(directory->owner) && symlinkat(target, directory->fd, name) == 0;
    become_self(directory->owner);
    return ok;
}

bool directory_allows_libraries(const struct directory *directory)
{
    struct statvfs mount;
    return fstatvfs(directory->fd, &mount) != 0 || !(mount.f_flag & ST_NOEXEC);
}

void directory_remove_file(const struct directory *directory, const char *name)
{
    if (become_user_of(directory->owner))
        unlinkat(directory->fd, name, 0);
    become_self(directory->owner);
}

void directory_remove(struct directory *directory)
{
    if (become_user_of(directory->owner))
        unlinkat(directory->parent, file_name_of(directory->path), AT_REMOVEDIR);
    become_self(directory->owner);
    close(directory->fd);
    close(directory->parent);
    free(directory->path);
    directory->path = NULL;
}

size_t system_take(int fd, uint64_t *offset, char *bytes, size_t size)
{
    ssize_t taken = pread(fd, bytes, size, (off_t)*offset);
    if (taken <= 0)
        return 0;
    *offset += taken;
#ifdef __linux__
    fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, (off_t)*offset);
#endif
    return taken;
}

bool system_enter(const char *path, bool follows_links)
{
    if (follows_links)
        return chdir(path) == 0;
    int start = open(*path == '/' ? "/" : ".", DIRECTORY);
    int fd = walk(start, path);
    bool ok = fd >= 0 && fchdir(fd) == 0;
    agent_close(fd);
    agent_close(start);
    return ok;
}
#endif
