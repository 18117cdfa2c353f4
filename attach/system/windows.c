/* This program, its children and other processes, on Windows. */
#include "system.h"

#ifdef _WIN32
#include "agent_windows.h"

#include <io.h>
#include <shellapi.h>
#include <tlhelp32.h>

static _Atomic int interruptions;

static BOOL WINAPI on_control(DWORD event)
{
    return ++interruptions <= 2; /* the third ends the program, even if that is stuck in a write */
}

void system_begin(int argc, char **argv)
{
    int count = 0;
    wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), &count);
    for (int i = 0; wide && count == argc && i < count; i++)
        argv[i] = needed(agent_narrow(wide[i]));
    LocalFree(wide);
    SetConsoleCtrlHandler(on_control, TRUE);
}

int system_interruptions(void)
{
    return interruptions;
}

bool system_shows_progress(void)
{
    DWORD mode;
    return GetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), &mode);
}

char *system_own_path(void)
{
    return agent_real_path(agent_library_path());
}

void *system_find_function(const char *library, const char *name)
{
    wchar_t *path = needed(agent_wide_path(library));
    HMODULE module = LoadLibraryW(path);
    free(path);
    return module ? (void *)GetProcAddress(module, name) : NULL;
}

/* Quotes an argument so that the child's C library reads it back as it is: backslashes count
 * double if a quotation mark follows them. */
static void append_argument(struct agent_text *line, const char *argument)
{
    agent_appendf(line, "%s\"", line->size > 0 ? " " : "");
    for (const char *at = argument; *at; at++) {
        char after = at[strspn(at, "\\")];
        bool is_escaped = *at == '"' || (*at == '\\' && (after == '"' || after == '\0'));
        agent_appendf(line, "%s%c", is_escaped ? "\\" : "", *at);
    }
    agent_appendf(line, "\"");
}

bool child_start(struct child *child, char *const *argv)
{
    struct agent_text line = {0};
    for (; *argv; argv++)
        append_argument(&line, *argv);
    wchar_t *wide = needed(agent_wide(string_of(&line)));
    HANDLE output = (HANDLE)_get_osfhandle(_fileno(child->output));
    STARTUPINFOW start = {.cb = sizeof start,
                          .dwFlags = STARTF_USESTDHANDLES,
                          .hStdOutput = output,
                          .hStdError = output};
    PROCESS_INFORMATION started;
    SetHandleInformation(output, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    bool ok = agent_succeeded(CreateProcessW(NULL, wide, NULL, NULL, TRUE, CREATE_NEW_PROCESS_GROUP,
                                             NULL, NULL, &start, &started));
    SetHandleInformation(output, HANDLE_FLAG_INHERIT, 0);
    if (ok)
        CloseHandle(started.hThread);
    child->id = ok ? (intptr_t)started.hProcess : 0;
    free(wide);
    agent_text_finish(&line);
    return ok;
}

bool child_runs(struct child *child)
{
    if (child->id && WaitForSingleObject((HANDLE)child->id, 0) != WAIT_TIMEOUT) {
        CloseHandle((HANDLE)child->id);
        child->id = 0;
    }
    return child->id != 0;
}

void child_kill(struct child *child)
{
    if (child_runs(child)) {
        TerminateProcess((HANDLE)child->id, FAILED);
        CloseHandle((HANDLE)child->id);
    }
    child->id = 0;
}

void system_list_processes(struct agent_text *pids)
{
    HANDLE all = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0);
    PROCESSENTRY32W entry = {.dwSize = sizeof entry};
    for (BOOL more = Process32FirstW(all, &entry); more; more = Process32NextW(all, &entry)) {
        if (entry.th32ProcessID != 0) /* the idle process, whose id also means "this process" */
            agent_append(pids, &entry.th32ProcessID, sizeof(int));
    }
    CloseHandle(all);
}

static char *user_of(HANDLE process)
{
    union {
        TOKEN_USER token;
        char room[sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE];
    } user;
    wchar_t name[MAX_PATH], domain[MAX_PATH];
    DWORD size, name_size = MAX_PATH, domain_size = MAX_PATH;
    SID_NAME_USE use;
    HANDLE token;
    if (!OpenProcessToken(process, TOKEN_QUERY, &token))
        return text_of("?");
    bool is_known =
        GetTokenInformation(token, TokenUser, &user, sizeof user, &size) &&
        LookupAccountSidW(NULL, user.token.User.Sid, name, &name_size, domain, &domain_size, &use);
    CloseHandle(token);
    return needed(agent_narrow(is_known ? name : L"?"));
}

static void add_line(struct agent_text *lines, const wchar_t *path, const char *rest)
{
    char *narrow = needed(agent_narrow(path));
    agent_appendf(lines, "%s%s\n", narrow, rest);
    free(narrow);
}

/* The libraries, and the place where a JVM has its counters. */
static void list_mapped_files(struct process *process)
{
    HANDLE all = CreateToolhelp32Snapshot(TH32CS_SNAPMODULE, process->pid);
    MODULEENTRY32W entry = {.dwSize = sizeof entry};
    for (BOOL more = Module32FirstW(all, &entry); more; more = Module32NextW(all, &entry))
        add_line(&process->mapped_files, entry.szExePath, "");
    CloseHandle(all);
    wchar_t temporary[MAX_PATH + 1];
    char *counters = text_of("hsperfdata_%s\\%d", process->user, process->pid);
    if (GetTempPathW(ARRAYSIZE(temporary), temporary))
        add_line(&process->mapped_files, temporary, counters);
    free(counters);
}

bool process_open(struct process *process, int pid)
{
    *process = (struct process){.pid = pid};
    HANDLE handle = OpenProcess(PROCESS_QUERY_INFORMATION, FALSE, pid);
    if (!handle && GetLastError() != ERROR_ACCESS_DENIED)
        return false;
    process->is_permitted = handle != NULL;
    process->user = user_of(handle);
    if (handle) {
        list_mapped_files(process);
        CloseHandle(handle);
    }
    return true;
}

void process_close(struct process *process)
{
    free(process->user);
    agent_text_finish(&process->mapped_files);
}

int64_t process_cpu_time(const struct process *process)
{
    HANDLE handle = OpenProcess(PROCESS_QUERY_INFORMATION | SYNCHRONIZE, FALSE, process->pid);
    if (!handle)
        return -1;
    FILETIME start, end, kernel, user;
    bool runs = WaitForSingleObject(handle, 0) == WAIT_TIMEOUT &&
                GetProcessTimes(handle, &start, &end, &kernel, &user);
    CloseHandle(handle);
    return runs ? agent_ticks_of(kernel) + agent_ticks_of(user) : -1;
}
#endif
