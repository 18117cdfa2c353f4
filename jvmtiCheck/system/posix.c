#include "system/system.h"

#ifndef _WIN32
#include <dlfcn.h>
#include <unistd.h>

#if defined(__GLIBC__) || defined(__APPLE__)
#include <execinfo.h>
#else
#define backtrace(addresses, room) 0 /* musl has none, so a finding names no callers there */
#endif

bool system_find_library(const void *address, struct library *library)
{
    Dl_info info;
    if (!dladdr(address, &info) || !info.dli_fname)
        return false;
    library->base = info.dli_fbase;
    library->offset = (uintptr_t)address - (uintptr_t)info.dli_fbase;
    snprintf(library->path, sizeof library->path, "%s", info.dli_fname);
    snprintf(library->symbol, sizeof library->symbol, "%s", info.dli_sname ? info.dli_sname : "");
    return true;
}

bool system_library_exports(const struct library *library, const char *name)
{
    void *handle = dlopen(library->path, RTLD_LAZY | RTLD_NOLOAD);
    bool exports = handle && dlsym(handle, name);
    if (handle)
        dlclose(handle);
    return exports;
}

int system_backtrace(void **addresses, int room)
{
    return backtrace(addresses, room);
}

void system_addr2line(const char *path, const char *arguments, struct agent_text *out)
{
    struct agent_text command = {0};
    agent_appendf(&command, "exec 2>/dev/null </dev/null; addr2line -e '");
    for (; *path; path++) { /* between single quotes, the shell reads only ' as more than text */
        if (*path == '\'')
            agent_appendf(&command, "'\\''");
        else
            agent_append(&command, path, 1);
    }
    agent_appendf(&command, "' %s", arguments);
    FILE *output = command.failed ? NULL : popen(command.bytes, "r");
    char bytes[512];
    for (size_t size; output && (size = fread(bytes, 1, sizeof bytes, output)) > 0;)
        agent_append(out, bytes, size);
    if (output)
        pclose(output);
    agent_text_finish(&command);
}

void system_exit_now(int status)
{
    fflush(NULL);
    _exit(status);
}
#endif
