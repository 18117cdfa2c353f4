/* Finds the classes and fields that the user named. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "question.h"

/* A typed '/' may stand for '.', and either for the '$' of a nested class. */
static bool is_named(const char *name, const char *typed)
{
    while (*typed && (*typed == *name || (strchr("./", *typed) && *name && strchr(".$", *name))))
        typed++, name++;
    return !*typed && !*name;
}

static const char *simple_name(const char *name)
{
    const char *last = name;
    for (; *name; name++)
        last = strchr("./$", *name) && name[1] ? name + 1 : last;
    return last;
}

static void report_no_class(const struct types *types, const char *typed)
{
    const char *nearest = "";
    int least = INT_MAX;
    for (const struct type *type = types->all + 1; type < types->all + types->count; type++) {
        int distance = 4 * agent_word_distance(simple_name(typed), simple_name(type->name)) +
                       agent_word_distance(typed, type->name) / 8;
        nearest = distance < least ? type->name : nearest;
        least = distance < least ? distance : least;
    }
    agent_report_error("no class %s is loaded (the nearest is %s)", typed, nearest);
}

static void choose_class(struct types *types, const char *typed)
{
    bool found = false;
    for (struct type *type = types->all + 1; type < types->all + types->count; type++) {
        if (is_named(type->name, typed))
            found = type->is_target = true;
    }
    types->has_targets |= found;
    if (!found)
        report_no_class(types, typed);
}

/* What the search for one field has found so far. */
struct lookup {
    const char *wanted;
    char *declared; /* CLASS.FIELD */
    char *nearest;
    bool is_primitive;
};

static char *qualified(const char *class_name, const char *field)
{
    struct agent_text text = {0};
    agent_appendf(&text, "%s.%s", class_name, field);
    if (text.failed)
        agent_text_finish(&text);
    return text.bytes;
}

static void look_in_class(struct lookup *lookup, jvmtiEnv *jvmti, jclass klass)
{
    jint count;
    struct agent_field *fields = agent_class_fields(jvmti, klass, &count);
    for (jint i = 0; i < count && !lookup->declared; i++) {
        agent_keep_nearest(&lookup->nearest, lookup->wanted, fields[i].name);
        if (strcmp(fields[i].name, lookup->wanted) != 0)
            continue;
        char *owner = agent_class_type_name(jvmti, klass);
        lookup->declared = owner ? qualified(owner, lookup->wanted) : NULL;
        lookup->is_primitive = !strchr("L[", *fields[i].descriptor);
        free(owner);
    }
    free(fields);
}

static void look_in_supertypes(struct lookup *lookup, jvmtiEnv *jvmti, JNIEnv *jni, jweak weak)
{
    if ((*jni)->PushLocalFrame(jni, 16) != JNI_OK) {
        agent_check_jni(jni, "look for a field");
        return;
    }
    jclass klass = (*jni)->NewLocalRef(jni, weak);
    struct agent_supertypes supertypes = agent_supertypes_of(jvmti, jni, klass);
    for (size_t i = 0; i < supertypes.count; i++)
        look_in_class(lookup, jvmti, supertypes.all[i]);
    free(supertypes.all);
    (*jni)->PopLocalFrame(jni, NULL);
}

static bool find_field(const struct types *types, JNIEnv *jni, const char *class_name,
                       const char *field, struct named_field *found)
{
    struct lookup lookup = {.wanted = field};
    const char *name = NULL;
    for (const struct type *type = types->all + 1; type < types->all + types->count; type++) {
        if (!lookup.declared && is_named(type->name, class_name)) {
            name = type->name;
            look_in_supertypes(&lookup, types->jvmti, jni, type->klass);
        }
    }
    if (!name)
        report_no_class(types, class_name);
    else if (!lookup.declared && lookup.nearest)
        agent_report_error("%s has no field %s (the nearest is %s)", name, field, lookup.nearest);
    else if (!lookup.declared)
        agent_report_error("%s has no field %s, or the class is not in use yet", name, field);
    else if (lookup.is_primitive)
        agent_report_error("%s.%s has a primitive type, and so holds no object", name, field);
    else
        *found = (struct named_field){qualified(name, field), lookup.declared, name};
    if (!found->name)
        free(lookup.declared);
    free(lookup.nearest);
    return found->name != NULL;
}

/* Overwrites `typed`. */
static void choose_field(struct question *question, const struct types *types, JNIEnv *jni,
                         char *typed)
{
    char *dot = strrchr(typed, '.');
    if (!dot || dot == typed || !dot[1]) {
        agent_report_error("retained=%s names no field: write CLASS.FIELD", typed);
    } else if (question->field_count == MOST_NAMED) {
        agent_report_error("retained= takes at most %d fields, so %s is left out", MOST_NAMED,
                           typed);
    } else {
        *dot = '\0';
        struct named_field *field = &question->fields[question->field_count];
        question->field_count +=
            find_field(types, jni, agent_trim(typed), agent_trim(dot + 1), field);
    }
}

/* The list in the JVM's own encoding, which the caller frees. */
static char *copy_list(const char *list)
{
    char *copy = list ? agent_modified_utf8(list) : NULL;
    if (list && !copy)
        agent_out_of_memory();
    return copy;
}

bool read_question(struct question *question, struct types *types, JNIEnv *jni)
{
    char *classes = copy_list(question->class_names), *fields = copy_list(question->field_names);
    for (char *rest = classes; rest;) {
        const char *item = agent_trim(strsep(&rest, ";"));
        if (*item)
            choose_class(types, item);
    }
    for (char *rest = fields; rest;) {
        char *item = agent_trim(strsep(&rest, ";"));
        if (*item)
            choose_field(question, types, jni, item);
    }
    free(classes);
    free(fields);

    for (struct type *type = types->all + 1; type < types->all + types->count; type++) {
        type->is_target |= question->loaders && type->is_loader;
        types->of_loaders |= type->is_target && type->is_loader;
    }
    types->has_targets |= question->loaders;
    bool is_open = !question->class_names && !question->field_names && !question->loaders;
    question->wants_holders = is_open || question->field_count > 0;
    return types->has_targets || question->wants_holders;
}

void question_finish(struct question *question)
{
    for (size_t i = 0; i < question->field_count; i++) {
        free(question->fields[i].name);
        free(question->fields[i].declared);
    }
}
