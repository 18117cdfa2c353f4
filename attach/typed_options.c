#include "typed_options.h"
#include "options/internal.h"

char *typed_value(const char *options, const char *name)
{
    char *copy = text_of("%s", options), *found = NULL;
    for (char *rest = copy; rest;) {
        char *value = strsep(&rest, ",");
        if (agent_same_word(agent_trim(strsep(&value, "=:")), name) && value) {
            free(found);
            found = text_of("%s", agent_trim(value));
        }
    }
    free(copy);
    return found;
}

int64_t typed_duration(const char *options)
{
    char *text = typed_value(options, "duration");
    int64_t duration = 0;
    if (text)
        agent_read_quantity(text, agent_time_units, &duration);
    free(text);
    return duration;
}

void append_for_jvm(struct agent_text *out, const struct jvm *jvm, const char *options)
{
    for (const char *at = options; *at; at++) {
        const char *inner = *at == '/' ? jvm_inner_path(jvm, at) : NULL;
        at = inner ? inner : at;
        agent_append(out, *at == '\n' ? " " : at, 1); /* a new line would end jcmd's command */
    }
}
