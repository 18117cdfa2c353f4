/* Deadlocks, from threadViewer's text. The report has a line for each deadlocked thread under
 * "Deadlock:". The same line comes again further down, in a group that ends with the stack. */
#include <float.h>

#include "rules.h"

#define HEADING "\nDeadlock:\n"
#define THREAD_LINE "  \""
#define FRAME_LINE "\n      at "

enum {
    MOST_FRAMES = 64,
    MOST_THREADS_SHOWN = 3
};

/* Cuts "Class.method(File.java:26)" into its parts. */
static struct frame read_frame(char *text)
{
    char *source = strrchr(text, '('), *line = source ? strrchr(source, ':') : NULL;
    if (!line)
        return (struct frame){strsep(&text, "("), "", 0};
    *source = *line = '\0';
    return (struct frame){text, source + 1, (int)strtol(line + 1, NULL, 10)};
}

/* Reads the first stack in a text. The caller frees each frame's method. */
static size_t read_stack(const char *text, struct frame *frames)
{
    size_t depth = 0;
    const char *at = strstr(text, FRAME_LINE);
    for (; at && depth < MOST_FRAMES && agent_starts_with(at, FRAME_LINE); at = strchr(at, '\n')) {
        at += strlen(FRAME_LINE);
        frames[depth++] = read_frame(needed(strndup(at, strcspn(at, "\n"))));
    }
    return depth;
}

/* `thread` is the thread's line, and `groups` the rest of the report. `finding` may be NULL. */
static void add_thread(struct findings *findings, struct finding *finding, const char *thread,
                       const char *groups)
{
    struct frame frames[MOST_FRAMES];
    const char *again = strstr(groups, thread);
    size_t depth = again ? read_stack(again, frames) : 0;
    if (depth == 0)
        return;
    const struct frame *own = &frames[own_frame(frames, depth)];
    agent_table_put(&findings->deadlocked, own->method, strlen(own->method), sizeof(bool));
    const char *name = thread + strlen(THREAD_LINE), *after_name = strstr(name, "\" #");
    char *before = text_of("\"%.*s\" at", after_name ? (int)(after_name - name) : 0, name);
    if (finding)
        finding_add_frame(finding, before, own);
    free(before);
    while (depth > 0)
        free((char *)frames[--depth].method);
}

static const char *after_line(const char *line)
{
    line += strcspn(line, "\n");
    return *line ? line + 1 : line;
}

static void add_deadlock(struct findings *findings, const char *threads)
{
    int count = 0;
    const char *end = threads;
    for (; agent_starts_with(end, THREAD_LINE); end = after_line(end))
        count++;
    struct finding *finding =
        findings_add(findings, DBL_MAX, text_of("threadViewer"), "the locks and the stacks");
    agent_line(&finding->lines, "Deadlock: %d threads wait for each other's locks", count);
    for (int i = 0; i < count; i++, threads = after_line(threads)) {
        char *thread = needed(strndup(threads, after_line(threads) - threads));
        add_thread(findings, i < MOST_THREADS_SHOWN ? finding : NULL, thread, end);
        free(thread);
    }
}

void find_deadlocks(struct findings *findings, const struct evidence *evidence)
{
    const char *report = string_of(&evidence->witnesses[THREADS].answer.out);
    for (const char *at = report; (at = strstr(at, HEADING)); at++)
        add_deadlock(findings, at + strlen(HEADING));
}
