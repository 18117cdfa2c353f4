/* Errors and warnings. */
#include <stdio.h>

#include "output/internal.h"

static void say(struct agent_text *line)
{
    if (!line->failed)
        agent_show(AGENT_STDERR, line->bytes, line->size);
    agent_text_finish(line);
}

bool agent_fail(const char *format, ...)
{
    char message[2048];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    struct agent_text line = {0};
    agent_line(&line, "%sERROR: %s [%s]", agent_error_prefix, message, agent_name);
    say(&line);
    agent_terminal_fail();
    return false;
}

void agent_warn(const char *format, ...)
{
    char message[2048];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    struct agent_text line = {0};
    agent_line(&line, "%s: %s", agent_name, message);
    say(&line);
}
