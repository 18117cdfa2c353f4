/* The errors of one report, which are part of it in every format that has a place for them. */
#include <stdio.h>
#include <string.h>

#include "agent_report.h"
#include "output/internal.h"

/* The life cycle makes one report at a time, and only the thread that makes it uses these. */
static bool is_reporting, is_last;
static struct agent_text messages; /* each ends with a NUL */

void agent_errors_begin(bool is_last_report)
{
    is_reporting = true;
    is_last = is_last_report;
}

/* Several items may lack the same class. */
static bool has_error(const char *message)
{
    const char *error = agent_next_error(NULL);
    while (error && strcmp(error, message) != 0)
        error = agent_next_error(error);
    return error != NULL;
}

void agent_report_error(const char *format, ...)
{
    char message[2048];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    if (has_error(message))
        return;
    if (is_reporting)
        agent_append(&messages, message, strlen(message) + 1);
    if (!is_reporting || is_last)
        agent_warn("%s", message);
    if (is_reporting && is_last)
        agent_terminal_fail();
}

const char *agent_next_error(const char *previous)
{
    const char *next = previous ? previous + strlen(previous) + 1 : messages.bytes;
    return next && !messages.failed && next < messages.bytes + messages.size ? next : NULL;
}

/* In the report's own record, where a script that reads its numbers finds them. */
static void write_json(struct agent_text *out)
{
    if (out->size > 0 && !out->failed)
        agent_json_reopen(out);
    else
        agent_json_begin(out, "report");
    agent_json_open(out, "errors", '[');
    for (const char *error = NULL; (error = agent_next_error(error));)
        agent_json_text(out, NULL, error);
    agent_json_close(out, ']');
    agent_json_end(out);
}

void agent_errors_end(struct agent_text *out)
{
    if (agent_format() == AGENT_JSON && agent_next_error(NULL))
        write_json(out);
    for (const char *error = NULL;
         agent_format() == AGENT_TEXT && (error = agent_next_error(error));)
        agent_line(out, "Error: %s", error);
    agent_text_finish(&messages);
    is_reporting = false;
}
