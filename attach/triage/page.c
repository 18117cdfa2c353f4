/* Each flame graph is the page that its agent would write, in a frame of its own. */
#include "evidence.h"
#include "profile/internal.h"

static const char start[] = "<!DOCTYPE html>\n"
                            "<html lang=\"en\">\n"
                            "<meta charset=\"utf-8\">\n"
                            "<meta name=\"viewport\" content=\"width=device-width\">\n"
                            "<style>\n"
                            "  :root { color-scheme: light dark; }\n"
                            "  body { font: 15px system-ui, sans-serif; margin: 1em 2em; }\n"
                            "  pre { white-space: pre-wrap; overflow-wrap: anywhere; }\n"
                            "  nav a { margin-right: 1.5em; }\n"
                            "  iframe { width: 100%; height: 80vh; border: 1px solid gray; }\n"
                            "</style>\n";

static const enum witness_kind graphs[] = {CPU, BLOCKED, PARKED, ALLOCATED};

/* For the text of an element, or an attribute in double quotes. */
static void append_escaped(struct agent_text *out, const char *text)
{
    while (*text) {
        size_t plain = strcspn(text, "&<\"");
        agent_append(out, text, plain);
        text += plain;
        if (*text)
            agent_appendf(out, "&#%d;", *text++);
    }
}

static struct agent_label label_of(const char *name, enum agent_kind kind, int line)
{
    return (struct agent_label){name, is_remark(name) ? AGENT_KIND_REMARK : kind, line};
}

static void add_sample(struct agent_profile *profile, const struct sample *sample)
{
    struct agent_label *labels = needed(calloc(sample->depth + 1, sizeof *labels));
    size_t count = 0;
    for (size_t i = sample->depth; i-- > 0;) {
        const struct frame *frame = &sample->frames[i];
        /* A sample with no stack has its type as its one frame. */
        if (strcmp(frame->method, sample->type) != 0)
            labels[count++] = label_of(frame->method, AGENT_KIND_METHOD, i == 0 ? frame->line : 0);
    }
    if (*sample->type)
        labels[count++] = label_of(sample->type, AGENT_KIND_TYPE, 0);
    agent_profile_add_labels(profile, labels, count, sample->amount);
    free(labels);
}

static void write_graph(struct agent_text *out, const struct evidence *evidence,
                        enum witness_kind kind)
{
    const struct witness *witness = &evidence->witnesses[kind];
    const struct samples *samples = &witness->samples;
    agent_appendf(out, "<h2 id=\"graph%d\">%s</h2>\n", (int)kind, witness->subject);
    if (samples->count == 0) {
        agent_appendf(out, "<p>%s</p>\n", witness->has_reported ? "None." : "Not seen.");
        return;
    }
    struct agent_profile profile = {.title = witness->subject,
                                    .unit = kind == ALLOCATED ? AGENT_BYTES : AGENT_NANOSECONDS,
                                    .accrues = true};
    for (size_t i = 0; i < samples->count; i++)
        add_sample(&profile, &samples->items[i]);
    const struct agent_origin origin = {.agent = witness->agent,
                                        .options = witness->all_options,
                                        .pid = evidence->jvm->process.pid,
                                        .main_class = evidence->jvm->main_class,
                                        .jdk = evidence->jvm->version,
                                        .time = samples->time,
                                        .length = samples->length};
    struct agent_text page = {0};
    agent_write_html(&page, &profile, &origin);
    out->failed |= page.failed;
    agent_appendf(out, "<iframe title=\"%s\" srcdoc=\"", witness->subject);
    append_escaped(out, string_of(&page));
    agent_appendf(out, "\"></iframe>\n");
    agent_text_finish(&page);
    agent_profile_finish(&profile);
}

void page_write(struct agent_text *out, const struct evidence *evidence, const char *summary)
{
    char time[32];
    struct tm now = agent_calendar(agent_wall_time(), false);
    strftime(time, sizeof time, "%Y-%m-%d %H:%M:%S UTC", &now);
    int pid = evidence->jvm->process.pid;
    agent_appendf(out, "%s<title>Triage of JVM %d</title>\n", start, pid);
    agent_appendf(out, "<h1>Triage of JVM %d</h1>\n", pid);
    agent_appendf(out, "<p>Made by jvmti-attach triage at %s.</p>\n<pre>", time);
    append_escaped(out, summary);
    agent_appendf(out, "</pre>\n<nav>\n");
    for (size_t i = 0; i < sizeof graphs / sizeof *graphs; i++) {
        const struct witness *witness = &evidence->witnesses[graphs[i]];
        agent_appendf(out, "<a href=\"#graph%d\">%s</a>\n", (int)graphs[i], witness->subject);
    }
    agent_appendf(out, "</nav>\n");
    for (size_t i = 0; i < sizeof graphs / sizeof *graphs; i++)
        write_graph(out, evidence, graphs[i]);
    agent_appendf(out, "</html>\n");
}
