#include "options.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "agent.h"

struct options options;

static const char *options_file, *stem, *letters, *experimental;
static int64_t buffer_size;
static bool help;

static const struct agent_option table[] = {
    {"outputFile", "elephantTracksOut", "the stem of the next two", .text = &stem},
    {"traceFile", NULL, "a path, or >(command) (default: STEM.trace)", .text = &options.trace_file},
    {"namesFile", NULL, "a path (default: STEM.names)", .text = &options.names_file},
    {"zip", NULL, "gzip the trace, and add .gz to its name", .flag = &options.zip},
    {"whichRecs", "ADMEUNR", "records to write; -RC is all but R and C", .text = &letters},
    {"showFields", NULL, "give U its field column", .flag = &options.format.show_fields},
    {"bufferSize", "10000000", "records between collections", .number = &buffer_size, .min = 1},
    {"experimental", NULL, "C: count bytecodes, for C records", .text = &experimental},
    {"optionsFile", NULL, "one name=value a line; these win", .text = &options_file},
    {"verbose", NULL, "report each batch", .flag = &options.verbose},
    {"engageCallbacks", "true", "false: rewrite, but record nothing",
     .flag = &options.engage_callbacks},
    {"countCalls", NULL, "print how often each hook ran", .flag = &options.count_calls},
    {"help", NULL, "print this", .flag = &help},
    {0},
};

/* These set up the original's second JVM, or did nothing. */
static bool is_obsolete(const char *name)
{
    return agent_same_word(name, "javaPath") || agent_same_word(name, "classPath") ||
           agent_same_word(name, "classReWriter") || agent_same_word(name, "deathChunks") ||
           agent_starts_with(name, "-X");
}

static bool set_option(const char *name, const char *value)
{
    if ((!*name && !value) || is_obsolete(name))
        return true;
    const struct agent_option *row = table;
    while (row->name && !agent_same_word(name, row->name))
        row++;
    if (!row->name) {
        agent_warn("unknown option, ignored: %.100s (help lists the options)", name);
        return true;
    }
    if (row->text == &experimental && value && !*value)
        value = " "; /* no letters */
    if (row->flag && value && (agent_same_word(value, "T") || agent_same_word(value, "F")))
        value = agent_same_word(value, "T") ? "true" : "false";
    return agent_set_option(row, value);
}

static bool read_item(char *item)
{
    const char *name = agent_trim(strsep(&item, "="));
    return set_option(name, item ? agent_trim(item) : NULL);
}

/* strsep, but the colon of a drive, as in traceFile=C:\trace, separates nothing. */
static char *next_item(char **rest, const char *separators)
{
    char *item = *rest, *value = item + strcspn(item, "=");
    if (value < item + strcspn(item, separators)) {
        value += 1 + strspn(value + 1, " ");
        size_t root = agent_root_size(value);
        if (root == 3) /* with its slash */
            *rest = value + root;
    }
    strsep(rest, separators);
    return item;
}

static bool read_list(const char *args)
{
    bool chooses = agent_starts_with(args, ":=") && args[2];
    char separators[] = ":,";
    if (chooses)
        separators[0] = separators[1] = args[2];
    char *copy = agent_strdup(chooses ? args + 3 : args);
    bool ok = copy != NULL;
    for (char *rest = copy; ok && rest;)
        ok = read_item(next_item(&rest, separators));
    free(copy);
    return ok;
}

/* In the file, a value may be in quotes. Outside them, a # that begins a word begins a comment. */
static bool read_file_item(char *item, const char *path)
{
    char *equals = item + strcspn(item, "=#");
    char *quote = *equals == '=' ? equals + 1 + strspn(equals + 1, " \t") : equals;
    if (*quote != '"' && *quote != '\'') {
        char *mark = strchr(item, '#');
        while (mark && mark > item && !strchr(" \t", mark[-1]))
            mark = strchr(mark + 1, '#');
        if (mark)
            *mark = '\0';
        return read_item(item);
    }
    char *end = strchr(quote + 1, *quote);
    if (!end || !strchr("#", end[1 + strspn(end + 1, " \t")]))
        return agent_fail("%s: quotes must enclose the whole value: %.100s", path, item);
    *equals = *end = '\0';
    return set_option(agent_trim(item), quote + 1);
}

static bool read_line(char *line, size_t length, const char *path)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (strlen(line) != length)
        return agent_fail("%s is not UTF-8 text", path);
    if (strncmp(line, byte_order_mark, 3) == 0)
        line += 3;
    bool ok = true;
    while (ok && line)
        ok = read_file_item(agent_trim(strsep(&line, "\r")), path);
    return ok;
}

static bool read_file(const char *path)
{
    FILE *file = agent_open_file(path, "r");
    struct agent_text line = {0};
    bool ok = true;
    for (int byte = 0; file && ok && byte != EOF;) {
        if ((byte = getc(file)) != '\n' && byte != EOF) {
            agent_append(&line, &(unsigned char){byte}, 1);
        } else if (line.size > 0) {
            ok = line.failed ? agent_fail("No memory for %s", path)
                             : read_line(line.bytes, line.size, path);
            line.size = 0;
        }
    }
    if (!file || ferror(file))
        agent_warn("cannot read the options file %s: %s", path, strerror(errno));
    if (file)
        fclose(file);
    agent_text_finish(&line);
    return ok;
}

/* Not toupper, which follows the host's locale. */
static int capital(char letter)
{
    return letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter;
}

static bool choose_records(void)
{
    uint32_t *chosen = &options.format.letters;
    bool adds = true;
    *chosen = *letters == '-' ? UINT32_MAX : 0;
    for (const char *at = letters; *at; at++) {
        int letter = capital(*at);
        if (letter == '-')
            adds = !adds;
        else if (strchr(TRACE_LETTERS, letter))
            *chosen = adds ? *chosen | TRACE_BIT(letter) : *chosen & ~TRACE_BIT(letter);
        else
            return agent_fail("Option whichRecs needs letters of " TRACE_LETTERS ", not \"%.100s\"",
                              letters);
    }
    return true;
}

/* The result lasts as long as the process. */
static const char *path_of(const char *given, const char *extension, bool zip)
{
    struct agent_text path = {0};
    agent_appendf(&path, "%s%s%s", given ? given : stem, given ? "" : extension, zip ? ".gz" : "");
    return path.failed ? NULL : path.bytes;
}

static void print_help(void)
{
    struct agent_text out = {0};
    agent_appendf(&out, "elephantTracks: traces allocations, stores, calls and deaths\n\n"
                        "Usage: java -agentlib:ElephantTracks[=OPTION:...] ...\n\n");
    agent_options_help(&out);
    agent_appendf(&out, "\nA flag is T or F. Options are separated by ':' or ',', or by X after "
                        "a leading :=X.\nThe canonical trace is showFields=T:whichRecs=-RC.\n");
    fputs(out.failed ? "" : out.bytes, stdout);
    agent_text_finish(&out);
}

bool options_read(const char *args)
{
    bool ok = agent_read_options(table, NULL) && read_list(args ? args : "");
    if (ok && options_file) {
        char *path = agent_strdup(options_file); /* the file may set that option again */
        ok = path && read_file(path);
        free(path);
    }
    if (ok && help) {
        print_help();
        exit(0); /* the OnLoad phase: there is no program yet */
    }
    if (!ok || !choose_records())
        return false;
    if (options.zip && options.trace_file && agent_starts_with(options.trace_file, ">("))
        return agent_fail("Option zip is for a file: put gzip in the command");
    options.format.batch_size = buffer_size;
    options.count_bytecodes = experimental && strpbrk(experimental, "Cc");
    options.trace_file = path_of(options.trace_file, ".trace", options.zip);
    options.names_file = path_of(options.names_file, ".names", false);
    return options.trace_file && options.names_file;
}
