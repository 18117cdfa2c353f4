/* The way back to the user who typed jvmti-attach. That command makes a directory with the
 * files out, err and status, and copies what appears in the first two to its own terminal until
 * the lock on out is released. They are regular files, so a stopped reader blocks no one here. */
#include <stdio.h>

#include "output/internal.h"

struct terminal {
    bool is_open, failed;
    int fds[3];
};

enum {
    OUT,
    ERR,
    STATUS
};

static struct agent_mutex lock = AGENT_MUTEX_INIT; /* guards what follows */
static struct terminal terminals[2];               /* by enum agent_terminal */
static uintptr_t server;                           /* of an attach, while is_serving */
static bool is_serving, is_joined;

/* An attach hears what is said on the thread that serves it. All else belongs to the run. */
static bool hears(enum agent_terminal which)
{
    bool on_server = is_serving && server == agent_thread_id();
    return terminals[which].is_open &&
           (which == AGENT_CALLER ? on_server : !on_server || is_joined);
}

void agent_terminal_serve(bool serving)
{
    agent_lock(&lock);
    server = agent_thread_id();
    is_serving = serving;
    is_joined = false;
    agent_unlock(&lock);
}

void agent_terminal_join(void)
{
    agent_lock(&lock);
    is_joined |= is_serving && server == agent_thread_id();
    agent_unlock(&lock);
}

/* The attach command removes its status file when it is interrupted. */
bool agent_terminal_is_cancelled(void)
{
    bool cancelled = false;
    agent_lock(&lock);
    for (int i = 0; i < 2; i++)
        cancelled |= hears(i) && agent_is_removed(terminals[i].fds[STATUS]);
    agent_unlock(&lock);
    return cancelled;
}

static int open_in(const char *directory, const char *name)
{
    char path[1024]; /* the JVM passes on no longer options than that */
    int size = snprintf(path, sizeof path, "%s/%s", directory, name);
    return size > 0 && (size_t)size < sizeof path ? agent_open_to_add(path) : -1;
}

bool agent_terminal_open(const char *directory)
{
    static const char *const names[] = {"out", "err", "status"};
    struct terminal terminal = {.is_open = true};
    int opened = 0;
    while (opened <= STATUS && (terminal.fds[opened] = open_in(directory, names[opened])) >= 0)
        opened++;
    if (opened <= STATUS || !agent_try_lock(terminal.fds[OUT])) {
        while (opened > 0)
            agent_close(terminal.fds[--opened]);
        return false;
    }
    agent_lock(&lock);
    terminals[AGENT_CALLER] = terminal;
    agent_unlock(&lock);
    return true;
}

void agent_terminal_keep(void)
{
    agent_lock(&lock);
    terminals[AGENT_WATCHER] = terminals[AGENT_CALLER];
    terminals[AGENT_CALLER].is_open = false;
    is_joined = true;
    agent_unlock(&lock);
}

void agent_terminal_close(enum agent_terminal which)
{
    agent_lock(&lock);
    struct terminal *terminal = &terminals[which];
    if (terminal->is_open) {
        agent_write(terminal->fds[STATUS], terminal->failed ? "1\n" : "0\n", 2);
        for (int i = STATUS; i >= OUT; i--) /* the lock goes last */
            agent_close(terminal->fds[i]);
        terminal->is_open = false;
    }
    agent_unlock(&lock);
}

void agent_terminal_fail(void)
{
    agent_lock(&lock);
    for (int i = 0; i < 2; i++)
        terminals[i].failed |= hears(i);
    agent_unlock(&lock);
}

bool agent_show(int stream, const char *bytes, size_t size)
{
    bool shown = false;
    agent_lock(&lock);
    for (int i = 0; i < 2; i++) {
        int fd = terminals[i].fds[stream == AGENT_STDOUT ? OUT : ERR];
        shown |= hears(i) && agent_write(fd, bytes, size) == size;
    }
    agent_unlock(&lock);
    return shown || agent_write(stream, bytes, size) == size;
}
