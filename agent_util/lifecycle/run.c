/* The options that all agents share, and what they ask for. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "lifecycle/internal.h"

#define SHORTEST INT64_C(1000000)
#define LONGEST (INT64_C(1000000000) * 86400 * 365)

/* In the order of the bits of enum agent_format. */
static const struct {
    const char *name, *extensions[2];
} formats[] = {
    {"text", {".txt", ".log"}},
    {"json", {".json", ".jsonl"}},
    {"collapsed", {".collapsed", ".folded"}},
    {"html", {".html", ".htm"}},
    {"perfmap", {".map"}},
    {"jitdump", {".dump", ".jitdump"}},
    {"pprof", {".pprof", ".pb"}},
};

enum {
    FORMAT_COUNT = sizeof formats / sizeof *formats
};

const struct agent_stand_in *agent_stand_in_of(const struct agent *agent)
{
    static const struct agent_stand_in none;
    return agent->stand_in ? agent->stand_in : &none;
}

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
    for (int i = 0; i < FORMAT_COUNT; i++) {
        if (run->format_name ? agent_same_word(run->format_name, formats[i].name)
                             : agent_has_extension(run->path, formats[i].extensions[0]) ||
                                   agent_has_extension(run->path, formats[i].extensions[1]))
            return i;
    }
    return run->format_name ? -1 : 0;
}

static bool choose_format(const struct agent *agent, struct agent_run *run,
                          struct agent_text *error)
{
    int format = wanted_format(run);
    /* A .dump or .map of an agent that knows nothing of perf is just a name. */
    if (!run->format_name && !offers(agent, format) &&
        1 << format & (AGENT_PERFMAP | AGENT_JITDUMP))
        format = 0;
    if (format < 0 || !offers(agent, format)) {
        agent_appendf(error, "Unknown format: %.100s (the formats are ",
                      format < 0 ? run->format_name : formats[format].name);
        list_formats(agent, error);
        agent_appendf(error, ")");
        return false;
    }
    run->output.format = 1 << format;
    run->output.file.is_for_perf = run->output.format & (AGENT_PERFMAP | AGENT_JITDUMP);
    run->output.uses_stderr = agent->writes_to_stderr;
    run->output.file.secret = agent->shows_values;
    run->output.file.replaced = run->output.format & AGENT_PROFILES;
    if (run->output.appends && (run->output.file.replaced || run->output.format == AGENT_JITDUMP)) {
        agent_appendf(
            error,
            "A file of format %s holds one run: put %%p or %%t in its name, in place of append",
            formats[format].name);
        return false;
    }
    return true;
}

/* Why the common options make no sense together, or for this agent. NULL if they do. */
static const char *find_conflict(const struct agent *agent, const struct agent_run *run)
{
    enum agent_format format = run->output.format;
    bool has_own_file = agent_stand_in_of(agent)->open && !run->output.file.replaced;
    bool filters_stacks = !agent_filter_is_empty(&run->scope.stacks);
    if (format == AGENT_PPROF && !run->path)
        return "Format pprof is binary, and needs file=";
    if (run->scope.delta && !(agent->takes & AGENT_TAKES_DELTA))
        return "Option delta is for agents that add up over time, and this is not one";
    if (filters_stacks && !(agent->takes & AGENT_TAKES_UNDER))
        return "Options under and notUnder are for agents that rank stacks, and this is not one";
    if (has_own_file && (run->scope.delta || filters_stacks || agent_is_series(run->path)))
        return "Here delta, under, notUnder and %n need a file of .pprof, .html or .collapsed";
    if (agent_is_series(run->path) && (!agent->report || format & (AGENT_PERFMAP | AGENT_JITDUMP)))
        return "%n in file= numbers the reports, and this output has none";
    if (run->output.series.keep && !agent_is_series(run->path))
        return "Option keep needs %n in file=";
    if (run->output.width && (format != AGENT_TEXT || has_own_file))
        return "Option width is for the format text, where that is not a classic tool's file";
    return NULL;
}

static void add_common_options(const struct agent *agent, struct agent_run *run)
{
    /* The help leaves out those that the agent would refuse. */
    bool has_delta = agent->takes & AGENT_TAKES_DELTA, has_under = agent->takes & AGENT_TAKES_UNDER;
    const struct agent_option common[] = {
        {"file", NULL,
         "write to this path; %p is the pid, %t the start time, %n the report's number",
         .text = &run->path},
        {"keep", NULL,
         agent->report ? "with %n: remove this run's files, but for the last N" : NULL,
         .number = &run->output.series.keep, .min = 1},
        {"append", NULL, "keep what the file holds, and add to it", .flag = &run->output.appends},
        {"format", NULL, "one of those below; the default follows the file's extension",
         .text = &run->format_name},
        {"period", NULL, "report at this interval, as in 10s", .nanos = &run->period,
         .min = SHORTEST, .max = LONGEST, .stays = true},
        {"duration", NULL, "report and stop after this time; the program runs on",
         .nanos = &run->duration, .min = SHORTEST, .max = LONGEST, .stays = true},
        {"delta", NULL, has_delta ? "each report covers only the time since the one before" : NULL,
         .flag = &run->scope.delta},
        {"under", NULL,
         has_under ? "only stacks with a frame that starts so, as in com.acme." : NULL,
         .list = &run->scope.stacks.include},
        {"notUnder", NULL, has_under ? "leave out stacks with a frame that starts so" : NULL,
         .list = &run->scope.stacks.exclude},
        {"width", NULL,
         agent_stand_in_of(agent)->open ? NULL : "fold the lines of text at this column",
         .number = &run->output.width, .min = 40},
        {"standby", NULL, "take the capabilities now, and start on a later attach",
         .flag = &run->standby},
        {"report", NULL, "on a later attach: report now", .flag = &run->report},
        {"stop", NULL, "on a later attach: report and stop", .flag = &run->stop},
        {"status", NULL, "on a later attach: say whether it runs, and with which options",
         .flag = &run->status},
        {"help", NULL, "print this", .flag = &run->help},
        {"terminal", .text = &run->terminal}, /* jvmti-attach puts it first */
        {0},
    };
    const struct agent_option on_oom[] = {
        {"onOOM", NULL, "also report when the heap first runs out", .flag = &run->on_oom,
         .stays = true},
        {0},
    };
    if (agent->takes & AGENT_TAKES_OOM)
        agent_settings_add(&run->common, on_oom);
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
    struct agent_text link = {0};
    agent_appendf(&link, "%s/cwd", run->terminal);
    run->output.directory = link.failed ? NULL : agent_read_link(link.bytes);
    run->output.is_attached = true;
    agent_text_finish(&link);
    struct agent_text spool = {0};
    agent_appendf(&spool, "%s/spool", run->terminal);
    if (!spool.failed && agent_spool_has_reader(spool.bytes))
        run->output.spool = spool.bytes;
    else
        agent_text_finish(&spool);
    return agent_terminal_open(run->terminal) ||
           agent_fail(AGENT_NO_TERMINAL, run->terminal, strerror(errno));
}

/* The attach command puts terminal= before what the user typed. */
static char *copy_typed_options(const char *args)
{
    if (args && agent_starts_with(args, "terminal="))
        args = strchr(args, ',') ? strchr(args, ',') + 1 : NULL;
    return agent_strdup(args ? args : "");
}

struct agent_run *agent_run_create(const struct agent *agent, const char *args)
{
    struct agent_run *run = agent_calloc(1, sizeof *run);
    if (!run)
        return NULL;
    run->start = agent_now();
    agent_settings_add(&run->own, agent->options);
    add_common_options(agent, run);

    struct agent_text error = {0};
    bool ok = agent_settings_parse(&run->own, &run->common, args, &error);
    agent_settings_apply(&run->common);
    ok = ok && choose_format(agent, run, &error);
    const char *conflict = ok && !run->help ? find_conflict(agent, run) : NULL;
    if (conflict) {
        agent_appendf(&error, "%s", conflict);
        ok = false;
    }
    if (ok && run->standby && agent_run_has_settings(run)) {
        agent_appendf(&error, "Option standby stands alone: give the others when you attach");
        ok = false;
    }
    /* Even after an error, which belongs in that terminal. */
    bool connected = !run->terminal || connect_terminal(run);
    const char *reason = error.failed ? "No memory for the options" : error.bytes;
    if (!ok && agent_stand_in_of(agent)->bad_options)
        agent_stand_in_of(agent)->bad_options(reason);
    else if (!ok)
        agent_fail("%s", reason);
    agent_text_finish(&error);
    run->scope.options = run->typed = copy_typed_options(args);
    if (ok && connected && run->typed && agent_filter_init(&run->scope.stacks))
        return run;
    agent_run_destroy(run);
    return NULL;
}

void agent_run_destroy(struct agent_run *run)
{
    agent_output_finish(&run->output);
    agent_filter_finish(&run->scope.stacks);
    agent_settings_finish(&run->own);
    agent_settings_finish(&run->common);
    free(run->typed);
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
        agent_show(AGENT_STDOUT, out.bytes, out.size);
    agent_text_finish(&out);
}

void agent_run_show_status(const struct agent_run *run, bool is_standing_by)
{
    struct agent_text out = {0};
    char *destination = run ? agent_copy_destination(&run->output) : NULL;
    if (run)
        agent_line(&out, "%s: running for %.0f s, with %s%s%s", agent_name,
                   (double)(agent_now() - run->start) / 1e9,
                   *run->typed ? run->typed : "no options", destination ? ", writing " : "",
                   destination ? destination : "");
    else
        agent_line(&out, "%s: %s", agent_name, is_standing_by ? "standing by" : "not running");
    if (!out.failed)
        agent_show(AGENT_STDOUT, out.bytes, out.size);
    free(destination);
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
    return run->path || run->output.appends || run->format_name || run->period || run->duration ||
           run->scope.delta || !agent_filter_is_empty(&run->scope.stacks) || run->output.width ||
           run->on_oom;
}

bool agent_run_open(const struct agent *agent, struct agent_run *run)
{
    const struct agent_stand_in *stand_in = agent_stand_in_of(agent);
    if ((agent->check && !agent->check()) || (stand_in->open && !stand_in->open(run->path)))
        return false;
    if (stand_in->open && !run->output.file.replaced)
        return true;
    const char *pattern = run->path;
    if (!pattern && stand_in->default_file)
        pattern = stand_in->default_file();
    run->output.file.users_choice = run->path != NULL;
    run->output.file.number = agent_is_series(run->path);
    if (pattern && !agent_output_open_file(&run->output, &run->output.file, pattern))
        return false;
    run->output.series.pattern = run->output.file.number ? pattern : NULL;
    if (pattern && run->output.appends)
        agent_file_end_line(&run->output.file);
    return true;
}
