#include <inttypes.h>

#include "../destination.h"
#include "../waiting.h"
#include "rules.h"
#include "triage.h"

/* With these options, no agent forces a collection or walks the heap. */
static const struct witness witnesses[WITNESSES] = {
    [PARKED] = {"parkers", "", .subject = "Time parked"},
    [BLOCKED] = {"waiters", "quiet", .subject = "Time blocked on monitors"},
    [ALLOCATED] = {"heapTracker", "live=n,sample=512k,depth=64", .subject = "Allocated bytes"},
    [CPU] = {"cpuSampler", "interval=20ms", .subject = "CPU time"},
    [PAUSES] = {"gctest", "quiet,format=json", .subject = "GC pauses"},
    [THREADS] = {"threadViewer", "virtual=n", .subject = "Deadlocks"},
};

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

static bool writes_pprof(enum witness_kind kind)
{
    return kind != PAUSES && kind != THREADS;
}

/* Takes what each agent has said. Returns whether any visit is still under way. */
static bool poll_all(struct visit *visits, int count)
{
    bool is_any_under_way = false;
    for (int i = 0; i < count; i++)
        is_any_under_way |= visit_poll(&visits[i]);
    return is_any_under_way;
}

/* No triage.pprof is ever written: a visit with an answer keeps the agent's file in memory. */
static bool begin(struct visit *visit, struct jvm *jvm, struct witness *witness,
                  enum witness_kind kind)
{
    struct agent_text all = {0};
    agent_appendf(&all, "%s", witness->options);
    if (kind != THREADS)
        agent_appendf(&all, "%sduration=%" PRId64 "ms", all.size > 0 ? "," : "",
                      duration / 1000000);
    if (writes_pprof(kind))
        agent_appendf(&all, ",file=triage.pprof");
    *visit = (struct visit){jvm, .answer = &witness->answer};
    bool ok =
        library_choose(&visit->library, jvm, witness->agent) && visit_begin(visit, string_of(&all));
    agent_text_finish(&all);
    return ok;
}

/* Starts the agents one after another, and threadViewer once the others have ended. False if the
 * JVM cannot be attached to at all, which has then been said. */
static bool watch(struct jvm *jvm, struct evidence *evidence)
{
    struct visit visits[WITNESSES];
    int count = 0;
    bool ok = true;
    waiting_begin("triage", duration);
    while (ok && count < WITNESSES && !waiting_is_interrupted()) {
        struct visit *visit = &visits[count];
        ok = begin(visit, jvm, &evidence->witnesses[count], count);
        count++;
        while (ok && poll_all(visits, count) && (count >= THREADS || visit_is_loading(visit)))
            ok = waiting_pause(jvm);
        poll_all(visits, count);
        ok = ok && !visit_got_no_answer(visit);
    }
    if (!ok)
        waiting_interrupt(); /* stops the agents that did start */
    while (poll_all(visits, count) && waiting_pause(jvm))
        ;
    for (int i = 0; i < count; i++) {
        struct witness *witness = &evidence->witnesses[i];
        witness->has_reported = visit_end(&visits[i]) == DONE;
        if (witness->has_reported && writes_pprof(i))
            witness->has_reported = samples_read(&witness->samples, &witness->answer.file);
    }
    return ok;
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
    memcpy(evidence.witnesses, witnesses, sizeof witnesses);
    struct agent_file page = {.replaced = true};
    bool ok =
        (!page_path || open_page(jvm, &page)) && watch(jvm, &evidence) && report(&evidence, &page);
    if (!ok)
        agent_file_discard(&page);
    agent_file_close(&page);
    for (int i = 0; i < WITNESSES; i++) {
        answer_finish(&evidence.witnesses[i].answer);
        samples_finish(&evidence.witnesses[i].samples);
    }
    return ok ? DONE : FAILED;
}
