#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "report.h"

static const char *reason_for(jvmtiError error)
{
    switch ((int)error) {
    case JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_ADDED:
        return "a method or lambda was added, or a method's name or signature changed";
    case JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_DELETED:
        return "a method or lambda was removed, or a method's name or signature changed";
    case JVMTI_ERROR_UNSUPPORTED_REDEFINITION_SCHEMA_CHANGED:
        return "a field was added, removed, moved or changed";
    case JVMTI_ERROR_UNSUPPORTED_REDEFINITION_HIERARCHY_CHANGED:
        return "the superclass or the interfaces changed";
    case JVMTI_ERROR_UNSUPPORTED_REDEFINITION_CLASS_MODIFIERS_CHANGED:
        return "the class's modifiers changed";
    case JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_MODIFIERS_CHANGED:
        return "a method's modifiers changed";
    case 72: /* JVMTI_ERROR_UNSUPPORTED_REDEFINITION_CLASS_ATTRIBUTE_CHANGED, from JDK 11 on */
        return "the nested classes, record components or permitted subclasses changed";
    case JVMTI_ERROR_INVALID_CLASS_FORMAT:
        return "a class file is incomplete or damaged";
    case JVMTI_ERROR_UNSUPPORTED_VERSION:
        return "it was compiled for a newer Java";
    case JVMTI_ERROR_NAMES_DONT_MATCH:
        return "the file holds a class of another name";
    case JVMTI_ERROR_FAILS_VERIFICATION:
        return "the bytecode fails verification";
    case JVMTI_ERROR_CIRCULAR_CLASS_DEFINITION:
        return "it would be its own superclass";
    case JVMTI_ERROR_UNMODIFIABLE_CLASS:
        return "the JVM lets no agent change this class";
    case JVMTI_ERROR_INVALID_CLASS:
        return "the class failed to initialise, or is not valid";
    case JVMTI_ERROR_OUT_OF_MEMORY:
        return "the JVM ran out of memory";
    default:
        return "the JVM could not load or link the new version";
    }
}

/* The caller frees it. */
static char *class_name_of(const struct class_file *file)
{
    char *name = agent_strdup(agent_table_key(file));
    for (char *slash = name; slash && (slash = strchr(slash, '/'));)
        *slash = '.';
    return name;
}

void write_swap(struct agent_text *out, const struct swap *swap)
{
    bool is_json = agent_format() == AGENT_JSON;
    if (is_json) {
        agent_json_begin(out, "swap");
        agent_json_open(out, "classes", '[');
    }
    for (jint i = 0; i < swap->count; i++) {
        char *name = class_name_of(swap->files[i]);
        if (is_json)
            agent_json_text(out, NULL, name);
        else
            agent_line(out, "Redefined %s", name ? name : "unknown");
        free(name);
    }
    if (is_json) {
        agent_json_close(out, ']');
        agent_json_number(out, "not_loaded", swap->not_loaded);
        agent_json_end(out);
        return;
    }
    if (swap->count == 0)
        agent_line(out, "No loaded class has changed");
    if (swap->not_loaded)
        agent_line(out, "Class files passed over, since their classes are not loaded: %" PRId64,
                   swap->not_loaded);
}

void write_refusal(struct agent_text *out, const struct class_file *culprit, jvmtiError error,
                   bool is_error)
{
    char *name = culprit ? class_name_of(culprit) : NULL;
    const char *what = name ? name : "the change", *reason = reason_for(error);
    if (is_error)
        agent_fail("The JVM refuses %s: %s. No class was changed", what, reason);
    else
        agent_warn("the JVM refuses %s: %s. No class was changed", what, reason);
    if (agent_format() == AGENT_JSON) {
        agent_json_begin(out, "refusal");
        agent_json_class(out, name);
        agent_json_text(out, "reason", reason);
        agent_json_number(out, "error", error);
        agent_json_end(out);
    }
    free(name);
}
