/* The trace: a line for each call and event. */
#include "report/report.h"

/* How each line of text begins. */
#define START "{library} e{environment} t{thread}: {#indent}"

_Atomic bool is_tracing;

struct trace trace_begin(const struct thread *thread)
{
    return (struct trace){.may_ask_jvm = !is_restricted(thread) && this_threads_jni()};
}

/* Text indents a line by the number of callbacks that are running around it. */
static const char *indent(const struct visit *visit)
{
    static const char spaces[] = "                ";
    const char *start = spaces + sizeof spaces - 1;
    for (; visit && start > spaces; visit = visit->outer)
        start -= 2;
    return start;
}

static void write_call(const struct trace *trace, const struct call *call, const char *type,
                       const char *layout)
{
    const struct agent_cell cells[] = {
        AGENT_STRING("library", call->environment->library),
        AGENT_NUMBER("environment", call->environment->number),
        AGENT_NUMBER("thread", call->thread->number),
        AGENT_STRING("#indent", indent(call->thread->visit)),
        AGENT_STRING("name", call->function->name),
        AGENT_STRING("arguments", trace->arguments.bytes),
        AGENT_STRING("results", trace->results.bytes),
        AGENT_STRING("error", call->error ? agent_error_name(call->error) : NULL),
        AGENT_FLAG("refused", call->is_refused),
        {0},
    };
    struct agent_text out = {0};
    agent_write_record(&out, type, layout, cells);
    agent_emit(&out);
}

void trace_call_start(const struct trace *trace, const struct call *call)
{
    write_call(trace, call, "start", START "{name}({arguments}) ...\n");
}

void trace_call(struct trace *trace, const struct call *call)
{
    write_call(trace, call, "call",
               call->is_refused ? START "{name}({arguments}) refused: {error}\n"
                                : START "{name}({arguments})[ -> {results}]"
                                        "[ failed: {error}]\n");
    agent_text_finish(&trace->arguments);
    agent_text_finish(&trace->results);
}

void trace_event(struct trace *trace, const struct visit *visit)
{
    const struct agent_cell cells[] = {
        AGENT_STRING("library", visit->environment->library),
        AGENT_NUMBER("environment", visit->environment->number),
        AGENT_NUMBER("thread", visit->thread->number),
        AGENT_STRING("#indent", indent(visit->outer)),
        AGENT_STRING("name", visit->name),
        AGENT_STRING("arguments", trace->arguments.bytes),
        {0},
    };
    struct agent_text out = {0};
    agent_write_record(&out, "event", START "event {name}({arguments})\n", cells);
    agent_emit(&out);
    agent_text_finish(&trace->arguments);
}
