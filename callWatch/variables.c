#include <stdatomic.h>
#include <stdlib.h>

#include "bytecode.h"
#include "variables.h"

/* Adds the name and its zero byte. The method's own name for an argument comes first. */
static void append_name(struct agent_text *block, const char *name, int number)
{
    if (name)
        agent_appendf(block, "%s", name);
    else if (number >= 0)
        agent_appendf(block, "arg%d", number);
    else
        agent_appendf(block, "captured%d", -number);
    agent_append(block, "", 1);
}

static struct variables *read_variables(const struct watch *watch,
                                        const struct classfile_site *site)
{
    char kinds[CLASSFILE_MAX_VALUES];
    classfile_arguments(site, kinds);
    const struct variables head = {
        .first = !watch->is_static,
        .count = (int)strlen(kinds),
        .captured = watch->captured,
        .result_type = *cf_result_type(watch->descriptor),
        .is_constructor = strcmp(watch->name, "<init>") == 0,
    };
    struct agent_text block = {0}; /* the head, the items, and then the names */
    agent_append(&block, &head, sizeof head);
    for (int i = 0; i < head.count; i++)
        agent_append(&block, &(struct variable){0}, sizeof(struct variable));
    for (int i = 0; i < head.count; i++)
        append_name(&block, classfile_argument_name(site, i), i - head.first - head.captured);
    if (block.failed) {
        agent_text_finish(&block);
        return NULL;
    }

    struct variables *variables = (struct variables *)block.bytes;
    const char *name = (const char *)&variables->items[head.count], *type = watch->descriptor;
    for (int i = 0; i < head.count; i++, name += strlen(name) + 1) {
        type = i < head.first ? type : cf_next_type(type);
        variables->items[i] = (struct variable){name, (char)(i < head.first ? 'L' : *type),
                                                !classfile_argument_name(site, i)};
    }
    return variables;
}

const struct variables *variables_of(struct watch *watch, const struct classfile_site *site)
{
    void *none = NULL, *variables = watch->data ? NULL : read_variables(watch, site);
    if (!atomic_compare_exchange_strong(&watch->data, &none, variables))
        free(variables);
    return watch->data;
}

int variables_find_late(const char *name)
{
    return strcmp(name, "result") == 0   ? RESULT
           : strcmp(name, "thrown") == 0 ? THROWN
           : strcmp(name, "this") == 0   ? THIS
                                         : NO_VARIABLE;
}

int variables_find(const struct variables *variables, const char *name)
{
    int late = variables_find_late(name);
    if (late != NO_VARIABLE)
        return late == THIS && variables->first == 0 ? NO_VARIABLE : late;
    for (int i = variables->first; i < variables->count; i++) {
        if (strcmp(variables->items[i].name, name) == 0)
            return i;
    }
    for (int i = variables->first + variables->captured, number = 0; i < variables->count; i++) {
        char numbered[16];
        snprintf(numbered, sizeof numbered, "arg%d", number++);
        if (strcmp(numbered, name) == 0)
            return i;
    }
    return NO_VARIABLE;
}

bool variables_hide(const struct watch *watch, int index)
{
    const struct variables *own = watch->data;
    if (!own->items[index].is_nameless)
        return agent_hides(own->items[index].name);
    const struct watch *other;
    for (int32_t id = watch_first_id(); (other = watch_of(id)); id++) {
        const struct variables *its = other->data;
        if (!its || other->point != watch->point)
            continue;
        int same =
            its->count - (own->count - index); /* from the end, past what a lambda captures */
        if (same >= its->first && agent_hides(its->items[same].name))
            return true;
    }
    return false;
}

static void warn_if_shadowed(const struct agent_path *path, const struct variables *variables)
{
    for (int i = variables->first + variables->captured; i < variables->count; i++) {
        if (strcmp(variables->items[i].name, path->variable) == 0 && agent_first_time(path))
            agent_warn("%s means how the call ends; for the argument of that name, write arg%d",
                       path->variable, i - variables->first - variables->captured);
    }
}

static bool check_path(struct agent_path *path)
{
    const struct variables *widest = NULL;
    const struct watch *watch;
    for (int32_t id = watch_first_id(); (watch = watch_of(id)); id++) {
        const struct variables *variables = watch->data;
        if (variables && variables_find(variables, path->variable) != NO_VARIABLE) {
            agent_path_finds_variable(path);
            if (variables_find_late(path->variable) != NO_VARIABLE)
                warn_if_shadowed(path, variables);
            return true;
        }
        if (variables && (!widest || variables->count > widest->count))
            widest = variables;
    }
    if (!widest)
        return true;
    const char *names[CLASSFILE_MAX_VALUES + 2] = {"result", "thrown"};
    for (int i = 0; i < widest->count; i++)
        names[2 + i] = widest->items[i].name;
    agent_path_lacks_variable(path, names, 2 + (size_t)widest->count);
    return false;
}

bool variables_check(struct agent_path *paths)
{
    bool has_all = true;
    for (struct agent_path *path = paths; path; path = path->next)
        has_all &= check_path(path);
    return has_all;
}
