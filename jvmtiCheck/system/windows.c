#include "system/system.h"

#ifdef _WIN32
#include "agent_windows.h"

bool system_find_library(const void *address, struct library *library)
{
    DWORD flags =
        GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    HMODULE module;
    wchar_t wide_path[1024];
    if (!GetModuleHandleExW(flags, address, &module) ||
        !GetModuleFileNameW(module, wide_path, sizeof wide_path / sizeof *wide_path))
        return false;
    char *path = agent_narrow(wide_path);
    snprintf(library->path, sizeof library->path, "%s", path ? path : "");
    free(path);

    /* A DLL is seldom loaded at the address that its file names, so addr2line is given an offset
     * into the section of code. */
    const char *base = (const char *)module;
    const IMAGE_NT_HEADERS *headers = (const void *)(base + ((IMAGE_DOS_HEADER *)module)->e_lfanew);
    library->base = base;
    library->offset = (const char *)address - base - headers->OptionalHeader.BaseOfCode;
    library->symbol[0] = '\0';
    return true;
}

bool system_library_exports(const struct library *library, const char *name)
{
    return GetProcAddress((HMODULE)library->base, name) != NULL;
}

int system_backtrace(void **addresses, int room)
{
    return RtlCaptureStackBackTrace(0, room, addresses, NULL);
}

void system_addr2line(const char *path, const char *arguments, struct agent_text *out)
{
    struct agent_text command = {0}; /* a path holds no double quote */
    agent_appendf(&command, "addr2line -j .text -e \"%s\" %s 2>nul", path, arguments);
    wchar_t *wide_command = command.failed ? NULL : agent_wide(command.bytes);
    FILE *output = wide_command ? _wpopen(wide_command, L"rt") : NULL;
    char bytes[512];
    for (size_t size; output && (size = fread(bytes, 1, sizeof bytes, output)) > 0;)
        agent_append(out, bytes, size);
    if (output)
        _pclose(output);
    free(wide_command);
    agent_text_finish(&command);
}

void system_list_regions(void (*visit)(const struct region *region, void *context), void *context)
{
    DWORD code = PAGE_EXECUTE | PAGE_EXECUTE_READ | PAGE_EXECUTE_READWRITE | PAGE_EXECUTE_WRITECOPY;
    MEMORY_BASIC_INFORMATION info;
    for (uintptr_t at = 0; VirtualQuery((void *)at, &info, sizeof info); at += info.RegionSize) {
        const struct region region = {
            .start = at,
            .end = at + info.RegionSize,
            .is_code = info.Protect & code,
            .is_data = (info.Protect == PAGE_READWRITE || info.Protect == PAGE_WRITECOPY) &&
                       info.Type != MEM_MAPPED,
        };
        if (info.State == MEM_COMMIT)
            visit(&region, context);
    }
}

bool system_read_memory(uintptr_t address, void *copy, size_t size)
{
    return ReadProcessMemory(GetCurrentProcess(), (void *)address, copy, size, NULL);
}

void system_exit_now(int status)
{
    fflush(NULL);
    TerminateProcess(GetCurrentProcess(), status);
}
#endif
