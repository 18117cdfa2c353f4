#include "findings.h"

#define PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_."
#ifdef _WIN32
#define QUOTE "\""
#else
#define QUOTE "'"
#endif

struct finding *findings_add(struct findings *findings, double weight, char *next,
                             const char *next_shows)
{
    if (!agent_grow(&findings->items, &findings->capacity, findings->count + 1,
                    sizeof *findings->items))
        exit(FAILED);
    struct finding *finding = &findings->items[findings->count++];
    *finding = (struct finding){weight, .next = next, .next_shows = next_shows};
    return finding;
}

static int by_weight(const void *a, const void *b)
{
    const struct finding *first = a, *second = b;
    return AGENT_DESCENDING(first->weight, second->weight);
}

void findings_sort(struct findings *findings)
{
    if (findings->count > 0)
        qsort(findings->items, findings->count, sizeof *findings->items, by_weight);
}

void findings_finish(struct findings *findings)
{
    for (size_t i = 0; i < findings->count; i++) {
        agent_text_finish(&findings->items[i].lines);
        free(findings->items[i].next);
    }
    free(findings->items);
    agent_table_finish(&findings->deadlocked);
}

void finding_add_frame(struct finding *finding, const char *before, const struct frame *frame)
{
    if (*frame->file && frame->line > 0)
        agent_line(&finding->lines, "   %s %s(%s:%d)", before, frame->method, frame->file,
                   frame->line);
    else
        agent_line(&finding->lines, "   %s %s", before, frame->method);
}

void finding_add_place(struct finding *finding, const struct place *place)
{
    const struct frame *own = &place->example->frames[place->own];
    finding->method = own->method;
    finding_add_frame(finding, "at", own);
    if (place->own > 0)
        agent_line(&finding->lines, "   which calls %s", own[-1].method);
}

/* The name is the program's, and the user will paste the command. So the name is cut before any
 * character that quotes might not make harmless. under= matches the start of a name. */
char *command_under(const char *agent, const char *options, const char *method)
{
    size_t size = strspn(method, PLAIN "$<>-");
    const char *quote = strspn(method, PLAIN) < size ? QUOTE : "";
    if (size == 0)
        return text_of("%s %s", agent, options);
    return text_of("%s %s%s,under=%.*s%s", agent, quote, options, (int)size, method, quote);
}

char *command_at(const char *agent, const char *options, const char *method)
{
    if (!method || !strchr(method, '.') || method[strspn(method, PLAIN "$<>-")])
        method = "CLASS.METHOD";
    const char *quote = method[strspn(method, PLAIN)] ? QUOTE : "";
    return text_of("%s %sat=%s,%s%s", agent, quote, method, options, quote);
}
