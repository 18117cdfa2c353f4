/* This program and its children, on Linux and macOS. */
#include "system.h"

#ifndef _WIN32
#include <dlfcn.h>
#include <fcntl.h>
#include <pwd.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __APPLE__
extern char **environ;
#endif

static volatile sig_atomic_t interruptions;

/* A third signal ends the program even if that is stuck in a write. */
static void on_signal(int number)
{
    if (++interruptions > 1)
        signal(number, SIG_DFL);
}

void system_begin(int argc, char **argv)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        if (signal(numbers[i], on_signal) == SIG_IGN) /* as under nohup */
            signal(numbers[i], SIG_IGN);
    }
    signal(SIGPIPE, SIG_IGN);
}

int system_interruptions(void)
{
    return interruptions;
}

bool system_shows_progress(void)
{
    return isatty(STDERR_FILENO);
}

void *system_find_function(const char *library, const char *name)
{
    void *handle = dlopen(library, RTLD_NOW);
    return handle ? dlsym(handle, name) : NULL;
}

bool child_start(struct child *child, char *const *argv)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, fileno(child->output), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, fileno(child->output), STDERR_FILENO);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    pid_t pid;
    int error = posix_spawnp(&pid, argv[0], &files, &attributes, argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    child->id = error ? 0 : pid;
    errno = error;
    return !error;
}

bool child_runs(struct child *child)
{
    if (child->id && waitpid((pid_t)child->id, NULL, WNOHANG) != 0)
        child->id = 0;
    return child->id != 0;
}

void child_kill(struct child *child)
{
    if (child_runs(child) && kill((pid_t)child->id, SIGKILL) == 0)
        waitpid((pid_t)child->id, NULL, 0);
    child->id = 0;
}

void process_look_up_user(struct process *process)
{
    const struct passwd *account = getpwuid(process->user_id);
    process->user = account ? text_of("%s", account->pw_name) : text_of("%u", process->user_id);
    process->is_permitted = geteuid() == 0 || geteuid() == process->user_id;
}

void process_close(struct process *process)
{
    if (process->has_own_files && !process->is_hidden)
        close(process->root);
    free(process->user);
    free(process->groups);
    agent_text_finish(&process->mapped_files);
    agent_text_finish(&process->arguments);
}
#endif
