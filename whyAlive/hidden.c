/* HotSpot's walk tells of no reference from an array class or from a class that is not linked, nor
 * of the fields of a Class object, such as its ClassValues. JDK 8 hides two more fields. */
#include <stdlib.h>
#include <string.h>

#include "graph.h"

enum {
    TAG_HIDES = -2, /* an object that has a hidden_field */
    MOST_HIDING = 5000
};

/* Makes the object an individual, unless it is one. Returns its tag, or 0 on failure. */
static jlong individual_for(struct graph *graph, JNIEnv *jni, jobject object)
{
    jvmtiEnv *jvmti = graph->walk.jvmti;
    jlong tag = 0, class_tag = 0;
    if (!AGENT_OK((*jvmti)->GetTag(jvmti, object, &tag)) || tag > 0)
        return tag;
    jclass klass = (*jni)->GetObjectClass(jni, object);
    AGENT_OK((*jvmti)->GetTag(jvmti, klass, &class_tag));
    (*jni)->DeleteLocalRef(jni, klass);
    tag = graph_add_individual(graph, type_of(graph->types, class_tag), ROOT, 0);
    return tag && AGENT_OK((*jvmti)->SetTag(jvmti, object, tag)) ? tag : 0;
}

/* `to` may be NULL. Deletes that local reference. */
static void add_edge(struct graph *graph, JNIEnv *jni, uint32_t from, jobject to,
                     struct link_key key)
{
    struct hidden *hidden = &graph->hidden;
    jlong tag = to ? individual_for(graph, jni, to) : 0;
    bool is_needed = tag && !graph->types->all[type_of(graph->types, tag)].is_permanent;
    uint32_t link = is_needed ? link_for(graph, key) : 0;
    struct edge *edge = link ? graph_edge(graph, from, link, MARKED + (uint32_t)tag) : NULL;
    if (edge) {
        struct mark *mark = &graph->walk.marks[tag];
        edge->lanes = ALL_LANES;
        graph->links[link].references++;
        if (!mark->is_pinned &&
            agent_grow(&hidden->pins, &hidden->room, hidden->count + 1, sizeof(struct pin))) {
            hidden->pins[hidden->count++] =
                (struct pin){(*jni)->NewWeakGlobalRef(jni, to), .node = mark->group};
            mark->is_pinned = true;
        }
    }
    (*jni)->DeleteLocalRef(jni, to);
}

/* Most classes have a name, a module and a loader. Those are small, or the walk meets them in
 * other ways, and an edge for each would double the size of the graph. */
static bool leads_further(const struct agent_field *field)
{
    return !field->is_static && strchr("L[", *field->descriptor) &&
           strcmp(field->descriptor, "Ljava/lang/String;") != 0 &&
           strcmp(field->descriptor, "Ljava/lang/Module;") != 0 &&
           strcmp(field->name, "classLoader") != 0 && strcmp(field->name, "protectionDomain") != 0;
}

static void add_class(struct graph *graph, JNIEnv *jni, uint32_t number, jclass klass)
{
    jvmtiEnv *jvmti = graph->walk.jvmti;
    jint status;
    jobject loader;
    if (!graph->types->all[number].is_permanent &&
        AGENT_OK((*jvmti)->GetClassStatus(jvmti, klass, &status)) &&
        !(status & JVMTI_CLASS_STATUS_PREPARED) &&
        AGENT_OK((*jvmti)->GetClassLoader(jvmti, klass, &loader))) {
        add_edge(graph, jni, number, loader,
                 (struct link_key){JVMTI_HEAP_REFERENCE_CLASS_LOADER, .type = number});
        add_edge(graph, jni, number, (*jni)->GetSuperclass(jni, klass),
                 (struct link_key){JVMTI_HEAP_REFERENCE_SUPERCLASS, .type = number});
    }
    for (jint i = 0; i < graph->hidden.class_field_count; i++) {
        const struct agent_field *field = &graph->hidden.class_fields[i];
        if (leads_further(field))
            add_edge(graph, jni, number, (*jni)->GetObjectField(jni, klass, field->id),
                     (struct link_key){CLASS_FIELD, number, .of = field->name});
    }
}

struct hiding {
    struct graph *graph;
    int count;
};

static jint JNICALL on_object(jlong class_tag, jlong size, jlong *tag, jint length, void *data)
{
    struct hiding *hiding = data;
    struct graph *graph = hiding->graph;
    if (!*tag && graph->types->all[type_of(graph->types, class_tag)].hidden_field) {
        if (hiding->count++ < MOST_HIDING)
            *tag = TAG_HIDES;
        else
            graph->hidden.is_incomplete = true;
    }
    return walk_is_overdue(&graph->walk) ? JVMTI_VISIT_ABORT : 0;
}

/* JNI is shown the fields that JDK 8 hides from JVMTI. Both are of the type Object. */
static void add_hidden_fields(struct graph *graph, JNIEnv *jni)
{
    struct walk *walk = &graph->walk;
    jvmtiEnv *jvmti = walk->jvmti;
    jint count;
    jobject *found;
    jvmtiHeapCallbacks callbacks = {.heap_iteration_callback = on_object};
    if (agent_java_version(jvmti) > 8)
        return;
    walk_start_clock(walk);
    struct hiding hiding = {.graph = graph};
    if (!AGENT_OK((*jvmti)->IterateThroughHeap(jvmti, 0, NULL, &callbacks, &hiding)) ||
        !AGENT_OK(
            (*jvmti)->GetObjectsWithTags(jvmti, 1, &(jlong){TAG_HIDES}, &count, &found, NULL))) {
        walk->failed = true; /* objects may still have TAG_HIDES, which no walk must meet */
        return;
    }
    graph->hidden.is_incomplete |= walk->is_cut_short;
    agent_declare_references(jni, count);
    for (jint i = 0; !walk->failed && i < count; i++) {
        jlong tag = individual_for(graph, jni, found[i]);
        walk->failed |= !tag;
        uint32_t node = walk->marks[tag].group, type = graph->nodes[node].type;
        const char *name = graph->types->all[type].hidden_field;
        jclass klass = (*jni)->GetObjectClass(jni, found[i]);
        jfieldID id =
            name ? (*jni)->GetFieldID(jni, klass, strrchr(name, '.') + 1, "Ljava/lang/Object;") : 0;
        (*jni)->ExceptionClear(jni);
        if (id)
            add_edge(graph, jni, node, (*jni)->GetObjectField(jni, found[i], id),
                     (struct link_key){HIDDEN_FIELD, .type = type});
        (*jni)->DeleteLocalRef(jni, klass);
    }
    agent_release(jvmti, found);
}

/* Works in a JNI local frame of its own, because a walk would take any local references that are
 * left for roots. */
bool hidden_add_edges(struct graph *graph, JNIEnv *jni)
{
    struct hidden *hidden = &graph->hidden;
    const struct types *types = graph->types;
    if ((*jni)->PushLocalFrame(jni, 16) != JNI_OK)
        return agent_check_jni(jni, "read the fields of the classes");
    add_hidden_fields(graph, jni);
    jclass of_classes = (*jni)->NewLocalRef(jni, types->all[types->of_classes].klass);
    hidden->class_fields = agent_class_fields(types->jvmti, of_classes, &hidden->class_field_count);
    for (uint32_t i = 1; i < types->count; i++) {
        jclass klass = (*jni)->NewLocalRef(jni, types->all[i].klass);
        if (klass)
            add_class(graph, jni, i, klass);
        (*jni)->DeleteLocalRef(jni, klass);
    }
    (*jni)->PopLocalFrame(jni, NULL);
    return agent_check_jni(jni, "read the fields of the classes") && !graph->walk.failed;
}

/* In the survey each pinned object has a mark already. Any other walk counts by class. */
void hidden_pin(struct graph *graph, struct walk *walk, JNIEnv *jni, const bool *is_wanted)
{
    jvmtiEnv *jvmti = walk->jvmti;
    struct hidden *hidden = &graph->hidden;
    for (struct pin *pin = hidden->pins; pin < hidden->pins + hidden->count; pin++) {
        jlong tag;
        if ((is_wanted && !is_wanted[pin->node]) ||
            !(pin->global = (*jni)->NewGlobalRef(jni, pin->object)) ||
            !AGENT_OK((*jvmti)->GetTag(jvmti, pin->global, &tag)))
            continue;
        if (!tag &&
            (tag = walk_add_mark(walk, (struct mark){.group = graph->nodes[pin->node].type})))
            AGENT_OK((*jvmti)->SetTag(jvmti, pin->global, tag));
        walk->marks[tag].is_pinned = true;
    }
}

void hidden_unpin(struct hidden *hidden, JNIEnv *jni)
{
    for (struct pin *pin = hidden->pins; pin < hidden->pins + hidden->count; pin++) {
        if (pin->global)
            (*jni)->DeleteGlobalRef(jni, pin->global);
        pin->global = NULL;
    }
}

void hidden_finish(struct hidden *hidden, JNIEnv *jni)
{
    for (struct pin *pin = hidden->pins; pin < hidden->pins + hidden->count; pin++) {
        if (pin->object)
            (*jni)->DeleteWeakGlobalRef(jni, pin->object);
    }
    free(hidden->pins);
    free(hidden->class_fields);
}
