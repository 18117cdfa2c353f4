/* What is said of a swap. */
#include <stdlib.h>
#include <string.h>

#include "swap.h"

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
    if (!swap->count && (swap->is_second || (!swap->is_asked && !swap->not_loaded)))
        return;
    agent_begin_record(out, "swap");
    agent_begin_list(out, "classes");
    for (jint i = 0; i < swap->count; i++) {
        char *name = class_name_of(swap->changed[i]->file);
        if (name && swap->changed[i]->has_new_initialiser)
            agent_warn("the static initialiser of %s has changed, but does not run again", name);
        agent_write_cells(out, "Redefined {#name}\n",
                          (struct agent_cell[]){AGENT_STRING(NULL, name),
                                                AGENT_STRING("#name", name ? name : "unknown"),
                                                {0}});
        free(name);
    }
    agent_end(out);
    const struct agent_cell cells[] = {
        AGENT_NUMBER("not_loaded", swap->not_loaded),
        AGENT_FLAG("#none", swap->count == 0),
        AGENT_FLAG("#kept", swap->not_loaded && !swap->is_second),
        {0},
    };
    agent_write_cells(out,
                      "[{#none}No loaded class has changed\n]"
                      "[{#kept}Class files kept until their classes load: {not_loaded}\n]",
                      cells);
    agent_end(out);
}

/* The JVM compares the file with the class as it is, and not with the file that it came from. */
static bool may_be_work_of_agent(jvmtiError error, const char *jvm_flags)
{
    bool is_about_shape = error == JVMTI_ERROR_UNSUPPORTED_REDEFINITION_SCHEMA_CHANGED ||
                          error == JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_DELETED ||
                          error == JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_ADDED ||
                          error == JVMTI_ERROR_UNSUPPORTED_REDEFINITION_HIERARCHY_CHANGED ||
                          error == JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_MODIFIERS_CHANGED ||
                          error == JVMTI_ERROR_UNSUPPORTED_REDEFINITION_CLASS_MODIFIERS_CHANGED;
    return is_about_shape && jvm_flags && strstr(jvm_flags, " -javaagent:");
}

void write_refusal(struct agent_text *out, const struct swap *swap, const char *jvm_flags)
{
    const struct refusal *refusal = &swap->refusal;
    bool is_error = swap->is_asked;
    const char *outcome = swap->is_second
                              ? "That class loaded during the swap, and has its old code"
                              : "No class was changed";
    char *name = refusal->culprit ? class_name_of(refusal->culprit) : NULL;
    const char *who = !refusal->error ? "hotSwap" : is_error ? "The JVM" : "the JVM";
    const char *what = name ? name : "the change";
    struct agent_text text = {0};
    agent_appendf(&text, "%s",
                  refusal->hazard.bytes ? refusal->hazard.bytes : reason_for(refusal->error));
    if (may_be_work_of_agent(refusal->error, jvm_flags))
        agent_appendf(&text, ", either in the file or by another agent (-javaagent) as the class "
                             "loaded");
    const char *reason = text.failed ? "out of memory" : text.bytes;
    if (is_error)
        agent_fail("%s refuses %s: %s. %s", who, what, reason, outcome);
    else
        agent_warn("%s refuses %s: %s. %s", who, what, reason, outcome);
    const struct agent_cell cells[] = {
        AGENT_CLASS(name),
        AGENT_STRING("reason", reason),
        AGENT_NUMBER("error", refusal->error),
        {0},
    };
    agent_write_record(out, "refusal", NULL, cells);
    agent_text_finish(&text);
    free(name);
}
