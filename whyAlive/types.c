/* The loaded classes, and which of them are asked about. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "graph.h"

enum {
    DEFAULT_TARGETS = 3
};

bool types_extends(jvmtiEnv *jvmti, JNIEnv *jni, jclass klass, const char *name)
{
    char *own = agent_class_name(jvmti, klass);
    jclass super = (*jni)->GetSuperclass(jni, klass);
    bool found =
        (own && strcmp(own, name) == 0) || (super && types_extends(jvmti, jni, super, name));
    (*jni)->DeleteLocalRef(jni, super);
    free(own);
    return found;
}

/* The JDK's own loaders, and the one of the class path, are never unloaded. */
static bool is_permanent(jvmtiEnv *jvmti, JNIEnv *jni, jclass klass)
{
    jobject loader = NULL;
    if (!AGENT_OK((*jvmti)->GetClassLoader(jvmti, klass, &loader)) || !loader)
        return true;
    jclass loader_class = (*jni)->GetObjectClass(jni, loader);
    char *name = agent_class_name(jvmti, loader_class);
    bool found = name && (strstr(name, "jdk/internal/loader/ClassLoaders$") == name ||
                          strstr(name, "sun/misc/Launcher$") == name);
    free(name);
    (*jni)->DeleteLocalRef(jni, loader_class);
    (*jni)->DeleteLocalRef(jni, loader);
    return found;
}

/* JDK 8 keeps these fields from JVMTI. Both hold classes, and so their loaders. */
static const char *hidden_field_of(jvmtiEnv *jvmti, JNIEnv *jni, jclass klass)
{
    if (agent_java_version(jvmti) > 8)
        return NULL;
    if (types_extends(jvmti, jni, klass, "java/lang/Throwable"))
        return "java.lang.Throwable.backtrace";
    if (types_extends(jvmti, jni, klass, "sun/reflect/UnsafeStaticFieldAccessorImpl"))
        return "sun.reflect.UnsafeStaticFieldAccessorImpl.base";
    return NULL;
}

static void add_type(struct graph *graph, JNIEnv *jni, jclass klass)
{
    jvmtiEnv *jvmti = graph->jvmti;
    char *signature = agent_class_signature(jvmti, klass);
    char *name = signature ? agent_type_name(signature) : NULL;
    if (name && AGENT_OK((*jvmti)->SetTag(jvmti, klass, (jlong)graph->type_count)))
        graph->types[graph->type_count++] = (struct type){
            .klass = (*jni)->NewWeakGlobalRef(jni, klass),
            .name = name,
            .is_loader = types_extends(jvmti, jni, klass, "java/lang/ClassLoader"),
            .is_reference = types_extends(jvmti, jni, klass, "java/lang/ref/Reference"),
            .is_root = is_permanent(jvmti, jni, klass),
            .hidden_field = hidden_field_of(jvmti, jni, klass),
        };
    else
        free(name);
    free(signature);
}

static jint JNICALL on_object(jlong class_tag, jlong size, jlong *tag, jint length, void *data)
{
    struct graph *graph = data;
    struct type *type = &graph->types[graph_type_of(graph, class_tag)];
    type->objects++;
    if (!*tag && type->is_target) {
        *tag = TAG_UNSEEN;
        graph->unseen++;
    }
    return 0;
}

bool types_count(struct graph *graph)
{
    jvmtiEnv *jvmti = graph->jvmti;
    jvmtiHeapCallbacks callbacks = {.heap_iteration_callback = on_object};
    return AGENT_OK((*jvmti)->IterateThroughHeap(jvmti, 0, NULL, &callbacks, graph));
}

/* A count of the heap would include the garbage that the program has made since the collection. */
static void weigh(struct graph *graph, JNIEnv *jni, jclass *classes, jint count)
{
    jvmtiEnv *jvmti = graph->jvmti;
    struct agent_amount *amounts = agent_calloc(count + 1, sizeof *amounts);
    bool has_counted = amounts && agent_count_reachable(jni, classes, count, amounts);
    for (jint i = 0; has_counted && i < count; i++) {
        jlong tag;
        if (AGENT_OK((*jvmti)->GetTag(jvmti, classes[i], &tag)) && graph_is_class(graph, tag))
            graph->types[tag].bytes = amounts[i + 1].bytes;
    }
    free(amounts);
}

/* Deletes its local references before any walk, because a walk would take them for roots. */
bool types_list(struct graph *graph, JNIEnv *jni, bool with_bytes)
{
    jvmtiEnv *jvmti = graph->jvmti;
    jint count;
    if ((*jni)->PushLocalFrame(jni, 16) != JNI_OK)
        return false;
    jclass *classes = agent_loaded_classes(jvmti, jni, &count);
    graph->types = classes ? agent_calloc(count + 1, sizeof *graph->types) : NULL;
    graph->type_count = graph->types != NULL;
    for (jint i = 0; graph->types && i < count; i++)
        add_type(graph, jni, classes[i]);
    if (graph->types && with_bytes)
        weigh(graph, jni, classes, count);
    agent_release(jvmti, classes);
    (*jni)->PopLocalFrame(jni, NULL);
    return agent_check_jni(jni, "list the classes") && graph->types;
}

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

static bool choose_named(struct graph *graph, const char *typed)
{
    const char *nearest = "";
    int least = INT_MAX;
    bool found = false;
    for (struct type *type = graph->types + 1; type < graph->types + graph->type_count; type++) {
        int distance = 4 * agent_word_distance(simple_name(typed), simple_name(type->name)) +
                       agent_word_distance(typed, type->name) / 8;
        nearest = distance < least ? type->name : nearest;
        least = distance < least ? distance : least;
        if (is_named(type->name, typed))
            found = type->is_target = true;
    }
    if (!found)
        agent_report_error("no class %s is loaded (the nearest is %s)", typed, nearest);
    return found;
}

static bool choose_largest(struct graph *graph)
{
    struct type *largest = NULL;
    for (struct type *type = graph->types + 1; type < graph->types + graph->type_count; type++)
        largest = !type->is_target && (!largest || type->bytes > largest->bytes) ? type : largest;
    return largest && (largest->is_target = true);
}

bool types_choose(struct graph *graph, const char *names, bool loaders)
{
    bool found = loaders;
    char *list = names ? agent_modified_utf8(names) : NULL;
    if (names && !list)
        agent_out_of_memory();
    for (char *rest = list; rest;) {
        const char *item = agent_trim(strsep(&rest, ";"));
        found |= *item && choose_named(graph, item);
    }
    free(list);
    for (int i = 0; !names && !loaders && i < DEFAULT_TARGETS; i++)
        found |= choose_largest(graph);

    struct type *first = graph->types + 1, *end = graph->types + graph->type_count;
    for (struct type *type = first; type < end; type++) {
        type->is_target |= loaders && type->is_loader;
        graph->of_loaders |= type->is_target && type->is_loader;
    }
    /* A static field normally counts as a root. But if the question is why a class loader is still
     * alive, the chain must also show what holds the field's class. */
    for (struct type *type = first; type < end; type++) {
        type->is_root |= !graph->of_loaders;
        type->instance_leads = type->is_target;
    }
    return found;
}

void types_finish(struct graph *graph, JNIEnv *jni)
{
    for (size_t i = 1; i < graph->type_count; i++) {
        (*jni)->DeleteWeakGlobalRef(jni, graph->types[i].klass);
        free(graph->types[i].name);
    }
    free(graph->types);
}
