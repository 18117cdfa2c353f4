/* Does a filter name anything that the JVM has loaded? A misspelt name must not look like a method
 * that did nothing. */
#include <stdlib.h>

#include "agent_report.h"
#include "jvm/internal.h"

typedef void show_class(JNIEnv *jni, const struct agent_filter *filter, jclass klass);

static void show_methods(JNIEnv *jni, const struct agent_filter *filter, jclass klass)
{
    jvmtiEnv *jvmti = agent_own_env;
    char *class_name = agent_class_name(jvmti, klass), *name;
    jint count;
    jmethodID *methods;
    /* An item that ends within the class's name needs no method, and an unlinked class lists none.
     */
    if (class_name)
        agent_filter_method(filter, class_name, "");
    if (class_name && agent_filter_class(filter, class_name) &&
        (*jvmti)->GetClassMethods(jvmti, klass, &count, &methods) == JVMTI_ERROR_NONE) {
        for (jint i = 0; i < count; i++) {
            if (AGENT_OK((*jvmti)->GetMethodName(jvmti, methods[i], &name, NULL, NULL))) {
                agent_filter_method(filter, class_name, name);
                agent_release(jvmti, name);
            }
        }
        agent_release(jvmti, methods);
    }
    free(class_name);
}

static void show_type(JNIEnv *jni, const struct agent_filter *filter, jclass klass)
{
    char *signature = agent_class_signature(agent_own_env, klass);
    char *name = signature ? agent_type_name(signature) : NULL;
    if (name)
        agent_filter_type(filter, name);
    free(name);
    free(signature);
}

/* Shows the loaded classes to a list, until no more than `tolerated` of its items have matched
 * nothing. False if more are left. */
static bool finds_items(JNIEnv *jni, const struct agent_filter *list, size_t tolerated,
                        show_class *show)
{
    if (agent_filter_count_unused(list) <= tolerated)
        return true;
    jint count;
    jclass *classes = agent_loaded_classes(agent_own_env, jni, &count);
    for (jint i = 0; i < count; i++) {
        if (agent_filter_count_unused(list) > tolerated)
            show(jni, list, classes[i]);
        (*jni)->DeleteLocalRef(jni, classes[i]);
    }
    agent_release(agent_own_env, classes);
    return agent_filter_count_unused(list) <= tolerated;
}

struct subject {
    const char *include, *exclude; /* the names of the two options */
    const char *noun;
    show_class *show;
};

struct complaint {
    const char *option, *noun;
};

static void complain(const char *item, int length, void *context)
{
    const struct complaint *complaint = context;
    agent_report_error("%s=%.*s matched no %s", complaint->option, length, item, complaint->noun);
}

/* Each item that selects must match. Of a list that leaves out, one match is enough: such a list
 * often names libraries that a program may or may not use. */
static void check(JNIEnv *jni, const struct agent_filter *filter, struct subject subject)
{
    /* The filter's own marks remember classes that have been unloaded since. */
    struct agent_filter wanted = {.include = filter->include, .used = filter->used};
    if ((filter->used || agent_filter_init(&wanted)) && !finds_items(jni, &wanted, 0, subject.show))
        agent_filter_each_unused(&wanted, complain,
                                 &(struct complaint){subject.include, subject.noun});
    if (!filter->used)
        agent_filter_finish(&wanted);

    struct agent_filter unwanted = {.include = filter->exclude};
    if (filter->exclude && agent_filter_init(&unwanted) &&
        !finds_items(jni, &unwanted, agent_filter_count_unused(&unwanted) - 1, subject.show))
        agent_filter_each_unused(&unwanted, complain,
                                 &(struct complaint){subject.exclude, subject.noun});
    agent_filter_finish(&unwanted);
}

static const char any_method[] = "method of a loaded class";

void agent_check_method_filter(JNIEnv *jni, const struct agent_filter *filter)
{
    check(jni, filter, (struct subject){"include", "exclude", any_method, show_methods});
}

void agent_check_type_filter(JNIEnv *jni, const struct agent_filter *filter)
{
    check(jni, filter, (struct subject){"include", "exclude", "loaded class", show_type});
}

void agent_check_stack_filter(JNIEnv *jni, const struct agent_filter *filter)
{
    check(jni, filter, (struct subject){"under", "notUnder", any_method, show_methods});
}
