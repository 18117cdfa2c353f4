/* Methods by their name. */
#include <stdlib.h>

#include "loaded.h"

/* The method's name and descriptor, if what was typed names it, or else NULL. */
static char *match_method(jvmtiEnv *jvmti, jmethodID method, const char *typed, char **nearest)
{
    char *name, *descriptor;
    if (!AGENT_OK((*jvmti)->GetMethodName(jvmti, method, &name, &descriptor, NULL)))
        return NULL;
    struct agent_text whole = {0};
    agent_appendf(&whole, "%s%s", name, descriptor);
    bool has_descriptor = strchr(typed, '(') != NULL;
    const char *known = has_descriptor && !whole.failed ? whole.bytes : name;
    if (nearest)
        agent_keep_nearest(nearest, typed, known);
    if (whole.failed || strncmp(known, typed, strlen(typed) + !has_descriptor) != 0)
        agent_text_finish(&whole);
    agent_release(jvmti, name);
    agent_release(jvmti, descriptor);
    return whole.bytes;
}

/* A subclass does not inherit private methods, or the static methods of an interface. */
static bool is_inherited(jvmtiEnv *jvmti, jmethodID method, bool is_in_interface)
{
    jint modifiers = 0;
    return AGENT_OK((*jvmti)->GetMethodModifiers(jvmti, method, &modifiers)) &&
           !(modifiers & (JVM_ACC_PRIVATE | (is_in_interface ? JVM_ACC_STATIC : 0)));
}

jmethodID *loaded_find_overloads(jvmtiEnv *jvmti, JNIEnv *jni, jclass klass, const char *name,
                                 jint *count, char **nearest)
{
    jmethodID *found = NULL, *methods;
    size_t room = 0;
    struct agent_table taken = {0}; /* names with descriptors: a later one is overridden */
    struct agent_supertypes types = agent_supertypes_of(jvmti, jni, klass);
    if (nearest)
        *nearest = NULL;
    *count = 0;
    for (size_t i = 0; i < types.count && (i == 0 || *name != '<'); i++) {
        jint declared;
        bool is_first = *count == 0, is_interface = i >= types.classes;
        if ((*jvmti)->GetClassMethods(jvmti, types.all[i], &declared, &methods) != JVMTI_ERROR_NONE)
            continue; /* not prepared */
        for (jint k = 0; k < declared; k++) {
            char *key = match_method(jvmti, methods[k], name, nearest);
            if (key && (is_first || is_inherited(jvmti, methods[k], is_interface)) &&
                !agent_table_find(&taken, key, strlen(key)) &&
                agent_table_put(&taken, key, strlen(key), 0) &&
                agent_grow(&found, &room, *count + 1, sizeof(jmethodID)))
                found[(*count)++] = methods[k];
            free(key);
        }
        agent_release(jvmti, methods);
    }
    for (size_t i = 1; i < types.count; i++)
        (*jni)->DeleteLocalRef(jni, types.all[i]);
    free(types.all);
    agent_table_finish(&taken);
    return found;
}
