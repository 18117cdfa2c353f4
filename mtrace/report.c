#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "report.h"

/* Neighbours in an array of methods. */
struct group {
    const struct method *first, *end;
    int64_t calls;
};

struct ranking {
    struct group all;
    struct group *classes; /* the called methods of each listed class */
    size_t class_count;
    struct group top;
};

static int by_calls(const void *left, const void *right)
{
    const struct method *a = left, *b = right;
    int order = AGENT_DESCENDING(a->calls, b->calls);
    order = order ? order : strcmp(a->class_name, b->class_name);
    order = order ? order : strcmp(a->name, b->name);
    return order ? order : strcmp(a->descriptor, b->descriptor);
}

static int by_class(const void *left, const void *right)
{
    const struct method *a = left, *b = right;
    int order = strcmp(a->class_name, b->class_name);
    return order ? order : by_calls(a, b);
}

static int by_class_calls(const void *left, const void *right)
{
    const struct group *a = left, *b = right;
    int order = AGENT_DESCENDING(a->calls, b->calls);
    return order ? order : by_class(a->first, b->first);
}

static size_t group_by_class(struct method *called, size_t count, struct group *classes)
{
    size_t class_count = 0;
    qsort(called, count, sizeof *called, by_class);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || strcmp(called[i].class_name, called[i - 1].class_name) != 0)
            classes[class_count++].first = &called[i];
        classes[class_count - 1].end = &called[i + 1];
        classes[class_count - 1].calls += called[i].calls;
    }
    qsort(classes, class_count, sizeof *classes, by_class_calls);
    return class_count;
}

static void note_lower_bound(struct agent_text *out, const struct method *method)
{
    if (method->intrinsic)
        agent_line(out, "Lower bound: %s.%s %s", method->class_name, method->name,
                   method->descriptor);
}

static bool is_in_classes(const struct ranking *ranking, const struct method *method)
{
    for (size_t i = 0; i < ranking->class_count; i++) {
        if (strcmp(ranking->classes[i].first->class_name, method->class_name) == 0)
            return true;
    }
    return false;
}

/* What the counts leave out. It follows the classic lines, so that those stay as they were. */
static void write_notes(struct agent_text *out, const struct ranking *ranking)
{
    size_t intrinsics = 0;
    for (const struct method *method = ranking->all.first; method < ranking->all.end; method++) {
        intrinsics += method->intrinsic;
        if (method->skipped && *method->name)
            agent_line(out, "Skipped %s.%s %s: %s", method->class_name, method->name,
                       method->descriptor, method->skipped);
        else if (method->skipped)
            agent_line(out, "Skipped %s: %s", method->class_name, method->skipped);
    }
    if (intrinsics > 0)
        agent_line(out,
                   "The JVM may replace %zu traced methods by intrinsics, so their counts, even of "
                   "0, are a lower bound.",
                   intrinsics);
    for (size_t i = 0; i < ranking->class_count; i++) {
        for (const struct method *method = ranking->classes[i].first;
             method < ranking->classes[i].end; method++)
            note_lower_bound(out, method);
    }
    for (const struct method *method = ranking->top.first; method < ranking->top.end; method++) {
        if (method->intrinsic && !is_in_classes(ranking, method))
            note_lower_bound(out, method);
    }
}

static void write_text(struct agent_text *out, const struct ranking *ranking,
                       const struct view *view)
{
    agent_line(out, "Begin Class Stats");
    for (size_t i = 0; i < ranking->class_count; i++) {
        const struct group *class = &ranking->classes[i];
        agent_line(out, "Class %s %" PRId64 " calls", class->first->class_name, class->calls);
        for (const struct method *method = class->first; method < class->end; method++)
            agent_line(out, "\tMethod %s %s %" PRId64 " calls %" PRId64 " returns", method->name,
                       method->descriptor, method->calls, method->returns);
    }
    agent_line(out, "End Class Stats");
    if (view->top_methods > 0) {
        agent_line(out, "Begin Top Methods");
        for (const struct method *method = ranking->top.first; method < ranking->top.end; method++)
            agent_line(out, "%12" PRId64 " calls %12" PRId64 " returns %s.%s %s", method->calls,
                       method->returns, method->class_name, method->name, method->descriptor);
        agent_line(out, "End Top Methods");
    }
    write_notes(out, ranking);
}

static void write_json_method(struct agent_text *out, const struct method *method, bool counted)
{
    agent_json_open(out, NULL, '{');
    agent_json_text(out, "class", method->class_name);
    agent_json_text(out, "method", *method->name ? method->name : NULL);
    agent_json_text(out, "descriptor", *method->name ? method->descriptor : NULL);
    if (counted) {
        agent_json_number(out, "calls", method->calls);
        agent_json_number(out, "returns", method->returns);
        agent_json_bool(out, "lower_bound", method->intrinsic || method->skipped);
    } else {
        agent_json_text(out, "reason", method->skipped ? method->skipped : "intrinsic");
    }
    agent_json_close(out, '}');
}

static void write_json_counts(struct agent_text *out, const char *key, const struct group *group)
{
    agent_json_open(out, key, '[');
    for (const struct method *method = group->first; method < group->end; method++)
        write_json_method(out, method, true);
    agent_json_close(out, ']');
}

static void write_json(struct agent_text *out, const struct ranking *ranking,
                       const struct view *view)
{
    agent_json_begin(out, "report");
    agent_json_text(out, "cause", agent_cause_name(view->cause));
    agent_json_number(out, "calls", ranking->all.calls);
    agent_json_open(out, "classes", '[');
    for (size_t i = 0; i < ranking->class_count; i++) {
        agent_json_open(out, NULL, '{');
        agent_json_text(out, "class", ranking->classes[i].first->class_name);
        agent_json_number(out, "calls", ranking->classes[i].calls);
        write_json_counts(out, "methods", &ranking->classes[i]);
        agent_json_close(out, '}');
    }
    agent_json_close(out, ']');
    write_json_counts(out, "top", &ranking->top);
    agent_json_open(out, "skipped", '[');
    for (const struct method *method = ranking->all.first; method < ranking->all.end; method++) {
        if (method->skipped)
            write_json_method(out, method, false);
    }
    agent_json_close(out, ']');
    agent_json_open(out, "unseen_intrinsics", '[');
    for (const struct method *method = ranking->all.first; method < ranking->all.end; method++) {
        if (method->intrinsic && method->calls == 0)
            write_json_method(out, method, false);
    }
    agent_json_close(out, ']');
    agent_json_end(out);
}

static size_t at_most(size_t count, int64_t limit)
{
    return (int64_t)count < limit ? count : (size_t)limit;
}

void write_report(struct agent_text *out, struct method *methods, size_t count,
                  const struct view *view)
{
    struct ranking ranking = {.all = {methods, methods + count, 0}};
    qsort(methods, count, sizeof *methods, by_calls);
    size_t called = 0;
    for (; called < count && methods[called].calls > 0; called++)
        ranking.all.calls += methods[called].calls;
    ranking.top = (struct group){methods, methods + at_most(called, view->top_methods), 0};

    struct method *copy = agent_calloc(called, sizeof *copy);
    ranking.classes = agent_calloc(called, sizeof *ranking.classes);
    if (copy && ranking.classes) {
        memcpy(copy, methods, called * sizeof *copy);
        ranking.class_count =
            at_most(group_by_class(copy, called, ranking.classes), view->max_classes);
        (agent_format() == AGENT_JSON ? write_json : write_text)(out, &ranking, view);
    }
    free(ranking.classes);
    free(copy);
}
