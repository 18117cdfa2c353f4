/* The way back to the user who typed scripts/attach. That command makes a directory with the
 * files out, err and status, and copies what appears in the first two to its own terminal until
 * the lock on out is released. They are regular files, so a stopped reader blocks no one here. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "internal.h"

struct terminal {
    bool is_open, failed;
    int out, err, status;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct terminal terminals[2]; /* by enum agent_terminal; guarded by lock */

static void close_files(const struct terminal *terminal)
{
    close(terminal->status);
    close(terminal->err);
    close(terminal->out);
}

bool agent_terminal_open(const char *directory)
{
    int flags = O_WRONLY | O_APPEND | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
    int at = open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (at < 0)
        return agent_fail("Cannot open %s: %s", directory, strerror(errno));
    struct terminal terminal = {
        .is_open = true,
        .out = openat(at, "out", flags),
        .err = openat(at, "err", flags),
        .status = openat(at, "status", flags),
    };
    close(at);
    if (terminal.err < 0 || terminal.status < 0 || flock(terminal.out, LOCK_EX | LOCK_NB) != 0) {
        close_files(&terminal);
        return agent_fail("%s was not made by the attach command", directory);
    }
    pthread_mutex_lock(&lock);
    terminals[AGENT_CALLER] = terminal;
    pthread_mutex_unlock(&lock);
    return true;
}

void agent_terminal_keep(void)
{
    pthread_mutex_lock(&lock);
    terminals[AGENT_WATCHER] = terminals[AGENT_CALLER];
    terminals[AGENT_CALLER].is_open = false;
    pthread_mutex_unlock(&lock);
}

void agent_terminal_close(enum agent_terminal which)
{
    pthread_mutex_lock(&lock);
    struct terminal *terminal = &terminals[which];
    if (terminal->is_open) {
        agent_write_all(terminal->status, terminal->failed ? "1\n" : "0\n", 2);
        close_files(terminal);
        terminal->is_open = false;
    }
    pthread_mutex_unlock(&lock);
}

void agent_terminal_fail(void)
{
    pthread_mutex_lock(&lock);
    terminals[AGENT_CALLER].failed = terminals[AGENT_WATCHER].failed = true;
    pthread_mutex_unlock(&lock);
}

bool agent_show(int stream, const char *bytes, size_t size)
{
    bool shown = false;
    pthread_mutex_lock(&lock);
    for (int i = 0; i < 2; i++) {
        const struct terminal *terminal = &terminals[i];
        int fd = stream == STDOUT_FILENO ? terminal->out : terminal->err;
        shown |= terminal->is_open && agent_write_all(fd, bytes, size);
    }
    pthread_mutex_unlock(&lock);
    return shown || agent_write_all(stream, bytes, size);
}
