/* The errors of one report, which are part of it in every format that has a place for them. */
#include <stdio.h>
#include <string.h>

#include "agent_report.h"
#include "output/internal.h"

/* The life cycle makes one report at a time, and only the thread that makes it uses these. */
static bool is_reporting, is_last;
static struct agent_table messages; /* only the keys matter */

void agent_errors_begin(bool is_last_report)
{
    is_reporting = true;
    is_last = is_last_report;
}

void agent_report_error(const char *format, ...)
{
    char message[2048];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    if (agent_table_find(&messages, message,
                         strlen(message))) /* several items may lack one class */
        return;
    if (is_reporting)
        agent_table_put(&messages, message, strlen(message), 0);
    if (!is_reporting || is_last)
        agent_warn("%s", message);
    if (is_reporting && is_last)
        agent_terminal_fail();
}

const char *agent_next_error(const char *previous)
{
    const void *next =
        previous ? agent_table_next(agent_table_find(&messages, previous, strlen(previous)))
                 : agent_table_first(&messages);
    return next ? agent_table_key(next) : NULL;
}

/* In the report's own record, where a script that reads its numbers finds them. */
static void write_json(struct agent_text *out)
{
    if (out->size > 0 && !out->failed)
        out->size -= strlen("}\n"); /* undoes agent_json_end, so that a field can follow */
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
    agent_table_finish(&messages);
    is_reporting = false;
}
