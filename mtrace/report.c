#include <inttypes.h>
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

static void collect(struct agent_text *array, struct method *m)
{
    if (m->calls > 0 || m->skipped || m->intrinsic) /* most methods are never called */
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
    if (array.failed)
        agent_out_of_memory();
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
        m->lists = m->skipped && (m->class || m->calls == 0) ? SKIPPED : 0;
        m->next = NULL;
        m->last = m;
        if (m->calls == 0) {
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

/* Writes what the counts leave out. The notes come after the lines of the classic format, so that
 * scripts which read those lines go on working. */
static void write_notes(struct agent_text *out, const struct method *all)
{
    size_t intrinsics = 0;
    for (const struct method *m = all; m; m = m->below) {
        intrinsics += m->intrinsic;
        if ((m->lists & SKIPPED) && m->class)
            agent_line(out, "Skipped %s.%s %s: %s", m->class_name, m->name, m->descriptor,
                       m->skipped);
        else if (m->lists & SKIPPED)
            agent_line(out, "Skipped %s: %s", m->class_name, m->skipped);
    }
    if (intrinsics > 0)
        agent_line(out,
                   "The JVM may replace %zu traced methods by intrinsics, so their counts, even of "
                   "0, are a lower bound.",
                   intrinsics);
    for (const struct method *m = all; m && m->calls > 0; m = m->below) {
        bool listed = m->class && ((m->lists & TOP) || (m->class->lists & CLASSES));
        if (listed && (m->intrinsic || m->class->skipped))
            agent_line(out, "Lower bound: %s.%s %s", m->class_name, m->name, m->descriptor);
    }
}

static void write_text(struct agent_text *out, const struct method *all, bool has_top)
{
    agent_line(out, "Begin Class Stats");
    for (const struct method *class = all; class; class = class->below) {
        if (class->lists != CLASSES)
            continue;
        agent_line(out, "Class %s %" PRId64 " calls", class->class_name, class->calls);
        for (const struct method *m = class->next; m; m = m->next)
            agent_line(out, "\tMethod %s %s %" PRId64 " calls %" PRId64 " returns", m->name,
                       m->descriptor, m->calls, m->returns);
    }
    agent_line(out, "End Class Stats");
    if (has_top) {
        agent_line(out, "Begin Top Methods");
        for (const struct method *m = all; m; m = m->below) {
            if (m->lists & TOP)
                agent_line(out, "%12" PRId64 " calls %12" PRId64 " returns %s.%s %s", m->calls,
                           m->returns, m->class_name, m->name, m->descriptor);
        }
        agent_line(out, "End Top Methods");
    }
    write_notes(out, all);
}

static void write_json_method(struct agent_text *out, const struct method *m, unsigned list)
{
    agent_json_open(out, NULL, '{');
    agent_json_class(out, m->class_name);
    agent_json_text(out, "method", *m->name ? m->name : NULL);
    agent_json_text(out, "descriptor", *m->name ? m->descriptor : NULL);
    if (list == CLASSES || list == TOP) {
        agent_json_number(out, "calls", m->calls);
        agent_json_number(out, "returns", m->returns);
        agent_json_bool(out, "lower_bound", m->intrinsic || m->skipped || m->class->skipped);
    } else {
        agent_json_text(out, "reason", m->skipped ? m->skipped : "intrinsic");
    }
    agent_json_close(out, '}');
}

static void write_json_class(struct agent_text *out, const struct method *class)
{
    agent_json_open(out, NULL, '{');
    agent_json_class(out, class->class_name);
    agent_json_number(out, "calls", class->calls);
    agent_json_open(out, "methods", '[');
    for (const struct method *m = class->next; m; m = m->next)
        write_json_method(out, m, CLASSES);
    agent_json_close(out, ']');
    agent_json_close(out, '}');
}

static void write_json_list(struct agent_text *out, const char *key, const struct method *all,
                            unsigned list)
{
    agent_json_open(out, key, '[');
    for (const struct method *m = all; m; m = m->below) {
        if (m->lists & list & CLASSES)
            write_json_class(out, m);
        else if (m->lists & list)
            write_json_method(out, m, list);
    }
    agent_json_close(out, ']');
}

void write_report(struct agent_text *out, struct agent_table *classes, enum agent_cause cause,
                  int64_t max_classes, int64_t top_methods)
{
    struct method *all = sort(classes);
    int64_t calls = rank(all, max_classes, top_methods);
    if (agent_format() == AGENT_TEXT) {
        write_text(out, all, top_methods > 0);
        return;
    }
    agent_json_begin(out, "report");
    agent_json_text(out, "cause", agent_cause_name(cause));
    agent_json_number(out, "calls", calls);
    write_json_list(out, "classes", all, CLASSES);
    write_json_list(out, "top", all, TOP);
    write_json_list(out, "skipped", all, SKIPPED);
    write_json_list(out, "unseen_intrinsics", all, UNSEEN_INTRINSICS);
    agent_json_end(out);
}
