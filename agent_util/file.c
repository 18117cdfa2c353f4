/* Output files. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "internal.h"

enum {
    PATIENCE_MILLIS = 10000 /* with a pipe or socket whose reader takes nothing */
};

/* Replaces %p, %t and %%, and starts a relative path from base. */
static void expand(struct agent_text *path, const char *pattern, const char *base)
{
    bool relative = base && pattern[0] != '/';
    agent_appendf(path, "%s%s", relative ? base : "", relative ? "/" : "");
    for (const char *at = pattern; *at; at++) {
        if (at[0] != '%' || !at[1] || !strchr("pt%", at[1])) {
            agent_append(path, at, 1);
        } else if (*++at == 'p') {
            agent_appendf(path, "%d", (int)getpid());
        } else if (*at == 't') {
            char stamp[32];
            time_t now = time(NULL);
            struct tm local;
            agent_append(path, stamp,
                         strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", localtime_r(&now, &local)));
        } else {
            agent_append(path, "%", 1);
        }
    }
}

/* Returns an empty file that no other agent is writing, or -1 with errno set. */
static int claim(const char *path, bool users_choice, bool secret, int more_flags)
{
    struct stat status;
    bool special = stat(path, &status) == 0 && !S_ISREG(status.st_mode);
    if (special && users_choice) /* a device or a pipe; with no reader, fail and do not wait */
        return open(path, O_WRONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

    int flags = O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC | (users_choice ? 0 : O_NOFOLLOW);
    int fd = open(path, flags | more_flags, secret ? 0600 : 0666);
    if (fd < 0)
        return -1;
    if (!users_choice && (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) ||
                          status.st_uid != geteuid() || status.st_nlink != 1))
        errno = EPERM;
    else if ((flock(fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) &&
             (!secret || fchmod(fd, 0600) == 0) && ftruncate(fd, 0) == 0)
        return fd;
    int cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

bool agent_file_open(struct agent_file *file, const char *pattern, const char *base,
                     bool users_choice)
{
    struct agent_text path = {0};
    expand(&path, pattern, base);
    int exclusive = file->instead ? O_EXCL : 0;
    file->fd = path.failed ? -1 : claim(path.bytes, users_choice, file->secret, exclusive);
    if (file->fd < 0 && errno == EEXIST && file->instead) {
        agent_text_finish(&path);
        expand(&path, file->instead, base);
        users_choice = false;
        file->fd = path.failed ? -1 : claim(path.bytes, false, file->secret, 0);
    }
    if (file->fd < 0 && errno == EWOULDBLOCK && !path.failed) {
        /* Child JVMs inherit JAVA_TOOL_OPTIONS, and would write over their parent's report. */
        agent_warn("%s is in use: writing %s.%d (%%p in file= gives each JVM its own)", path.bytes,
                   path.bytes, (int)getpid());
        agent_appendf(&path, ".%d", (int)getpid());
        users_choice = false;
        file->fd = path.failed ? -1 : claim(path.bytes, false, file->secret, 0);
    }
    if (file->fd < 0) {
        agent_fail("Cannot write %s: %s", path.failed ? pattern : path.bytes, strerror(errno));
        agent_text_finish(&path);
        return false;
    }
    /* The user's own link stays one when the file is replaced. A later link is never followed. */
    file->path = file->replaced && users_choice ? realpath(path.bytes, NULL) : NULL;
    if (file->path)
        agent_text_finish(&path);
    else
        file->path = path.bytes;
    return true;
}

/* Returns how much was written. If that is not all, errno says why. */
static size_t write_some(int fd, const char *bytes, size_t size)
{
    size_t done = 0;
    while (done < size) {
        ssize_t written = write(fd, bytes + done, size - done);
        if (written >= 0) {
            done += written;
        } else if (errno == EAGAIN) {
            if (poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, PATIENCE_MILLIS) == 0) {
                errno = ETIMEDOUT;
                break;
            }
        } else if (errno != EINTR) {
            break;
        }
    }
    return done;
}

bool agent_write_all(int fd, const char *bytes, size_t size)
{
    return write_some(fd, bytes, size) == size;
}

/* Takes back a write that a full disk cut short, or it would spoil the next record too. */
static bool append(struct agent_file *file, const char *bytes, size_t size)
{
    size_t done = write_some(file->fd, bytes, size);
    if (done == size)
        return true;
    int cause = errno;
    struct stat status;
    bool whole = done == 0 || (fstat(file->fd, &status) == 0 &&
                               ftruncate(file->fd, status.st_size - (off_t)done) == 0);
    if (!whole || cause == ETIMEDOUT)
        file->broken = cause;
    errno = cause;
    return false;
}

/* A reader sees the old contents or the new, never a part. The new file takes over the lock. */
static bool replace(struct agent_file *file, mode_t mode, const char *bytes, size_t size)
{
    struct agent_text draft = {0};
    agent_appendf(&draft, "%s.XXXXXX", file->path);
    int fd = draft.failed ? -1 : mkostemp(draft.bytes, O_CLOEXEC);
    bool ok = fd >= 0 && fchmod(fd, mode & 0777) == 0 && agent_write_all(fd, bytes, size) &&
              rename(draft.bytes, file->path) == 0;
    int cause = errno;
    if (ok) {
        flock(fd, LOCK_EX | LOCK_NB);
        close(file->fd);
        file->fd = fd;
    } else if (fd >= 0) {
        unlink(draft.bytes);
        close(fd);
    }
    agent_text_finish(&draft);
    errno = cause;
    return ok;
}

bool agent_file_write(struct agent_file *file, const char *bytes, size_t size)
{
    if (file->broken) {
        errno = file->broken;
        return false;
    }
    struct stat status;
    if (file->replaced && fstat(file->fd, &status) == 0 && S_ISREG(status.st_mode))
        return replace(file, status.st_mode, bytes, size);
    return append(file, bytes, size);
}

void agent_file_close(struct agent_file *file)
{
    if (file->path)
        close(file->fd);
    free(file->path);
    file->path = NULL;
}
