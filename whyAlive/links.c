/* Numbers each kind of reference that the survey meets. This runs in the walk's callback, so it
 * cannot ask the JVM for names: names.c does that afterwards. */
#include <string.h>

#include "graph.h"

static enum rank rank_of(const struct types *types, struct link_key key)
{
    const struct type *type = &types->all[key.type];
    bool begins_chain = type->is_permanent || !types->of_loaders;
    switch (key.kind) {
    case JVMTI_HEAP_REFERENCE_FIELD:
        return rank_of_field(type, (jint)key.index);
    case JVMTI_HEAP_REFERENCE_STATIC_FIELD:
    case JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT:
    case HIDDEN_FIELD:
    case PERMANENT_CLASS:
    case OTHER_CLASS:
        return BY_STATIC;
    }
    if (key.kind < JVMTI_HEAP_REFERENCE_JNI_GLOBAL || key.kind == CLASS_FIELD)
        return begins_chain ? BY_OTHER_ROOT : BY_STATIC;
    return key.is_passing ? IN_PASSING : BY_OTHER_ROOT;
}

uint32_t link_for(struct graph *graph, struct link_key key)
{
    uint32_t *number = agent_table_put(&graph->links_by_key, &key, sizeof key, sizeof *number);
    if (number && !*number &&
        agent_grow(&graph->links, &graph->link_room, graph->link_count + 1, sizeof(struct link))) {
        *number = (uint32_t)graph->link_count++;
        graph->links[*number] = (struct link){key, .rank = rank_of(graph->types, key)};
    }
    graph->walk.failed |= !number || !*number;
    return number ? *number : 0;
}

const struct link *link_if_known(const struct graph *graph, struct link_key key)
{
    const uint32_t *number = agent_table_find(&graph->links_by_key, &key, sizeof key);
    return number ? &graph->links[*number] : NULL;
}

uint32_t link_from_object(struct graph *graph, jvmtiHeapReferenceKind kind, uint32_t type,
                          const jvmtiHeapReferenceInfo *info)
{
    bool is_field = kind == JVMTI_HEAP_REFERENCE_FIELD || kind == JVMTI_HEAP_REFERENCE_STATIC_FIELD;
    jint index = is_field ? info->field.index : 0;
    size_t place = is_field ? FIRST_FIELD_PLACE + (size_t)index : (size_t)kind;
    struct of_type *known = &graph->of_types[type];
    size_t room = known->link_room;
    if (place >= room) {
        graph->walk.failed |=
            !agent_grow(&known->links, &known->link_room, place + 1, sizeof *known->links);
        if (graph->walk.failed)
            return 0;
        memset(known->links + room, 0, (known->link_room - room) * sizeof *known->links);
    }
    if (!known->links[place])
        known->links[place] = link_for(graph, (struct link_key){kind, type, .index = index});
    return known->links[place];
}

/* `info` is valid for some kinds only. */
struct link_key key_of_root(const struct graph *graph, const struct walk *walk,
                            jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info)
{
    struct link_key key = {.kind = kind};
    key.is_passing = !root_lasts(&graph->locals, walk, kind, info);
    if (kind == JVMTI_HEAP_REFERENCE_STACK_LOCAL) {
        key.of = info->stack_local.method;
        key.index = key.is_passing ? info->stack_local.slot : 0;
    } else if (kind == JVMTI_HEAP_REFERENCE_JNI_LOCAL) {
        key.of = info->jni_local.method;
    }
    return key;
}
