#include "system.h"

#ifndef _WIN32
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/syscall.h>
#endif

FILE *system_start_command(const char *line)
{
#ifdef __APPLE__ /* its popen knows no "e" */
    FILE *input = popen(line, "w");
    if (input)
        fcntl(fileno(input), F_SETFD, FD_CLOEXEC);
    return input;
#else
    return popen(line, "we");
#endif
}

struct system_thread {
    void (*work)(void *argument);
    void *argument;
    pthread_t handle;
};

static void *run_thread(void *started)
{
    const struct system_thread *thread = started;
    thread->work(thread->argument);
    return NULL;
}

struct system_thread *system_start_thread(void (*work)(void *argument), void *argument)
{
    struct system_thread *thread = malloc(sizeof *thread);
    if (!thread)
        return NULL;
    *thread = (struct system_thread){.work = work, .argument = argument};
    errno = pthread_create(&thread->handle, NULL, run_thread, thread);
    if (errno == 0)
        return thread;
    free(thread);
    return NULL;
}

void system_join_thread(struct system_thread *thread)
{
    pthread_join(thread->handle, NULL);
    free(thread);
}

uintptr_t system_thread_id(void)
{
    return (uintptr_t)pthread_self();
}

/* The numbers are those of linux/membarrier.h, which musl does not bring. */
bool system_fence_all_threads(void)
{
#ifdef __linux__
    enum {
        PRIVATE_EXPEDITED = 1 << 3,
        REGISTER = 1 << 4
    };
    return syscall(SYS_membarrier, PRIVATE_EXPEDITED, 0, 0) == 0 ||
           (syscall(SYS_membarrier, REGISTER, 0, 0) == 0 &&
            syscall(SYS_membarrier, PRIVATE_EXPEDITED, 0, 0) == 0);
#else
    return false;
#endif
}

void system_begin_program(int *argc, char ***argv)
{
}
#endif
