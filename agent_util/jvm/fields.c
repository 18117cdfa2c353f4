/* A class's fields and methods. */
#include <classfile_constants.h>
#include <stdlib.h>
#include <string.h>

#include "agent_fields.h"
#include "agent_stacks.h"
#include "agent_table.h"
#include "agent_words.h"
#include "jvm/internal.h"

/* A class, its superclasses up to Object, and then each of their interfaces once. */
struct supertypes {
    struct agent_text array; /* of local references */
    size_t classes, count;
};

static jclass supertype(const struct supertypes *types, size_t i)
{
    return ((const jclass *)types->array.bytes)[i];
}

static void add_supertype(struct supertypes *types, JNIEnv *jni, jclass klass)
{
    for (size_t i = types->classes; i < types->count; i++) {
        if ((*jni)->IsSameObject(jni, supertype(types, i), klass)) {
            (*jni)->DeleteLocalRef(jni, klass);
            return;
        }
    }
    agent_append(&types->array, &klass, sizeof(jclass));
    types->count = types->array.size / sizeof(jclass);
}

static struct supertypes supertypes_of(jvmtiEnv *jvmti, JNIEnv *jni, jclass klass)
{
    struct supertypes types = {0};
    for (klass = (*jni)->NewLocalRef(jni, klass); klass;
         klass = (*jni)->GetSuperclass(jni, klass)) {
        add_supertype(&types, jni, klass);
        types.classes = types.count;
        agent_declare_references(jni, (jint)types.count);
    }
    for (size_t i = 0; i < types.count; i++) { /* which grows meanwhile */
        jint count;
        jclass *direct;
        if ((*jvmti)->GetImplementedInterfaces(jvmti, supertype(&types, i), &count, &direct) !=
            JVMTI_ERROR_NONE)
            continue; /* not prepared */
        agent_declare_references(jni, (jint)types.count + count);
        for (jint k = 0; k < count; k++)
            add_supertype(&types, jni, direct[k]);
        agent_release(jvmti, direct);
    }
    if (types.array.failed)
        agent_out_of_memory();
    return types;
}

static void supertypes_finish(struct supertypes *types, JNIEnv *jni)
{
    for (size_t i = 0; i < types->count; i++)
        (*jni)->DeleteLocalRef(jni, supertype(types, i));
    agent_text_finish(&types->array);
}

static bool listed(jvmtiError error)
{
    return error != JVMTI_ERROR_CLASS_NOT_PREPARED && agent_check(error, "list a class's members");
}

struct agent_field *agent_class_fields(jvmtiEnv *jvmti, jclass klass, jint *count)
{
    jfieldID *ids = NULL;
    jvmtiError error = (*jvmti)->GetClassFields(jvmti, klass, count, &ids);
    if (!listed(error))
        *count = 0;
    bool ok = error == JVMTI_ERROR_NONE || error == JVMTI_ERROR_CLASS_NOT_PREPARED;

    struct agent_text block = {0}; /* the array, and then each name and descriptor */
    agent_append(&block, "", 0);
    for (jint i = 0; ok && i < *count; i++) {
        jint modifiers = 0;
        ok = AGENT_OK((*jvmti)->GetFieldModifiers(jvmti, klass, ids[i], &modifiers));
        struct agent_field field = {ids[i], .is_static = modifiers & JVM_ACC_STATIC};
        agent_append(&block, &field, sizeof field);
    }
    for (jint i = 0; ok && i < *count; i++) {
        char *texts[2];
        ok = AGENT_OK((*jvmti)->GetFieldName(jvmti, klass, ids[i], &texts[0], &texts[1], NULL));
        for (int k = 0; ok && k < 2; k++) {
            agent_append(&block, texts[k], strlen(texts[k]) + 1);
            agent_release(jvmti, texts[k]);
        }
    }
    agent_release(jvmti, ids);
    if (block.failed)
        agent_out_of_memory();
    if (block.failed || !ok) {
        agent_text_finish(&block);
        *count = 0;
        return NULL;
    }

    struct agent_field *fields = (struct agent_field *)block.bytes;
    const char *text = (const char *)(fields + *count);
    for (struct agent_field *field = fields; field < fields + *count; field++) {
        field->name = text;
        field->descriptor = text + strlen(text) + 1;
        text = field->descriptor + strlen(field->descriptor) + 1;
    }
    return fields;
}

static jint count_interface_fields(jvmtiEnv *jvmti, const struct supertypes *types)
{
    jint sum = 0, count;
    for (size_t i = types->classes; i < types->count; i++) {
        jfieldID *ids;
        if (listed((*jvmti)->GetClassFields(jvmti, supertype(types, i), &count, &ids))) {
            sum += count;
            agent_release(jvmti, ids);
        }
    }
    return sum;
}

jint agent_interface_field_count(jvmtiEnv *jvmti, JNIEnv *jni, jclass klass)
{
    struct supertypes types = supertypes_of(jvmti, jni, klass);
    jint count = count_interface_fields(jvmti, &types);
    supertypes_finish(&types, jni);
    return count;
}

char *agent_field_at(jvmtiEnv *jvmti, JNIEnv *jni, jclass klass, jint index, jclass *declaring)
{
    char *name = NULL;
    struct supertypes types = supertypes_of(jvmti, jni, klass);
    index -= count_interface_fields(jvmti, &types);
    *declaring = NULL;
    for (size_t i = types.classes; i-- > 0 && index >= 0;) {
        jint count;
        struct agent_field *fields = agent_class_fields(jvmti, supertype(&types, i), &count);
        if (index < count && (name = agent_strdup(fields[index].name)))
            *declaring = (*jni)->NewLocalRef(jni, supertype(&types, i));
        index = fields ? index - count : -1;
        free(fields);
    }
    supertypes_finish(&types, jni);
    return name;
}

static void keep_nearest(char **nearest, const char *typed, const char *known)
{
    if (!*nearest || agent_word_distance(typed, known) < agent_word_distance(typed, *nearest)) {
        free(*nearest);
        *nearest = agent_strdup(known);
    }
}

static void end_search(struct supertypes *types, JNIEnv *jni, bool found, char **nearest)
{
    supertypes_finish(types, jni);
    if (found) {
        free(*nearest);
        *nearest = NULL;
    }
}

jfieldID agent_find_field(jvmtiEnv *jvmti, JNIEnv *jni, jclass klass, const char *name,
                          jclass *declaring, char **nearest)
{
    jfieldID found = NULL;
    struct supertypes types = supertypes_of(jvmti, jni, klass);
    *nearest = NULL;
    *declaring = NULL;
    for (size_t i = 0; i < types.count && !found; i++) {
        jint count;
        struct agent_field *fields = agent_class_fields(jvmti, supertype(&types, i), &count);
        for (jint k = 0; k < count && !found; k++) {
            if (strcmp(name, fields[k].name) == 0)
                found = fields[k].id;
            keep_nearest(nearest, name, fields[k].name);
        }
        if (found)
            *declaring = (*jni)->NewLocalRef(jni, supertype(&types, i));
        free(fields);
    }
    end_search(&types, jni, found, nearest);
    return found;
}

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
    keep_nearest(nearest, typed, known);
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

jmethodID *agent_find_methods(jvmtiEnv *jvmti, JNIEnv *jni, jclass klass, const char *name,
                              jint *count, char **nearest)
{
    struct agent_text found = {0};
    struct agent_table taken = {0}; /* names with descriptors: a later one is overridden */
    struct supertypes types = supertypes_of(jvmti, jni, klass);
    *nearest = NULL;
    for (size_t i = 0; i < types.count && (i == 0 || *name != '<'); i++) {
        jint declared;
        jmethodID *methods;
        bool is_first = found.size == 0, is_interface = i >= types.classes;
        if (!listed((*jvmti)->GetClassMethods(jvmti, supertype(&types, i), &declared, &methods)))
            continue;
        for (jint k = 0; k < declared; k++) {
            char *key = match_method(jvmti, methods[k], name, nearest);
            bool *is_taken = key && (is_first || is_inherited(jvmti, methods[k], is_interface))
                                 ? agent_table_put(&taken, key, strlen(key), sizeof *is_taken)
                                 : NULL;
            if (is_taken && !*is_taken) {
                agent_append(&found, &methods[k], sizeof(jmethodID));
                *is_taken = true;
            }
            free(key);
        }
        agent_release(jvmti, methods);
    }
    agent_table_finish(&taken);
    if (found.failed)
        agent_out_of_memory();
    *count = (jint)(found.size / sizeof(jmethodID));
    end_search(&types, jni, *count > 0, nearest);
    return (jmethodID *)found.bytes;
}
