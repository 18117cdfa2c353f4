/* Files. */
#include "os/internal.h"

#ifndef _WIN32
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

enum {
    PATIENCE_SECONDS = 10
};

size_t agent_root_size(const char *path)
{
    return *path == '/';
}

FILE *agent_open_file(const char *path, const char *mode)
{
    char full[8];
    snprintf(full, sizeof full, "%se", mode);
    return fopen(path, full);
}

void agent_close(int fd)
{
    int cause = errno;
    close(fd);
    errno = cause;
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Every agent marks the files that it has claimed with O_NONBLOCK, which means nothing to a regular
 * file. Close-on-exec would not tell them from the host's: the JVM's own logs have that too. */
static void mark_as_claimed(int fd)
{
    fcntl(fd, F_SETFL, O_APPEND | O_NONBLOCK);
}

static bool is_claimed(int fd, const struct stat *file)
{
    return S_ISREG(file->st_mode) && (fcntl(fd, F_GETFL) & O_NONBLOCK) &&
           (fcntl(fd, F_GETFD) & FD_CLOEXEC);
}

/* Can a report be added here without harm? A file that the program both reads and writes, such as a
 * database, is no log. */
static bool is_log(int fd, const struct stat *file)
{
    int flags = fcntl(fd, F_GETFL), access = flags & O_ACCMODE;
    return access == O_WRONLY ||
           (access == O_RDWR && (fd == STDOUT_FILENO || fd == STDERR_FILENO || (flags & O_APPEND) ||
                                 S_ISSOCK(file->st_mode)));
}

/* A descriptor for this file that the JVM inherited or opened, or -1. That of a log is preferred.
 */
static int hosts_descriptor(const struct stat *file)
{
    int found = -1;
    DIR *all = opendir("/dev/fd");
    for (struct dirent *entry; all && (entry = readdir(all));) {
        struct stat status;
        int fd = (int)strtol(entry->d_name, NULL, 10);
        if (entry->d_name[0] != '.' && fstat(fd, &status) == 0 && is_same_file(&status, file) &&
            !is_claimed(fd, file) && (found < 0 || is_log(fd, file)))
            found = fd;
    }
    if (all)
        closedir(all);
    return found;
}

bool agent_borrow_file(const char *path, int *fd)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    bool is_regular = S_ISREG(status.st_mode);
    int hosts = is_regular || S_ISSOCK(status.st_mode) ? hosts_descriptor(&status) : -1;
    if (hosts < 0 && is_regular)
        return false;
    if (hosts < 0) { /* a device or a pipe; with no reader, fail and do not wait */
        *fd = open(path, O_WRONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    } else if (!is_log(hosts, &status)) {
        *fd = -1;
        errno = EBUSY;
    } else { /* a copy shares the position, so neither writes over the other */
        *fd = fcntl(hosts, F_DUPFD_CLOEXEC, 0);
    }
    return true;
}

int agent_claim_file(const char *path, int flags)
{
    struct stat status;
    int mode = O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC | (flags & AGENT_TRUSTED ? 0 : O_NOFOLLOW);
    int fd =
        open(path, mode | (flags & AGENT_NEW ? O_EXCL : 0), flags & AGENT_SECRET ? 0600 : 0666);
    if (fd < 0)
        return -1;
    mark_as_claimed(fd);
    if (!(flags & AGENT_TRUSTED) && (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) ||
                                     status.st_uid != geteuid() || status.st_nlink != 1))
        errno = EPERM;
    else if ((flock(fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) &&
             (!(flags & AGENT_SECRET) || fchmod(fd, 0600) == 0) &&
             (flags & AGENT_KEEP || ftruncate(fd, 0) == 0))
        return fd;
    agent_close(fd);
    return -1;
}

bool agent_rename_file(const char *from, const char *to)
{
    return rename(from, to) == 0;
}

bool agent_copy_permissions(int from, int to)
{
    struct stat status;
    return fstat(from, &status) == 0 && fchmod(to, status.st_mode & 0777) == 0;
}

static struct agent_file_mark mark_of(const struct stat *file)
{
    return (struct agent_file_mark){file->st_dev, file->st_ino, file->st_size,
                                    file->st_mtim.tv_sec * INT64_C(1000000000) +
                                        file->st_mtim.tv_nsec};
}

int64_t agent_modified_time(int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 ? mark_of(&status).modified : -1;
}

/* The draft's name is short, since the file's own may be as long as a name can be. */
bool agent_replace_file(int *fd, const char *path, const char *bytes, size_t size)
{
    char draft[PATH_MAX + 8];
    const char *slash = strrchr(path, '/');
    snprintf(draft, sizeof draft, "%.*s.XXXXXX", slash ? (int)(slash + 1 - path) : 0, path);
    int next = mkostemp(draft, O_CLOEXEC | O_APPEND);
    if (next < 0)
        return false;
    mark_as_claimed(next);
    flock(next, LOCK_EX | LOCK_NB);
    bool ok = agent_copy_permissions(*fd, next) && agent_write(next, bytes, size) == size &&
              agent_rename_file(draft, path);
    int cause = errno;
    if (!ok)
        unlink(draft);
    close(ok ? *fd : next);
    *fd = ok ? next : *fd;
    errno = cause;
    return ok;
}

bool agent_has_moved(int fd, const char *path)
{
    struct stat named, written;
    return fstat(fd, &written) == 0 &&
           (stat(path, &named) == 0 ? !is_same_file(&named, &written) : errno == ENOENT);
}

bool agent_shorten_file(int fd, uint64_t size)
{
    off_t end = lseek(fd, 0, SEEK_END);
    return end >= 0 && ftruncate(fd, size < (uint64_t)end ? end - (off_t)size : 0) == 0;
}

int agent_last_byte(int fd)
{
    unsigned char last;
    off_t end = lseek(fd, 0, SEEK_END);
    return end > 0 && pread(fd, &last, 1, end - 1) == 1 ? last : -1;
}

bool agent_mark_file(int fd, struct agent_file_mark *mark)
{
    struct stat status;
    if (fstat(fd, &status) != 0)
        return false;
    *mark = mark_of(&status);
    return true;
}

bool agent_remove_marked_file(const char *path, const struct agent_file_mark *mark)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return errno == ENOENT;
    struct agent_file_mark found = mark_of(&status);
    return memcmp(&found, mark, sizeof found) != 0 || unlink(path) == 0;
}

char *agent_real_path(const char *path)
{
    return realpath(path, NULL);
}

size_t agent_write(int fd, const char *bytes, size_t size)
{
    size_t done = 0;
    while (done < size) {
        ssize_t written = write(fd, bytes + done, size - done);
        if (written >= 0) {
            done += written;
        } else if (errno == EAGAIN) {
            if (poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, PATIENCE_SECONDS * 1000) ==
                0) {
                errno = ETIMEDOUT;
                break;
            }
        } else if (errno != EINTR) {
            break;
        }
    }
    return done;
}

int agent_open_to_add(const char *path)
{
    return open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
}

bool agent_try_lock(int fd)
{
    return flock(fd, LOCK_EX | LOCK_NB) == 0;
}

char *agent_read_link(const char *path)
{
    char text[PATH_MAX];
    ssize_t size = readlink(path, text, sizeof text);
    return size > 0 ? strndup(text, size) : NULL;
}

bool agent_is_removed(int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 && status.st_nlink == 0;
}

static int open_nameless(const char *prefix)
{
    char *path;
    if (asprintf(&path, "%s.XXXXXX", prefix) < 0)
        return -1;
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd >= 0)
        unlink(path);
    free(path);
    return fd;
}

FILE *agent_open_scratch(const char *beside)
{
    struct stat status;
    bool is_file = beside && stat(beside, &status) == 0 && S_ISREG(status.st_mode);
    int fd = is_file ? open_nameless(beside) : -1;
    if (fd < 0)
        fd = open_nameless("/tmp/agent");
    FILE *file = fd < 0 ? NULL : fdopen(fd, "w+");
    if (fd >= 0 && !file)
        close(fd);
    return file;
}
#endif
