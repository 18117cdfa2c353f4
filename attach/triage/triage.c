/* The options of triage, and where its results go. */
#include "triage.h"
#include "../destination.h"
#include "rules.h"

static int64_t duration;
static const char *page_path;

static const struct agent_option options[] = {
    {"duration", "10s", "how long to look", .nanos = &duration, .min = SECOND,
     .max = 3600 * SECOND},
    {"file", NULL, "also write one page with the summary and the flame graphs", .text = &page_path,
     .shown = "=PAGE.html"},
    {0},
};

enum exit_status triage_help(void)
{
    struct agent_text out = {0};
    agent_read_options(options, NULL);
    agent_line(
        &out,
        "triage: looks at CPU, locks, deadlocks, GC and allocation, and says what stands out");
    agent_appendf(&out, "\nUsage: jvmti-attach TARGET triage [OPTION,...]\n\n");
    agent_options_help(&out);
    return print(AGENT_STDOUT, &out) ? DONE : FAILED;
}

static bool open_page(const struct jvm *jvm, struct agent_file *page)
{
    if (jvm_inner_path(jvm, page_path))
        return fail("triage writes its page on your side, so leave out /proc/%d/root",
                    jvm->process.pid);
    char *name = destination_enter(jvm, page_path);
    bool ok = name && destination_open(jvm, page, name);
    free(name);
    return ok;
}

static bool write_page(struct agent_file *page, const struct evidence *evidence,
                       const char *summary)
{
    struct agent_text html = {0};
    page_write(&html, evidence, summary);
    if (page->compressed)
        agent_gzip(&html);
    bool ok = !html.failed && (agent_file_write(page, html.bytes, html.size) ||
                               fail("cannot write %s: %s", page_path, strerror(errno)));
    if (ok)
        destination_announce(page);
    agent_text_finish(&html);
    return ok;
}

static bool report(const struct evidence *evidence, struct agent_file *page)
{
    struct agent_text summary = {0};
    const struct witness *seen = evidence->witnesses;
    if (!seen[CPU].has_reported && !seen[BLOCKED].has_reported && !seen[PARKED].has_reported) {
        summary_write_unseen(&summary, evidence);
        print(AGENT_STDERR, &summary);
        return fail("triage has seen too little to judge");
    }
    summary_write(&summary, evidence);
    bool ok = !page->path || write_page(page, evidence, string_of(&summary));
    return print(AGENT_STDOUT, &summary) && ok;
}

enum exit_status triage_run(struct jvm *jvm, const char *program, const char *typed)
{
    agent_name = "triage";
    if (agent_same_word(typed, "help"))
        return triage_help();
    if (!agent_read_options(options, typed))
        return BAD_USAGE;
    if (page_path && !agent_has_extension(page_path, ".html") &&
        !agent_has_extension(page_path, ".htm")) {
        fail("triage writes a web page, so give file= a name that ends in .html");
        return BAD_USAGE;
    }
    struct evidence evidence = {.jvm = jvm, .program = program};
    struct agent_file page = {.replaced = true};
    bool ok = (!page_path || open_page(jvm, &page)) && watch_jvm(jvm, duration, &evidence) &&
              report(&evidence, &page);
    if (!ok)
        agent_file_discard(&page);
    agent_file_close(&page);
    for (int i = 0; i < WITNESSES; i++) {
        free(evidence.witnesses[i].all_options);
        answer_finish(&evidence.witnesses[i].answer);
        samples_finish(&evidence.witnesses[i].samples);
    }
    return ok ? DONE : FAILED;
}
