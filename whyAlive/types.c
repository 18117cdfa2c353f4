/* Lists the loaded classes, with all that a walk must know of them. A walk's callbacks may not ask
 * the JVM. */
#include <stdlib.h>
#include <string.h>

#include "types.h"

/* Classes are recognised by name: FindClass may ask a loader, and so fails on a full heap. */
enum landmark {
    CLASS,
    VIRTUAL_THREAD,
    LOADER,
    MAP,
    COLLECTION,
    REFERENCE,
    SOFT_REFERENCE,
    FINAL_REFERENCE,
    THROWABLE,
    STATIC_ACCESSOR,
    LANDMARK_COUNT
};

static const char *const landmark_names[LANDMARK_COUNT] = {
    [CLASS] = "java.lang.Class",
    [VIRTUAL_THREAD] = "java.lang.VirtualThread",
    [LOADER] = "java.lang.ClassLoader",
    [MAP] = "java.util.Map",
    [COLLECTION] = "java.util.Collection",
    [REFERENCE] = "java.lang.ref.Reference",
    [SOFT_REFERENCE] = "java.lang.ref.SoftReference",
    [FINAL_REFERENCE] = "java.lang.ref.FinalReference",
    [THROWABLE] = "java.lang.Throwable",
    [STATIC_ACCESSOR] = "sun.reflect.UnsafeStaticFieldAccessorImpl",
};

bool is_jdk_class(const char *name)
{
    return agent_starts_with(name, "java.") || agent_starts_with(name, "javax.") ||
           agent_starts_with(name, "jdk.") || agent_starts_with(name, "sun.");
}

bool is_of_collection(const struct types *types, const char *name)
{
    for (const char *end = name; *end; end++) {
        if (*end == '$' && agent_table_find(&types->collections, name, end - name))
            return true;
    }
    return agent_starts_with(name, "scala.collection.") ||
           agent_table_find(&types->collections, name, strlen(name));
}

static bool is_a(JNIEnv *jni, jclass klass, jclass landmark)
{
    return landmark && (*jni)->IsAssignableFrom(jni, klass, landmark);
}

/* The JDK's own loaders, and the one of the class path, are never unloaded. */
static bool is_permanent(jvmtiEnv *jvmti, JNIEnv *jni, jclass klass)
{
    jobject loader = NULL;
    if (!AGENT_OK((*jvmti)->GetClassLoader(jvmti, klass, &loader)) || !loader)
        return true;
    jclass loader_class = (*jni)->GetObjectClass(jni, loader);
    char *name = agent_class_name(jvmti, loader_class);
    bool found = name && (agent_starts_with(name, "jdk/internal/loader/ClassLoaders$") ||
                          agent_starts_with(name, "sun/misc/Launcher$"));
    free(name);
    (*jni)->DeleteLocalRef(jni, loader_class);
    (*jni)->DeleteLocalRef(jni, loader);
    return found;
}

/* A field of Reference has another index in each subclass, after the fields of its interfaces. */
static void describe_reference(struct type *type, jvmtiEnv *jvmti, JNIEnv *jni, jclass klass,
                               const jclass *landmarks)
{
    jint count, first = agent_interface_field_count(jvmti, jni, klass);
    struct agent_field *fields = agent_class_fields(jvmti, landmarks[REFERENCE], &count);
    for (jint i = 0; i < count; i++) {
        if (strcmp(fields[i].name, "referent") == 0)
            type->referent = first + i;
        if (strcmp(fields[i].name, "discovered") == 0)
            type->discovered = first + i;
    }
    free(fields);
    type->referent_rank = is_a(jni, klass, landmarks[SOFT_REFERENCE])    ? SOFTLY
                          : is_a(jni, klass, landmarks[FINAL_REFERENCE]) ? BY_FINALIZER
                                                                         : WEAKLY;
}

static void describe(struct types *types, struct type *type, JNIEnv *jni, jclass klass,
                     const jclass *landmarks)
{
    jvmtiEnv *jvmti = types->jvmti;
    type->is_leaf = type->is_primitive_array || strcmp(type->name, "java.lang.String") == 0;
    type->is_loader = is_a(jni, klass, landmarks[LOADER]);
    type->is_permanent = is_permanent(jvmti, jni, klass);
    if (is_a(jni, klass, landmarks[REFERENCE]))
        describe_reference(type, jvmti, jni, klass, landmarks);
    if (is_a(jni, klass, landmarks[MAP]) || is_a(jni, klass, landmarks[COLLECTION]))
        agent_table_put(&types->collections, type->name, strlen(type->name), 0);

    /* JDK 8 keeps these fields from JVMTI. Both hold classes, and so their loaders. */
    if (agent_java_version(jvmti) > 8)
        return;
    if (is_a(jni, klass, landmarks[THROWABLE]))
        type->hidden_field = "java.lang.Throwable.backtrace";
    if (is_a(jni, klass, landmarks[STATIC_ACCESSOR]))
        type->hidden_field = "sun.reflect.UnsafeStaticFieldAccessorImpl.base";
}

static bool add_type(struct types *types, JNIEnv *jni, jclass klass, jclass *landmarks)
{
    char *signature = agent_class_signature(types->jvmti, klass);
    struct type *type = &types->all[types->count++];
    *type = (struct type){
        .klass = (*jni)->NewWeakGlobalRef(jni, klass),
        .name = signature ? agent_type_name(signature) : NULL,
        .is_primitive_array = signature && signature[0] == '[' && signature[2] == '\0',
        .is_filler = agent_is_filler(signature),
        .referent = NO_FIELD,
        .discovered = NO_FIELD,
    };
    free(signature);
    for (int i = 0; type->name && i < LANDMARK_COUNT; i++) {
        if (strcmp(type->name, landmark_names[i]) == 0)
            landmarks[i] = klass;
    }
    if (landmarks[CLASS] == klass)
        types->of_classes = types->count - 1;
    if (landmarks[VIRTUAL_THREAD] == klass)
        types->of_virtual_threads = types->count - 1;
    return type->klass && type->name;
}

/* Works in a JNI local frame of its own, because a walk would take any local references that are
 * left for roots. */
bool types_list(struct types *types, jvmtiEnv *jvmti, JNIEnv *jni)
{
    jint count;
    jclass landmarks[LANDMARK_COUNT] = {0};
    if ((*jni)->PushLocalFrame(jni, 16) != JNI_OK)
        return agent_check_jni(jni, "list the classes");
    jclass *classes = agent_loaded_classes(jvmti, jni, &count);
    types->jvmti = jvmti;
    types->all = classes ? agent_calloc(count + 1, sizeof *types->all) : NULL;
    bool ok = types->all != NULL;
    if (ok)
        types->all[types->count++] =
            (struct type){.name = "(new class)", .referent = NO_FIELD, .discovered = NO_FIELD};
    for (jint i = 0; ok && i < count; i++)
        ok = add_type(types, jni, classes[i], landmarks);
    for (jint i = 0; ok && i < count; i++)
        describe(types, &types->all[i + 1], jni, classes[i], landmarks);
    for (struct type *type = types->all; ok && type < types->all + types->count; type++)
        type->is_plumbing = is_jdk_class(type->name) || is_of_collection(types, type->name);
    agent_release(jvmti, classes);
    (*jni)->PopLocalFrame(jni, NULL);
    return agent_check_jni(jni, "list the classes") && ok;
}

void types_finish(struct types *types, JNIEnv *jni)
{
    for (uint32_t i = 1; i < types->count; i++) {
        if (types->all[i].klass)
            (*jni)->DeleteWeakGlobalRef(jni, types->all[i].klass);
        free(types->all[i].name);
    }
    free(types->all);
    agent_table_finish(&types->collections);
}
