/* A shell command to write to. This stands apart so that an agent with no use for it cannot start a
 * process. */
#include "agent_os.h"

#ifndef _WIN32
#include <fcntl.h>

int agent_start_command(const char *line, struct agent_command **command)
{
#ifdef __APPLE__ /* its popen knows no "e" */
    FILE *input = popen(line, "w");
    if (input)
        fcntl(fileno(input), F_SETFD, FD_CLOEXEC);
#else
    FILE *input = popen(line, "we");
#endif
    *command = (struct agent_command *)input;
    return input ? agent_duplicate(fileno(input)) : -1;
}

bool agent_finish_command(struct agent_command *command)
{
    return pclose((FILE *)command) == 0;
}
#endif
