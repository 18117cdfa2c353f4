/* JSON records. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "output/internal.h"

static _Atomic int64_t since;

void agent_json_since(int64_t wall_time)
{
    since = wall_time;
}

static void write_string(struct agent_text *out, const char *text)
{
    agent_append(out, "\"", 1);
    agent_append_name(out, text, "\"\\\t");
    agent_append(out, "\"", 1);
}

static void begin_value(struct agent_text *out, const char *key)
{
    if (out->size > 0 && !strchr("{[\n", out->bytes[out->size - 1]))
        agent_append(out, ",", 1);
    if (key) {
        write_string(out, key);
        agent_append(out, ":", 1);
    }
}

void agent_json_time(struct agent_text *out, const char *key, int64_t time)
{
    struct tm utc = agent_calendar(time, false);
    begin_value(out, key);
    agent_appendf(out, "\"%04d-%02d-%02dT%02d:%02d:%02d.%03dZ\"", utc.tm_year + 1900,
                  utc.tm_mon + 1, utc.tm_mday, utc.tm_hour, utc.tm_min, utc.tm_sec,
                  (int)(time / 1000000 % 1000));
}

void agent_json_begin(struct agent_text *out, const char *type)
{
    agent_json_open(out, NULL, '{');
    agent_json_text(out, "agent", agent_name);
    agent_json_number(out, "pid", agent_pid());
    agent_json_time(out, "time", agent_wall_time());
    agent_json_text(out, "type", type);
    if (since)
        agent_json_time(out, "since", since);
}

void agent_json_end(struct agent_text *out)
{
    agent_append(out, "}\n", 2);
}

void agent_json_open(struct agent_text *out, const char *key, char bracket)
{
    begin_value(out, key);
    agent_append(out, &bracket, 1);
}

void agent_json_close(struct agent_text *out, char bracket)
{
    agent_append(out, &bracket, 1);
}

void agent_json_text(struct agent_text *out, const char *key, const char *text)
{
    begin_value(out, key);
    if (text)
        write_string(out, text);
    else
        agent_appendf(out, "null");
}

void agent_json_number(struct agent_text *out, const char *key, int64_t number)
{
    begin_value(out, key);
    agent_appendf(out, "%" PRId64, number);
}

void agent_json_real(struct agent_text *out, const char *key, double number)
{
    begin_value(out, key);
    if (isfinite(number))
        agent_appendf(out, "%.15g", number);
    else
        agent_appendf(out, "null");
}

void agent_json_bool(struct agent_text *out, const char *key, bool value)
{
    begin_value(out, key);
    agent_appendf(out, "%s", value ? "true" : "false");
}
