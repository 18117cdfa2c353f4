/* HotSpot's walk tells of no reference from an array class or from a class that is not linked, nor
 * of the fields of a Class object, such as its ClassValues. JDK 8 hides two more fields. */
#include <stdlib.h>
#include <string.h>

#include "graph.h"

/* 0 on failure. */
static jlong node_of(struct graph *graph, JNIEnv *jni, jobject object)
{
    jvmtiEnv *jvmti = graph->jvmti;
    jlong node = 0, type = 0;
    if (!AGENT_OK((*jvmti)->GetTag(jvmti, object, &node)) || node > 0)
        return node;
    jclass klass = (*jni)->GetObjectClass(jni, object);
    AGENT_OK((*jvmti)->GetTag(jvmti, klass, &type));
    (*jni)->DeleteLocalRef(jni, klass);
    if (!(node = graph_add_node(graph)) || !AGENT_OK((*jvmti)->SetTag(jvmti, object, node)))
        return 0;
    graph->nodes[node].type = graph_type_of(graph, type);
    return node;
}

/* `to` may be NULL. Deletes that local reference. */
static void add_edge(struct hidden *hidden, struct graph *graph, JNIEnv *jni, jlong from,
                     jobject to, struct edge edge)
{
    jvmtiEnv *jvmti = graph->jvmti;
    edge.to = to && from ? (uint32_t)node_of(graph, jni, to) : 0;
    if (edge.to)
        graph_add_edge(graph, from, edge);
    if (edge.to && !graph->nodes[edge.to].is_pinned &&
        agent_grow(&hidden->pins, &hidden->room, hidden->count + 1, sizeof(jobject)) &&
        (hidden->pins[hidden->count] = (*jni)->NewGlobalRef(jni, to))) {
        hidden->count++;
        graph->nodes[edge.to].is_pinned = true;
        AGENT_OK((*jvmti)->GetObjectSize(jvmti, to, &graph->nodes[edge.to].size));
    }
    (*jni)->DeleteLocalRef(jni, to);
}

static void add_class(struct hidden *hidden, struct graph *graph, JNIEnv *jni, jlong number,
                      jclass klass)
{
    jvmtiEnv *jvmti = graph->jvmti;
    jint status;
    jobject loader;
    if (AGENT_OK((*jvmti)->GetClassStatus(jvmti, klass, &status)) &&
        !(status & JVMTI_CLASS_STATUS_PREPARED) &&
        AGENT_OK((*jvmti)->GetClassLoader(jvmti, klass, &loader)) && loader) {
        add_edge(hidden, graph, jni, number, loader,
                 (struct edge){.kind = JVMTI_HEAP_REFERENCE_CLASS_LOADER});
        add_edge(hidden, graph, jni, number, (*jni)->GetSuperclass(jni, klass),
                 (struct edge){.kind = JVMTI_HEAP_REFERENCE_SUPERCLASS});
    }
    for (jint i = 0; i < hidden->class_field_count; i++) {
        const struct agent_field *field = &hidden->class_fields[i];
        if (!field->is_static && strchr("L[", *field->descriptor) &&
            strcmp(field->name, "classLoader") != 0)
            add_edge(hidden, graph, jni, number, (*jni)->GetObjectField(jni, klass, field->id),
                     (struct edge){.kind = CLASS_FIELD, .name = field->name});
    }
}

static jint JNICALL on_object(jlong class_tag, jlong size, jlong *tag, jint length, void *data)
{
    const struct graph *graph = data;
    if (!*tag && graph->types[graph_type_of(graph, class_tag)].hidden_field)
        *tag = TAG_HIDES;
    return 0;
}

/* JNI is shown the fields that JDK 8 hides from JVMTI. Both are of the type Object. */
static void add_hidden_fields(struct hidden *hidden, struct graph *graph, JNIEnv *jni)
{
    jvmtiEnv *jvmti = graph->jvmti;
    jint count;
    jobject *found;
    jvmtiHeapCallbacks callbacks = {.heap_iteration_callback = on_object};
    if (agent_java_version(jvmti) > 8)
        return;
    if (!AGENT_OK((*jvmti)->IterateThroughHeap(jvmti, 0, NULL, &callbacks, graph)) ||
        !AGENT_OK(
            (*jvmti)->GetObjectsWithTags(jvmti, 1, &(jlong){TAG_HIDES}, &count, &found, NULL))) {
        graph->failed = true; /* objects may still have TAG_HIDES, which no walk must meet */
        return;
    }
    agent_declare_references(jni, count);
    for (jint i = 0; i < count; i++) {
        jlong node = node_of(graph, jni, found[i]);
        graph->failed |= !node;
        const char *name = graph->types[graph->nodes[node].type].hidden_field;
        jclass klass = (*jni)->GetObjectClass(jni, found[i]);
        jfieldID id =
            name ? (*jni)->GetFieldID(jni, klass, strrchr(name, '.') + 1, "Ljava/lang/Object;") : 0;
        (*jni)->ExceptionClear(jni);
        if (id)
            add_edge(hidden, graph, jni, node, (*jni)->GetObjectField(jni, found[i], id),
                     (struct edge){.kind = HIDDEN_FIELD});
        (*jni)->DeleteLocalRef(jni, klass);
    }
    agent_release(jvmti, found);
}

/* Works in a JNI local frame of its own, because the walks would take any local references that are
 * left for roots. */
bool hidden_add_edges(struct hidden *hidden, struct graph *graph, JNIEnv *jni)
{
    if ((*jni)->PushLocalFrame(jni, 16) != JNI_OK)
        return false;
    add_hidden_fields(hidden, graph, jni);
    for (size_t i = 1; i < graph->type_count; i++) {
        jclass klass = (*jni)->NewLocalRef(jni, graph->types[i].klass);
        if (klass && !hidden->class_fields)
            hidden->class_fields = agent_class_fields(
                graph->jvmti, (*jni)->GetObjectClass(jni, klass), &hidden->class_field_count);
        if (klass && hidden->class_fields)
            add_class(hidden, graph, jni, (jlong)i, klass);
        (*jni)->DeleteLocalRef(jni, klass);
    }
    (*jni)->PopLocalFrame(jni, NULL);
    return !graph->failed;
}

void hidden_unpin(struct hidden *hidden, JNIEnv *jni)
{
    while (hidden->count > 0)
        (*jni)->DeleteGlobalRef(jni, hidden->pins[--hidden->count]);
}

void hidden_finish(struct hidden *hidden)
{
    free(hidden->pins);
    free(hidden->class_fields);
}
