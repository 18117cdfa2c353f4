#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "options.h"

enum {
    FLAME_DEPTH = 256
};

jvmtiEnv *jvmti;
struct settings settings;

static struct agent_text joined;
static const char *heap, *cpu, *format, *dumper, *cutoff, *debug_numbers[3];
static int64_t depth;
static bool has_depth, track, ignored;

const struct agent_option options[] = {
    {"heap", NULL, "heap dump, allocation sites or both; all if no mode is given", .list = &heap,
     .shown = "=dump|sites|all"},
    {"cpu", NULL, "sample stacks, time every call, or list callers and callees", .list = &cpu,
     .shown = "=samples|times|old"},
    {"monitor", "n", "log waits and measure contention", .flag = &settings.monitor},
    {"format", "a", "text or binary", .text = &format, .shown = "=a|b"},
    {"net", NULL, "write to this socket, and obey its commands", .text = &settings.net,
     .shown = "=HOST:PORT"},
    {"depth", "4", "most frames in a trace; 256 for a flame graph", .number = &depth,
     .max = UINT16_MAX, .given = &has_depth},
    {"interval", "10", "milliseconds between samples", .number = &settings.interval, .min = 1,
     .max = INT32_MAX},
    {"cutoff", "0.0001", "drop rows with a smaller share", .text = &cutoff, .shown = "=SHARE"},
    {"lineno", "y", "line numbers in traces", .flag = &settings.lineno},
    {"thread", "n", "keep the traces of each thread apart", .flag = &settings.thread},
    {"doe", "y", "dump on exit", .flag = &settings.doe},
    {"force", "y", "replace an existing file", .flag = &settings.force},
    {"verbose", "y", "tell of each dump on stderr", .flag = &settings.verbose},
    {"track", "y", "allocation traces in heap=dump; with n it costs nothing until the dump",
     .flag = &track},
    {"probes", "n", "track allocations by probes: quicker, but they miss the JVM's own objects",
     .flag = &settings.probes},
    {"dormant", "n", "at a stop, leave the allocation probes in for the next attach",
     .flag = &settings.dormant},
    {"dumper", "agent", "jvm is far quicker, with heap=dump,format=b; it has no traces",
     .text = &dumper, .shown = "=agent|jvm"},
    {"primfields", "y", .flag = &settings.primfields},
    {"primarrays", "y", .flag = &settings.primarrays},
    /* Old command lines have these. They change nothing. */
    {"msa", .flag = &ignored},
    {"gc_okay", .flag = &ignored},
    {"debug", .flag = &ignored},
    {"coredump", .flag = &ignored},
    {"errorexit", .flag = &ignored},
    {"pause", .flag = &ignored},
    {"logflags", "0", .text = &debug_numbers[0]},
    {"debugflags", "0", .text = &debug_numbers[1]},
    {"X", "0", .text = &debug_numbers[2]},
    {0},
};

const char *options_join(const char *args)
{
    const char *more = getenv("_JAVA_HPROF_OPTIONS");
    agent_text_finish(&joined);
    agent_appendf(&joined, "%s%s%s", args ? args : "", args && *args && more ? "," : "",
                  more ? more : "");
    return joined.failed ? args : joined.bytes;
}

void options_reject(const char *reason)
{
    agent_fail("hprof option error: %s (%s)", reason, joined.failed ? "" : joined.bytes);
}

/* Sets bit i for each of the list's items that is words[i]. False if one is none of them. */
static bool read_words(const char *list, const char *const *words, unsigned *bits)
{
    char *copy = list ? agent_strdup(list) : NULL;
    bool known = copy || !list;
    for (char *rest = copy; known && rest;) {
        const char *item = strsep(&rest, ";");
        int i = 0;
        while (words[i] && !agent_same_word(item, words[i]))
            i++;
        known = words[i] != NULL;
        *bits |= 1U << i;
    }
    free(copy);
    return known;
}

static const char *read_modes(void)
{
    const unsigned DUMP = 1, SITES = 2, ALL = 4, SAMPLES = 1, YES = 2, TIMES = 4, OLD = 8;
    unsigned heaps = !heap && !cpu && !settings.monitor ? ALL : 0, cpus = 0;
    if (!read_words(heap, (const char *[]){"dump", "sites", "all", NULL}, &heaps))
        return "Option heap needs dump, sites or all";
    if (!read_words(cpu, (const char *[]){"samples", "y", "times", "old", NULL}, &cpus))
        return "Option cpu needs samples, times or old";
    settings.dump = heaps & (DUMP | ALL);
    settings.sites = heaps & (SITES | ALL);
    settings.jvm_dumps = agent_same_word(dumper, "jvm");
    if (!settings.jvm_dumps && !agent_same_word(dumper, "agent"))
        return "Option dumper needs agent or jvm";
    settings.track = settings.sites || (settings.dump && track && !settings.jvm_dumps);
    settings.samples = cpus & (SAMPLES | YES);
    settings.times = cpus & TIMES;
    settings.old = cpus & OLD;
    return NULL;
}

/* strtod wants the decimal point of the host's locale, which may be a comma. */
static bool read_real(const char *text, double *number)
{
    char local[128], *end;
    const char *point = text + strcspn(text, ".");
    int size = snprintf(local, sizeof local, "%.*s%s%s", (int)(point - text), text,
                        *point ? localeconv()->decimal_point : "", *point ? point + 1 : "");
    *number = strtod(local, &end);
    return size < (int)sizeof local && !*end;
}

static const char *read_values(void)
{
    settings.binary = agent_same_word(format, "b");
    if (!settings.binary && !agent_same_word(format, "a"))
        return "Option format needs a or b";
    settings.flame = agent_format() != AGENT_TEXT;
    settings.depth = settings.flame && !has_depth ? FLAME_DEPTH : (int)depth;

    if (!read_real(cutoff, &settings.cutoff) || !(settings.cutoff >= 0))
        return "Option cutoff needs a number that is at least 0";

    for (size_t i = 0; i < sizeof debug_numbers / sizeof *debug_numbers; i++) {
        char *end;
        strtol(debug_numbers[i], &end, 0);
        if (*end)
            return "Options logflags, debugflags and X need a whole number";
    }
    return NULL;
}

static const char *find_conflict(const char *path)
{
    if (path && settings.net)
        return "Give file or net, not both";
    if (settings.binary && (settings.times || settings.old || settings.monitor))
        return "format=b has no records for cpu=times, cpu=old or monitor=y";
    if (settings.jvm_dumps &&
        (!settings.binary || !settings.dump || settings.sites || settings.samples || settings.net))
        return "dumper=jvm goes with heap=dump,format=b alone, and a file";
    if (settings.jvm_dumps && !(settings.primfields && settings.primarrays))
        return "dumper=jvm cannot leave values out: use track=n with primfields=n or primarrays=n";
    if (settings.dormant && (!settings.track || settings.times || settings.old))
        return "dormant=y is for allocation probes, and cannot go with cpu=times or cpu=old";
    if (settings.sites && !track)
        return "heap=sites needs tracking: track=n goes with heap=dump";
    if (settings.flame && (settings.binary || settings.dump || settings.old || settings.monitor ||
                           settings.samples + settings.times + settings.sites != 1))
        return "A flame graph shows one of cpu=samples, cpu=times and heap=sites";
    if (settings.flame && !settings.force)
        return "A flame graph replaces its file: put %p in the name, in place of force=n";
    return NULL;
}

bool options_check(const char *path)
{
    const char *reason = read_modes();
    if (!reason)
        reason = read_values();
    if (!reason)
        reason = find_conflict(path);
    if (reason)
        options_reject(reason);
    return !reason;
}
