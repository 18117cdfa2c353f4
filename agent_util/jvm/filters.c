/* Does a filter name anything that the JVM has loaded? A misspelt name must not look like a method
 * that did nothing. */
#include <stdlib.h>

#include "jvm/internal.h"
#include "options/internal.h"

static void show_methods(const struct agent_filter *filter, jclass klass)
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

static void show_type(const struct agent_filter *filter, jclass klass)
{
    char *name = agent_class_type_name(agent_own_env, klass);
    if (name)
        agent_filter_class(filter, name);
    free(name);
}

static size_t count_unused(const struct agent_filter *list)
{
    size_t count = 0;
    for (struct agent_filter_item item = {.end = list->include};
         agent_filter_next_unused(list, &item);)
        count++;
    return count;
}

/* Shows the loaded classes to a list, until no more than `tolerated` of its items have matched
 * nothing. False if more are left. */
static bool finds_items(JNIEnv *jni, const struct agent_filter *list, size_t tolerated)
{
    if (count_unused(list) <= tolerated)
        return true;
    jint count;
    jclass *classes = agent_loaded_classes(agent_own_env, jni, &count);
    for (jint i = 0; i < count; i++) {
        if (count_unused(list) > tolerated)
            (list->of_types ? show_type : show_methods)(list, classes[i]);
        (*jni)->DeleteLocalRef(jni, classes[i]);
    }
    agent_release(agent_own_env, classes);
    return count_unused(list) <= tolerated;
}

static void complain(const struct agent_filter *list, const char *option, const char *subject)
{
    for (struct agent_filter_item item = {.end = list->include};
         agent_filter_next_unused(list, &item);)
        agent_report_error("%s=%.*s matched no %s", option, (int)(item.end - item.start),
                           item.start, subject);
}

/* Each item that selects must match. Of a list that leaves out, one match is enough: such a list
 * often names libraries that a program may or may not use. */
void agent_check_filter_as(JNIEnv *jni, const struct agent_filter *filter, const char *include,
                           const char *exclude)
{
    const char *subject = filter->of_types ? "loaded class" : "method of a loaded class";
    /* The filter's own marks remember classes that have been unloaded since. */
    struct agent_filter wanted = {filter->include, NULL, filter->of_types, filter->used};
    if ((filter->used || agent_filter_init(&wanted)) && !finds_items(jni, &wanted, 0))
        complain(&wanted, include, subject);
    if (!filter->used)
        agent_filter_finish(&wanted);

    struct agent_filter unwanted = {filter->exclude, .of_types = filter->of_types};
    if (filter->exclude && agent_filter_init(&unwanted) &&
        !finds_items(jni, &unwanted, count_unused(&unwanted) - 1))
        complain(&unwanted, exclude, subject);
    agent_filter_finish(&unwanted);
}

void agent_check_filter(JNIEnv *jni, const struct agent_filter *filter)
{
    agent_check_filter_as(jni, filter, "include", "exclude");
}

void agent_check_thread_filter(const struct agent_filter *filter)
{
    complain(filter, "thread", "thread");
}
