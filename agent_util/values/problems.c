/* Tells the user what is wrong with a path, so that a typo does not look like code that never ran.
 * Objects of many classes may pass by one place, so a fault is an error of the report only if the
 * same part of the path has never worked. */
#include <stdio.h>
#include <stdlib.h>

#include "agent_options.h"
#include "values/paths.h"

void agent_note_problem(const struct path *path, struct check *check, const char *nearest,
                        const char *format, ...)
{
    if (!is_undecided(check))
        return;
    char cause[1024], *none = NULL;
    va_list args;
    va_start(args, format);
    vsnprintf(cause, sizeof cause, format, args);
    va_end(args);
    struct agent_text message = {0};
    agent_appendf(&message, "%s: %s", path->option, cause);
    if (nearest)
        agent_appendf(&message, " (the nearest is %s)", nearest);
    if (!message.failed && atomic_compare_exchange_strong(&check->problem, &none, message.bytes))
        agent_warn("%s", message.bytes);
    else
        agent_text_finish(&message);
}

char *agent_name_type(const struct reader *reader, char type, jvalue value)
{
    JNIEnv *jni = reader->jni;
    if (!is_reference(type))
        return agent_type_name((char[]){type, '\0'});
    jclass klass = (*jni)->GetObjectClass(jni, value.l);
    char *name = agent_class_type_name(reader->jvmti, klass);
    (*jni)->DeleteLocalRef(jni, klass);
    return name;
}

void agent_path_finds_variable(struct agent_path *path)
{
    note_success(&((struct path *)path)->variable_check);
}

void agent_path_lacks_variable(struct agent_path *head, const char *const *names, size_t count)
{
    struct path *path = (struct path *)head;
    char *nearest = NULL;
    for (size_t i = 0; i < count && is_undecided(&path->variable_check); i++)
        agent_keep_nearest(&nearest, head->variable, names[i]);
    agent_note_problem(path, &path->variable_check, nearest, "there is no variable %s",
                       head->variable);
    free(nearest);
}

static void report_check(const struct check *check)
{
    const char *problem = check->problem;
    if (problem && !check->has_worked)
        agent_report_error("%s", problem);
}

/* A field is looked up in an object, so a mistyped one behind a null would pass for no match. */
static void warn_if_untried(const struct path *path, const struct step *step)
{
    if (step->name && step->has_met_null && is_undecided(&step->check) && agent_first_time(step))
        agent_warn("%s: what comes before .%s has always been null, so that name is unchecked",
                   path->option, step->name);
}

static void report_paths(const struct agent_path *head)
{
    for (; head; head = head->next) {
        const struct path *path = (const struct path *)head;
        report_check(&path->variable_check);
        for (int i = 0; i < path->step_count; i++) {
            report_check(&path->steps[i].check);
            warn_if_untried(path, &path->steps[i]);
        }
        report_check(&path->comparison_check);
    }
}

void agent_values_report(const struct agent_values *values)
{
    report_paths(values->conditions);
    report_paths(values->shown);
}
