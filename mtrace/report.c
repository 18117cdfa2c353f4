#include <stdlib.h>
#include <string.h>

#include "report.h"

/* The lists of a report. */
enum {
    CLASSES = 1,
    TOP = 2,
    SKIPPED = 4,
    UNSEEN_INTRINSICS = 8
};

static int by_calls(const void *left, const void *right)
{
    const struct method *a = *(struct method *const *)left, *b = *(struct method *const *)right;
    int order = AGENT_DESCENDING(a->calls, b->calls);
    order = order ? order : strcmp(a->class_name, b->class_name);
    order = order ? order : strcmp(a->name, b->name);
    return order ? order : strcmp(a->descriptor, b->descriptor);
}

/* With delta, a method may have a return and no call: the call was in an earlier report. */
static bool has_counts(const struct method *m)
{
    return m->calls > 0 || m->returns > 0;
}

static void collect(struct agent_text *array, struct method *m)
{
    if (has_counts(m) || m->skipped || m->intrinsic) /* most methods are never called */
        agent_append(array, &m, sizeof(void *));
}

/* Links the classes and methods that a report may name, and returns the first of them. */
static struct method *sort(const struct agent_table *classes)
{
    struct agent_text array = {0};
    for (struct method *c = agent_table_first(classes); c; c = agent_table_next(c)) {
        collect(&array, c);
        for (struct method *m = agent_table_first(&c->methods); m; m = agent_table_next(m))
            collect(&array, m);
    }
    struct method **sorted = (void *)array.bytes, *first = NULL;
    size_t count = array.size / sizeof(void *);
    if (count > 0)
        qsort(sorted, count, sizeof(void *), by_calls); /* a class comes before its methods */
    while (count-- > 0) {
        sorted[count]->below = first;
        first = sorted[count];
    }
    agent_text_finish(&array);
    return first;
}

/* Puts each class and method in its lists, and returns the number of all calls. */
static int64_t rank(struct method *all, int64_t max_classes, int64_t top_methods)
{
    int64_t calls = 0;
    for (struct method *m = all; m; m = m->below) {
        /* A class that is skipped in one loader and counted in another is a lower bound instead. */
        m->lists = m->skipped && (m->class || !has_counts(m)) ? SKIPPED : 0;
        m->next = NULL;
        m->last = m;
        if (!has_counts(m)) {
            m->lists |= m->intrinsic ? UNSEEN_INTRINSICS : 0;
        } else if (m->class) {
            m->lists |= top_methods-- > 0 ? TOP : 0;
            m->class->last->next = m;
            m->class->last = m;
            calls += m->calls;
        } else if (max_classes-- > 0) {
            m->lists = CLASSES;
        }
    }
    return calls;
}

static void write_method(struct agent_text *out, const char *layout, const struct method *m,
                         bool is_counted)
{
    bool is_lower_bound = m->intrinsic || m->skipped || (m->class && m->class->skipped);
    const struct agent_cell cells[] = {
        AGENT_CLASS(m->class_name),
        AGENT_STRING("method", m->class ? m->name : NULL),
        AGENT_STRING("descriptor", m->class ? m->descriptor : NULL),
        AGENT_IF(is_counted, AGENT_NUMBER("calls", m->calls)),
        AGENT_IF(is_counted && m->shows_returns, AGENT_NUMBER("returns", m->returns)),
        AGENT_FLAG("#shows_returns", m->shows_returns),
        AGENT_IF(is_counted, AGENT_FLAG("lower_bound", is_lower_bound)),
        AGENT_IF(!is_counted, AGENT_STRING("reason", m->skipped ? m->skipped : "intrinsic")),
        {0},
    };
    agent_write_row(out, layout, cells);
}

static void write_class(struct agent_text *out, const struct method *class)
{
    const char *layout =
        "\tMethod {method} {descriptor} {calls} calls[{#shows_returns} {returns} returns]\n";
    agent_begin_row(out, NULL);
    agent_write_cells(out, "Class {class} {calls} calls\n",
                      (struct agent_cell[]){AGENT_CLASS(class->class_name),
                                            AGENT_NUMBER("calls", class->calls),
                                            {0}});
    agent_begin_list(out, "methods");
    for (const struct method *m = class->next; m; m = m->next)
        write_method(out, layout, m, true);
    agent_end(out);
    agent_end(out);
}

static void write_list(struct agent_text *out, const char *name, const struct method *all,
                       unsigned list, const char *layout)
{
    agent_begin_list(out, name);
    for (const struct method *m = all; m; m = m->below) {
        if (m->lists & list & CLASSES)
            write_class(out, m);
        else if (m->lists & list)
            write_method(out, layout, m, list == TOP);
    }
    agent_end(out);
}

/* JSON has the field lower_bound in place of these lines. */
static void write_lower_bounds(struct agent_text *out, const struct method *all)
{
    size_t intrinsics = 0;
    for (const struct method *m = all; m; m = m->below)
        intrinsics += m->intrinsic;
    if (intrinsics > 0)
        agent_line(out,
                   "The JVM may replace %zu traced methods by intrinsics, so their counts, even of "
                   "0, are a lower bound.",
                   intrinsics);
    for (const struct method *m = all; m; m = m->below) {
        bool listed = m->class && ((m->lists & TOP) || (m->class->lists & CLASSES));
        if (listed && has_counts(m) && (m->intrinsic || m->class->skipped))
            agent_line(out, "Lower bound: %s.%s %s", m->class_name, m->name, m->descriptor);
    }
}

/* What the counts leave out comes after the lines of the classic format, so that scripts which read
 * those lines go on working. */
void write_report(struct agent_text *out, struct agent_table *classes, enum agent_cause cause,
                  int64_t max_classes, int64_t top_methods)
{
    struct method *all = sort(classes);
    int64_t calls = rank(all, max_classes, top_methods);
    agent_begin_record(out, "report");
    agent_write_cells(out, "Begin Class Stats\n",
                      (struct agent_cell[]){AGENT_STRING("cause", agent_cause_name(cause)),
                                            AGENT_NUMBER("calls", calls),
                                            {0}});
    write_list(out, "classes", all, CLASSES, NULL);
    agent_write_cells(
        out, top_methods ? "End Class Stats\nBegin Top Methods\n" : "End Class Stats\n", NULL);
    write_list(out, "top", all, TOP,
               "{calls:12} calls[{#shows_returns} {returns:12} returns] "
               "{class}.{method} {descriptor}\n");
    agent_write_cells(out, top_methods ? "End Top Methods\n" : NULL, NULL);
    write_list(out, "skipped", all, SKIPPED, "Skipped {class}[.{method} {descriptor}]: {reason}\n");
    write_list(out, "unseen_intrinsics", all, UNSEEN_INTRINSICS, NULL);
    agent_end(out);
    if (agent_format() == AGENT_TEXT)
        write_lower_bounds(out, all);
}
