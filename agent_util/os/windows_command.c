/* Command lines. This stands apart so that an agent with no use for it cannot start a process. */
#include "agent_os.h"

#ifdef _WIN32
#include "os/win32.h"

#include <fcntl.h>
#include <io.h>
#include <shellapi.h>

/* The C library's descriptor for the pipe is not inherited. */
int agent_start_command(const char *line, struct agent_command **command)
{
    wchar_t *wide = agent_wide(line);
    FILE *input = wide ? _wpopen(wide, L"wb") : NULL;
    free(wide);
    *command = (struct agent_command *)input;
    return input ? agent_duplicate((int)_get_osfhandle(_fileno(input))) : -1;
}

bool agent_finish_command(struct agent_command *command)
{
    return _pclose((FILE *)command) == 0;
}

/* The arguments last as long as the process. Without memory, they stay in the code page. */
void agent_begin_program(int *argc, char ***argv)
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
