#include "system.h"

#ifdef _WIN32
#include "agent_windows.h"

#include <fcntl.h>
#include <io.h>
#include <shellapi.h>

FILE *system_start_command(const char *line)
{
    wchar_t *wide = agent_wide(line);
    FILE *input = wide ? _wpopen(wide, L"wb") : NULL;
    free(wide);
    return input;
}

struct system_thread {
    void (*work)(void *argument);
    void *argument;
    HANDLE handle;
};

static DWORD WINAPI run_thread(void *started)
{
    const struct system_thread *thread = started;
    thread->work(thread->argument);
    return 0;
}

struct system_thread *system_start_thread(void (*work)(void *argument), void *argument)
{
    struct system_thread *thread = malloc(sizeof *thread);
    if (!thread)
        return NULL;
    *thread = (struct system_thread){.work = work, .argument = argument};
    thread->handle = CreateThread(NULL, 0, run_thread, thread, 0, NULL);
    if (agent_succeeded(thread->handle != NULL))
        return thread;
    free(thread);
    return NULL;
}

void system_join_thread(struct system_thread *thread)
{
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
    free(thread);
}

bool system_fence_all_threads(void)
{
    FlushProcessWriteBuffers();
    return true;
}

uintptr_t system_thread_id(void)
{
    return GetCurrentThreadId();
}

/* The arguments last as long as the process. Without memory, they stay in the code page. */
void system_begin_program(int *argc, char ***argv)
{
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
    int count = 0;
    wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), &count);
    for (int i = 0; wide && count == *argc && i < count; i++) {
        char *text = agent_narrow(wide[i]);
        (*argv)[i] = text ? text : (*argv)[i];
    }
    LocalFree(wide);
}
#endif
