/* HotSpot walks depth first, so what it visits just after a static field's object lies under that
 * field. A marker now and then shows when the walk has come back from another field. JVMTI promises
 * no order, but a wrong guess costs only time: the targets are counted afterwards. */
#include "graph.h"

enum {
    LARGE = 1000000, /* objects to tag */
    MOST_SUSPECTS = 8,
    MARKER_GAP = 512
};

/* A field's own object has the odd tag, and its markers the even one. */
static jlong tag_for(size_t current, bool is_own)
{
    return -(jlong)(2 * current + is_own);
}

void suspects_note(struct suspects *suspects, struct graph *graph, jint static_index,
                   jlong class_tag, jlong *tag, const jlong *referrer_tag)
{
    if (referrer_tag && *referrer_tag < 0)
        suspects->current = (size_t)(-*referrer_tag / 2);
    if (suspects->current && graph->types[graph_type_of(graph, class_tag)].is_target)
        suspects->all[suspects->current - 1].has_targets = true;
    if (*tag || !referrer_tag)
        return;
    if (static_index >= 0 && *referrer_tag > 0 &&
        agent_grow(&suspects->all, &suspects->room, suspects->count + 1, sizeof *suspects->all)) {
        suspects->all[suspects->count++] = (struct suspect){*referrer_tag, static_index, false};
        *tag = tag_for(suspects->count, true);
    } else if (suspects->current && ++suspects->references % MARKER_GAP == 0) {
        *tag = tag_for(suspects->current, false);
    }
}

static bool is_worth_trying(const struct suspects *suspects, const struct graph *graph)
{
    int64_t to_tag = 0, fields = 0;
    for (size_t i = 1; i < graph->type_count; i++)
        to_tag += graph->types[i].instance_leads ? graph->types[i].objects : 0;
    for (size_t i = 0; i < suspects->count; i++)
        fields += suspects->all[i].has_targets;
    return !graph->of_loaders && to_tag > LARGE && fields <= MOST_SUSPECTS;
}

static bool has_all_targets(const struct graph *graph)
{
    int64_t missing = 0;
    for (size_t i = 1; i < graph->type_count; i++)
        missing += graph->types[i].is_target ? graph->types[i].objects : 0;
    for (size_t i = graph->type_count; i < graph->node_count; i++)
        missing -= graph->nodes[i].size && graph->types[graph->nodes[i].type].is_target;
    return missing <= 0;
}

/* Makes a node of a suspect field's object, and returns the object or NULL. */
static jobject add_field(struct graph *graph, JNIEnv *jni, const struct suspect *suspect, jlong tag)
{
    jvmtiEnv *jvmti = graph->jvmti;
    jint count = 0;
    jobject *found = NULL;
    AGENT_OK((*jvmti)->GetObjectsWithTags(jvmti, 1, &tag, &count, &found, NULL));
    jobject object = count > 0 ? found[0] : NULL;
    agent_release(jvmti, found);
    jlong type = 0, node = 0;
    if (object && AGENT_OK((*jvmti)->GetTag(jvmti, (*jni)->GetObjectClass(jni, object), &type)) &&
        graph_is_class(graph, type) && !graph->types[type].is_reference)
        node = graph_add_node(graph);
    if (!node || !AGENT_OK((*jvmti)->SetTag(jvmti, object, node)))
        return NULL;
    graph->nodes[node].type = (uint32_t)type;
    AGENT_OK((*jvmti)->GetObjectSize(jvmti, object, &graph->nodes[node].size));
    struct edge edge = {.to = (uint32_t)node, .kind = JVMTI_HEAP_REFERENCE_STATIC_FIELD};
    edge.index = suspect->index;
    graph_add_edge(graph, suspect->holder, edge);
    return object;
}

bool suspects_explain(const struct suspects *suspects, struct graph *graph, JNIEnv *jni,
                      bool (*walk)(struct graph *graph, jobject from))
{
    /* Use a JNI local frame, or a later walk would take these local references for roots. */
    if (!is_worth_trying(suspects, graph) || (*jni)->PushLocalFrame(jni, 32) != JNI_OK)
        return false;
    jobject objects[MOST_SUSPECTS];
    size_t count = 0;
    for (size_t i = 0; i < suspects->count; i++) {
        if (suspects->all[i].has_targets)
            objects[count++] = add_field(graph, jni, &suspects->all[i], tag_for(i + 1, true));
    }
    for (size_t i = 0; i < count; i++) {
        if (objects[i])
            walk(graph, objects[i]);
    }
    (*jni)->PopLocalFrame(jni, NULL);
    return !graph->failed && has_all_targets(graph);
}
