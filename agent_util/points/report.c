/* What a report says of points: their counts, and why a point was not found. */
#include <limits.h>
#include <stdlib.h>

#include "agent_points.h"
#include "jvm/internal.h"
#include "options/internal.h"

#define GAPS "[    Not counted: {not_counted:\n    Not counted: }\n]"

static const char *simple_name(const char *name)
{
    const char *last = name;
    for (; *name; name++) {
        if (*name == '.' || *name == '$')
            last = name + 1;
    }
    return last;
}

/* The simple name counts most, since the package may be wrong or left out. */
static int class_distance(const char *typed, const char *known)
{
    int simple = agent_word_distance(simple_name(typed), simple_name(known));
    while (*typed && *typed == *known) /* agent_word_distance reads only the start of a word */
        typed++, known++;
    return 100 * simple + agent_word_distance(typed, known);
}

static void explain_class(const struct agent_point *point, JNIEnv *jni)
{
    jvmtiEnv *jvmti = agent_own_env;
    char *nearest = NULL;
    int best = INT_MAX;
    jint count;
    jclass *classes = agent_loaded_classes(jvmti, jni, &count);
    for (jint i = 0; i < count; i++) {
        char *name = agent_class_name(jvmti, classes[i]);
        (*jni)->DeleteLocalRef(jni, classes[i]);
        for (char *slash = name; slash && (slash = strchr(slash, '/'));)
            *slash = '.';
        int distance = name && *name != '[' ? class_distance(point->class_name, name) : INT_MAX;
        if (distance < best) {
            free(nearest);
            nearest = name;
            best = distance;
        } else {
            free(name);
        }
    }
    agent_release(jvmti, classes);
    if (nearest && !agent_point_names(point, nearest))
        agent_report_error("no class %s is loaded so far (the nearest is %s)", point->class_name,
                           nearest);
    else
        agent_report_error("the class %s is not in use so far", point->class_name);
    free(nearest);
}

static bool is_found(const struct agent_point *point)
{
    return point->member || point->line ? point->sites != NULL : point->has_class;
}

void agent_points_explain(const struct agent_point *points, JNIEnv *jni)
{
    for (const struct agent_point *point = points; point; point = point->next) {
        const char *lack = point->lack;
        int line = point->nearest_line;
        if (is_found(point))
            continue;
        if (lack)
            agent_report_error("%s", lack);
        else if (!point->has_class || !point->line)
            explain_class(point, jni);
        else if (line)
            agent_report_error(
                "no code at %s in the classes loaded so far (the nearest line is %d)", point->name,
                line);
        else
            agent_report_error("%s has no line numbers: compile it with -g, or name a method",
                               point->class_name);
    }
}

size_t agent_point_gaps(const struct agent_point *point, const char *gaps[AGENT_POINT_GAPS])
{
    size_t count = 0;
    while (count < AGENT_POINT_GAPS && (gaps[count] = point->gaps[count]))
        count++;
    return count;
}

static void write_point(struct agent_text *out, const struct agent_point *point, const char *events,
                        int64_t max)
{
    const char *declined = point->declined, *gaps[AGENT_POINT_GAPS];
    size_t gap_count = agent_point_gaps(point, gaps);
    bool found = is_found(point), is_counted = found && !declined;
    int64_t count = point->count, left_out = count > max ? count - max : 0;
    const struct agent_cell cells[] = {
        AGENT_STRING("name", point->name),
        AGENT_FLAG("found", found),
        is_counted ? AGENT_NUMBER("count", count) : AGENT_STRING("count", NULL),
        is_counted ? AGENT_NUMBER("left_out", left_out) : AGENT_STRING("left_out", NULL),
        AGENT_STRING("declined", declined),
        AGENT_STRINGS("not_counted", gaps, gap_count),
        AGENT_STRING("#events", events),
        AGENT_NUMBER("#max", max),
        {0},
    };
    agent_write_row(out,
                    !found ? "{name}: not found\n" GAPS
                    : declined
                        ? "{name}: cannot be counted: {declined}\n" GAPS
                        : "{name}: {count} {#events}[, {left_out} left out by max={#max}]\n" GAPS,
                    cells);
}

void agent_points_report(struct agent_text *out, JNIEnv *jni, const struct agent_point *points,
                         enum agent_cause cause, const char *events, int64_t max)
{
    agent_points_explain(points, jni);
    agent_begin_record(out, "report");
    agent_write_cells(out, NULL,
                      (struct agent_cell[]){AGENT_STRING("cause", agent_cause_name(cause)), {0}});
    agent_begin_list(out, "points");
    for (const struct agent_point *point = points; point; point = point->next)
        write_point(out, point, events, max);
    agent_end(out);
    agent_end(out);
}
