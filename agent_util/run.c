/* The options that all agents share, and what they ask for. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "internal.h"
#include "words.h"

#define SHORTEST INT64_C(1000000)
#define LONGEST (INT64_C(1000000000) * 86400 * 365)

/* In the order of the bits of enum agent_format. */
static const struct {
    const char *name, *extensions[2];
} formats[] = {
    {"text", {"txt", "log"}},  {"json", {"json", "jsonl"}}, {"collapsed", {"collapsed", "folded"}},
    {"html", {"html", "htm"}}, {"perfmap", {"map", "map"}}, {"jitdump", {"dump", "jitdump"}},
};

enum {
    FORMAT_COUNT = sizeof formats / sizeof *formats
};

static bool offers(const struct agent *agent, int format)
{
    return (agent->formats | AGENT_TEXT) & 1U << format;
}

static void list_formats(const struct agent *agent, struct agent_text *out)
{
    for (int i = 0; i < FORMAT_COUNT; i++) {
        if (offers(agent, i))
            agent_appendf(out, "%s%s", i ? ", " : "", formats[i].name);
    }
}

/* The format that format= names, or else the file's extension suggests. -1 if it is unknown. */
static int wanted_format(const struct agent_run *run)
{
    const char *dot = run->path ? strrchr(run->path, '.') : NULL;
    for (int i = 0; i < FORMAT_COUNT; i++) {
        if (run->format_name ? agent_same_word(run->format_name, formats[i].name)
                             : dot && (agent_same_word(dot + 1, formats[i].extensions[0]) ||
                                       agent_same_word(dot + 1, formats[i].extensions[1])))
            return i;
    }
    return run->format_name ? -1 : 0;
}

static bool choose_format(const struct agent *agent, struct agent_run *run,
                          struct agent_text *error)
{
    int format = wanted_format(run);
    /* A .dump or .map of an agent that knows nothing of perf is just a name. */
    if (!run->format_name && !offers(agent, format) && 1 << format > AGENT_HTML)
        format = 0;
    if (format < 0 || !offers(agent, format)) {
        agent_appendf(error, "Unknown format: %.100s (the formats are ",
                      format < 0 ? run->format_name : formats[format].name);
        list_formats(agent, error);
        agent_appendf(error, ")");
        return false;
    }
    run->format = 1 << format;
    run->file.replaced = run->format & (AGENT_COLLAPSED | AGENT_HTML);
    return true;
}

static void add_common_options(struct agent_run *run)
{
    const struct agent_option common[] = {
        {"file", NULL, "write to this path; %p is the pid, %t the start time", .text = &run->path},
        {"format", NULL, "one of those below; the default follows the file's extension",
         .text = &run->format_name},
        {"period", NULL, "report at this interval, as in 10s", .nanos = &run->period,
         .min = SHORTEST, .max = LONGEST, .stays = true},
        {"duration", NULL, "report and stop after this time; the program runs on",
         .nanos = &run->duration, .min = SHORTEST, .max = LONGEST, .stays = true},
        {"report", NULL, "on a later attach: report now", .flag = &run->report},
        {"stop", NULL, "on a later attach: report and stop", .flag = &run->stop},
        {"help", NULL, "print this", .flag = &run->help},
        {"terminal", .text = &run->terminal}, /* scripts/attach puts it first */
        {0},
    };
    agent_settings_add(&run->common, common);
    for (size_t i = 0; i < run->common.count; i++) {
        struct agent_option *option = &run->common.items[i].option;
        for (size_t j = 0; j < run->own.count; j++) {
            if (agent_same_word(option->name, run->own.items[j].option.name))
                option->help = NULL;
        }
    }
}

/* One who attaches means a path from their own directory, to which cwd is a link. */
static bool connect_terminal(struct agent_run *run)
{
    char link[PATH_MAX];
    snprintf(link, sizeof link, "%s/cwd", run->terminal);
    if (readlink(link, run->directory, sizeof run->directory - 1) < 0)
        run->directory[0] = '\0';
    return agent_terminal_open(run->terminal);
}

struct agent_run *agent_run_create(const struct agent *agent, const char *args)
{
    struct agent_run *run = agent_calloc(1, sizeof *run);
    if (!run)
        return NULL;
    agent_settings_add(&run->own, agent->options);
    add_common_options(run);

    struct agent_text error = {0};
    bool ok = agent_settings_parse(&run->own, &run->common, args, &error);
    agent_settings_apply(&run->common);
    ok = ok && choose_format(agent, run, &error);
    /* Even after an error, which belongs in that terminal. */
    bool connected = !run->terminal || connect_terminal(run);
    const char *reason = error.failed ? "No memory for the options" : error.bytes;
    if (!ok && agent->bad_options)
        agent->bad_options(reason);
    else if (!ok)
        agent_fail("%s", reason);
    agent_text_finish(&error);
    if (ok && connected)
        return run;
    agent_run_destroy(run);
    return NULL;
}

void agent_run_destroy(struct agent_run *run)
{
    if (!run)
        return;
    agent_file_close(&run->file);
    agent_settings_finish(&run->own);
    agent_settings_finish(&run->common);
    free(run);
}

void agent_run_help(const struct agent *agent, const struct agent_run *run)
{
    struct agent_text out = {0};
    agent_appendf(&out, "%s: %s\n\nUsage: java -agentlib:%s[=OPTION,...] ...\n\n", agent->name,
                  agent->purpose, agent->name);
    agent_settings_help(&run->own, &out);
    agent_settings_help(&run->common, &out);
    agent_appendf(&out, "\nFormats: ");
    list_formats(agent, &out);
    agent_appendf(&out, ". A ':' may stand for '='.\n");
    if (!out.failed)
        agent_show(STDOUT_FILENO, out.bytes, out.size);
    agent_text_finish(&out);
}

static bool any_stays(const struct agent_settings *settings)
{
    for (size_t i = 0; i < settings->count; i++) {
        if (settings->items[i].option.stays && settings->items[i].number)
            return true;
    }
    return false;
}

bool agent_run_stays(const struct agent_run *run)
{
    return any_stays(&run->own) || any_stays(&run->common);
}

bool agent_run_has_settings(const struct agent_run *run)
{
    for (size_t i = 0; i < run->own.count; i++) {
        if (run->own.items[i].given)
            return true;
    }
    return run->path || run->format_name || run->period || run->duration;
}

bool agent_run_open_file(const struct agent_run *run, struct agent_file *file, const char *pattern,
                         bool users_choice)
{
    if (!agent_file_open(file, pattern, run && *run->directory ? run->directory : NULL,
                         users_choice))
        return false;
    if (run && run->terminal)
        agent_warn("writing %s", file->path);
    return true;
}

bool agent_run_open(const struct agent *agent, struct agent_run *run)
{
    if ((agent->check && !agent->check()) || (agent->open && !agent->open(run->path)))
        return false;
    if (agent->open && !run->file.replaced)
        return true;
    const char *pattern = run->path;
    if (!pattern && agent->default_file)
        pattern = agent->default_file();
    return !pattern || agent_run_open_file(run, &run->file, pattern, run->path != NULL);
}
