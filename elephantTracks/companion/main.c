/* etrace: checks and summarizes the traces of elephantTracks. */
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "agent_options.h"
#include "etrace.h"
#include "system/system.h"

static const char usage[] =
    "Usage: etrace check [--names FILE] TRACE\n"
    "       etrace summary [--names FILE] [--max N] [--page FILE] TRACE\n"
    "\n"
    "  check         validate a canonical trace, and name its first bad line\n"
    "  summary       print allocation by type and by site, and lifetimes\n"
    "  TRACE         plain or gzipped; - is standard input\n"
    "  --names FILE  the names file (default: X.names for X.trace or X.trace.gz)\n"
    "  --max N       list at most this many types and sites (default: 10)\n"
    "  --page FILE   also write a web page that plots live bytes and lifetimes\n"
    "\n"
    "Exit status: 0 if all is well, 1 for a bad trace, 2 for any other trouble.\n";

static const char *names, *page;
static size_t max_rows = 10;

static size_t read_count(const char *text)
{
    if (!*text || text[strspn(text, "0123456789")])
        give_up("--max needs a whole number, not \"%s\"", text);
    return strtoull(text, NULL, 10);
}

static void read_options(int argc, char **argv)
{
    static const struct option options[] = {
        {"names", required_argument, NULL, 'n'},
        {"max", required_argument, NULL, 'm'},
        {"page", required_argument, NULL, 'p'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (option == 'n') {
            names = optarg;
        } else if (option == 'm') {
            max_rows = read_count(optarg);
        } else if (option == 'p') {
            page = optarg;
        } else {
            fputs(usage, option == 'h' ? stdout : stderr);
            exit(option == 'h' ? EXIT_SUCCESS : EXIT_TROUBLE);
        }
    }
}

static void find_names(struct agent_text *path, const char *trace)
{
    const char *suffix = NULL;
    for (const char *at = trace; (at = strstr(at, ".trace")); at++)
        suffix = at;
    if (!suffix || (strcmp(suffix, ".trace") != 0 && strcmp(suffix, ".trace.gz") != 0))
        give_up("Cannot tell which names file belongs to %s: give --names", trace);
    agent_appendf(path, "%.*s.names", (int)(suffix - trace), trace);
    names = needed(path->bytes);
}

/* Only an earlier page may be replaced. So a slip of the hand, as in --page x.trace, destroys
 * nothing, under whatever name or link it reaches the file. */
static void check_page(void)
{
    static const char start[] = "<!doctype html";
    char found[sizeof start] = "";
    /* It stays open: closing a pipe would end the pipe's reader. */
    static FILE *file;
    file = agent_open_file(page, "r+");
    if (!file || fseek(file, 0, SEEK_END) != 0 || ftell(file) == 0)
        return;
    if (fseek(file, 0, SEEK_SET) != 0 || !fgets(found, sizeof found, file) ||
        !agent_same_word(found, start))
        give_up("--page would replace %s, which is not a web page: choose another name", page);
}

int main(int argc, char **argv)
{
    system_begin_program(&argc, &argv);
    read_options(argc, argv);
    if (argc - optind != 2) {
        fputs(usage, stderr);
        return EXIT_TROUBLE;
    }
    const char *command = argv[optind], *path = argv[optind + 1];
    bool checks = strcmp(command, "check") == 0;
    if (!checks && strcmp(command, "summary") != 0)
        give_up("Unknown command: %s (the commands are check and summary)", command);
    if (checks && page)
        give_up("--page is for summary");
    if (page)
        check_page();

    /* These last until the process ends. */
    static struct agent_text default_names;
    static struct reader trace;
    static struct program program;
    reader_open(&trace, path);
    if (!names)
        find_names(&default_names, path);
    program_read(&program, names);

    if (checks)
        check(&trace, &program);
    else
        summarize(&trace, &program, max_rows, page);
    if (fflush(stdout) != 0)
        give_up("Cannot write to stdout: %s", strerror(errno));
    return EXIT_SUCCESS;
}
