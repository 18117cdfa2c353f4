/* Applies when= and show= to the variables of one event. */
#include <stdlib.h>

#include "agent_rows.h"
#include "values/internal.h"

enum {
    REFERENCES = 16 /* for one variable, and what agent_path_holds leaves behind */
};

static const struct agent_variable *find(const struct agent_locals *locals, const char *name)
{
    for (size_t i = 0; i < locals->count; i++) {
        if (strcmp(locals->variables[i].name, name) == 0)
            return &locals->variables[i];
    }
    for (size_t i = 0; i < locals->count; i++) {
        if (strcmp(locals->variables[i].alias, name) == 0)
            return &locals->variables[i];
    }
    return NULL;
}

static void check_variables(const struct agent_locals *locals, struct agent_path *path)
{
    for (; path; path = path->next) {
        if (find(locals, path->variable)) {
            agent_path_finds_variable(path);
            continue;
        }
        const char **names = agent_calloc(locals->count, sizeof *names);
        for (size_t i = 0; names && i < locals->count; i++)
            names[i] = locals->variables[i].name;
        agent_path_lacks_variable(path, names, names ? locals->count : 0);
        free(names);
    }
}

bool agent_locals_pass(const struct agent_locals *locals, const struct agent_values *values,
                       jvmtiEnv *jvmti, JNIEnv *jni)
{
    check_variables(locals, values->conditions);
    check_variables(locals, values->shown);
    bool holds = true;
    for (struct agent_path *path = values->conditions; holds && path; path = path->next) {
        const struct agent_variable *variable = find(locals, path->variable);
        if (!variable || (*jni)->PushLocalFrame(jni, REFERENCES) != JNI_OK)
            return false;
        jvalue value;
        char type = agent_read_variable(locals, variable, jvmti, &value);
        holds = agent_path_holds(path, jvmti, jni, type, value);
        (*jni)->PopLocalFrame(jni, NULL);
    }
    return holds;
}

/* Adds the variable, or else what the path leads to from there. */
static void write_from(struct agent_text *out, const struct agent_locals *locals,
                       const struct agent_variable *variable, struct agent_path *path,
                       jvmtiEnv *jvmti, JNIEnv *jni)
{
    if ((*jni)->PushLocalFrame(jni, REFERENCES) != JNI_OK)
        return;
    jvalue value = {.j = 0};
    char type = AGENT_HIDDEN; /* by the variable's real name, although the path may say arg0 */
    if (!variable->is_hidden && !agent_hides(variable->name))
        type = agent_read_variable(locals, variable, jvmti, &value);
    if (path)
        agent_write_path(out, path, jvmti, jni, type, value);
    else
        agent_write_variable(out, variable->name, jvmti, jni, type, value);
    (*jni)->PopLocalFrame(jni, NULL);
}

void agent_write_locals(struct agent_text *out, const struct agent_locals *locals, jvmtiEnv *jvmti,
                        JNIEnv *jni)
{
    agent_begin_row(out, "locals");
    for (size_t i = 0; i < locals->count; i++)
        write_from(out, locals, &locals->variables[i], NULL, jvmti, jni);
    agent_end(out);
}

void agent_write_shown(struct agent_text *out, const struct agent_locals *locals,
                       const struct agent_values *values, jvmtiEnv *jvmti, JNIEnv *jni)
{
    if (!values->shown)
        return;
    agent_begin_row(out, "shown");
    for (struct agent_path *path = values->shown; path; path = path->next) {
        const struct agent_variable *variable = find(locals, path->variable);
        if (variable)
            write_from(out, locals, variable, path, jvmti, jni);
        else
            agent_write_path(out, path, jvmti, jni, AGENT_MISSING, (jvalue){.j = 0});
    }
    agent_end(out);
}
