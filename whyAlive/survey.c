/* The walk that fills the graph: it puts each object into a node, and tags a sample of them. */
#include "graph.h"

enum {
    LARGE_OBJECT = 256 << 10, /* bytes. Such an object would upset a crowd's average */
    SMALL_LEAF = 1024,        /* bytes */
    LEAVES_BEFORE_SAMPLE = 32,
    /* A chain with the same link this often, among so many, is a list or a tree. */
    REPEATS_TO_FOLD = 3,
    ANCESTORS_TO_SEARCH = 32,
    EDGES_FOR_EACH_MARK = 4
};

/* One reference. */
struct meeting {
    uint32_t from, link, type;
    jlong size;
};

/* Knuth's linear congruential generator, whose high bits are the better ones. */
static uint32_t next_random(struct graph *graph)
{
    graph->random = graph->random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)(graph->random >> 32);
}

/* Most objects are short strings and their arrays, and lead to nothing else. */
static bool is_small_leaf(const struct graph *graph, const struct meeting *meeting)
{
    const struct type *type = &graph->types->all[meeting->type];
    return type->is_leaf && meeting->size < SMALL_LEAF && !type->is_target;
}

/* The first few objects of each class are individuals. */
static bool is_individual(struct graph *graph, const struct meeting *meeting)
{
    const struct type *type = &graph->types->all[meeting->type];
    uint32_t *individuals = &graph->of_types[meeting->type].individuals;
    bool is_rare_target = type->is_target && type->in_heap.objects <= FEW_TARGETS;
    if (meeting->size >= LARGE_OBJECT || meeting->type == graph->types->of_classes)
        return true;
    if (*individuals >= (is_rare_target ? FEW_TARGETS : FEW) || is_small_leaf(graph, meeting) ||
        (*individuals > 0 && !type->is_target && !walk_has_room(&graph->walk)))
        return false;
    ++*individuals;
    return true;
}

static uint32_t context_of(const struct graph *graph, const struct meeting *meeting)
{
    const struct link_key *key = &graph->links[meeting->link].key;
    bool is_plumbing =
        key->kind == JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT ||
        (key->kind == JVMTI_HEAP_REFERENCE_FIELD && graph->types->all[key->type].is_plumbing);
    return is_plumbing ? graph->nodes[meeting->from].context : meeting->link;
}

/* A list or a tree stays in the crowds that it has, however deep it is. Returns such a crowd, or
 * 0. */
static uint32_t earlier_crowd(const struct graph *graph, const struct meeting *meeting)
{
    const struct node *nodes = graph->nodes;
    uint32_t at = meeting->from, nearest = 0, repeats = 0;
    if (!nodes[at].is_individual && nodes[at].type == meeting->type &&
        graph->links[meeting->link].key.kind == JVMTI_HEAP_REFERENCE_FIELD)
        return at;
    for (int i = 0; i < ANCESTORS_TO_SEARCH && !nodes[at].is_individual; i++) {
        if (nodes[at].link == meeting->link && nodes[at].type == meeting->type && !repeats++)
            nearest = at;
        at = nodes[at].parent;
    }
    return repeats >= REPEATS_TO_FOLD ? nearest : 0;
}

static uint32_t add_crowd(struct graph *graph, const struct meeting *meeting)
{
    uint32_t first_sample = is_small_leaf(graph, meeting) ? LEAVES_BEFORE_SAMPLE : 1;
    return graph_add_node(graph, (struct node){.type = meeting->type,
                                               .parent = meeting->from,
                                               .link = meeting->link,
                                               .context = context_of(graph, meeting),
                                               .stride = first_sample,
                                               .until_sample = first_sample});
}

/* An irregular graph, such as a compiler's, has too many chains for a crowd each. When the room is
 * used up, the chains that have the same context share their crowds. */
static uint32_t mixed_crowd(struct graph *graph, const struct meeting *meeting)
{
    uint32_t key[] = {context_of(graph, meeting), meeting->link, meeting->type};
    uint32_t *crowd = agent_table_put(&graph->mixed, key, sizeof key, sizeof *crowd);
    graph->walk.failed |= !crowd;
    if (crowd && *crowd)
        graph->nodes[*crowd].is_mixed = true;
    else if (crowd)
        *crowd = add_crowd(graph, meeting);
    return crowd ? *crowd : 0;
}

/* 0 on failure. */
static uint32_t crowd_for(struct graph *graph, const struct meeting *meeting)
{
    struct edge *edge = graph_edge(graph, meeting->from, meeting->link, meeting->type);
    if (edge && !edge->to && !(edge->to = earlier_crowd(graph, meeting)))
        edge->to =
            walk_has_room(&graph->walk) ? add_crowd(graph, meeting) : mixed_crowd(graph, meeting);
    return edge ? edge->to : 0;
}

/* A crowd of n gets a sample of about twice the root of n. The strides are random, so that they
 * cannot keep step with a pattern in the data. */
static uint32_t next_stride(struct graph *graph, uint32_t references)
{
    uint32_t root = 1;
    while (root < references / root)
        root *= 2;
    return 1 + next_random(graph) % (root * (walk_has_room(&graph->walk) ? 2 : 16));
}

/* Returns the object's tag, which is 0 unless the object is one of the sample.
 *
 * A sample that the walk never visits had been visited before, as a member of another crowd, and
 * so, probably, had the others of its stride. The crowd therefore expects a stride's objects only
 * once their sample is visited. It may be two strides ahead of that. */
static jlong join_crowd(struct graph *graph, uint32_t crowd, const struct meeting *meeting)
{
    struct node *node = &graph->nodes[crowd];
    struct group *group = &graph->walk.groups[crowd];
    node->references++;
    if (node->references == 1)
        group->expected += 2 * (int64_t)node->stride;
    if (--node->until_sample > 0)
        return 0;
    uint32_t weight = node->stride;
    node->stride = node->until_sample = next_stride(graph, node->references);
    if (node->stride > node->longest_stride) {
        group->expected += 2 * (int64_t)(node->stride - node->longest_stride);
        node->longest_stride = node->stride;
    }
    struct mark mark = {.group = crowd, .weight = weight, .from = meeting->from};
    mark.link = meeting->link;
    return walk_add_mark(&graph->walk, mark);
}

/* Which lane of a crowd the referrer is in is not known, so the edge gets one by chance. An edge to
 * a sample that has other references too is left out if there are too many edges. */
static void add_edge_to_mark(struct graph *graph, const struct meeting *meeting, jlong tag)
{
    const struct mark *mark = &graph->walk.marks[tag];
    struct node *node = &graph->nodes[mark->group];
    bool is_spare = mark->is_accepted && !node->is_individual;
    bool is_thread_root = graph->links[meeting->link].key.kind == JVMTI_HEAP_REFERENCE_THREAD;
    node->is_thread |= is_thread_root && (node->is_individual || node->link == meeting->link);
    if (!mark->weight || (node->is_thread && !is_thread_root) ||
        (is_spare && graph->edge_count > EDGES_FOR_EACH_MARK * graph->walk.mark_count))
        return;
    struct edge *edge = graph_edge(graph, meeting->from, meeting->link, MARKED + (uint32_t)tag);
    if (edge)
        edge->lanes |= UINT64_C(2) << next_random(graph) % LANE_COUNT;
}

/* Only some of a crowd's objects may have a field set. The crowd's sample shows which. Until the
 * survey ends, an edge's `sources` is the last sample that was noted for the edge. */
static void note_use(struct graph *graph, const struct meeting *meeting, jlong referrer)
{
    if (!graph->walk.marks[referrer].weight || graph->nodes[meeting->from].is_individual)
        return;
    struct edge *edge = graph_edge(graph, meeting->from, meeting->link, meeting->type);
    if (!edge || edge->sources == (uint64_t)referrer ||
        !agent_grow(&graph->uses, &graph->use_room, graph->use_count + 1, sizeof *graph->uses))
        return;
    edge->sources = (uint64_t)referrer;
    graph->uses[graph->use_count++] =
        (struct use){(uint32_t)(edge - graph->edges), (uint32_t)referrer};
}

static jint meet(struct graph *graph, const struct meeting *meeting, jlong *tag)
{
    uint32_t crowd = 0;
    if (*tag == 0 && is_individual(graph, meeting)) {
        *tag = graph_add_individual(graph, meeting->type, meeting->from, meeting->link);
        if (*tag)
            graph->nodes[graph->walk.marks[*tag].group].context = context_of(graph, meeting);
    } else if (*tag == 0 && (crowd = crowd_for(graph, meeting))) {
        *tag = join_crowd(graph, crowd, meeting);
    }
    if (*tag)
        add_edge_to_mark(graph, meeting, *tag);
    return graph->walk.failed ? JVMTI_VISIT_ABORT
                              : walk_follow(&graph->walk, meeting->type, meeting->size, tag, crowd);
}

/* A chain to a loader names its thread, which is then the culprit. Without the name, other chains
 * group across the threads of a pool. */
static uint32_t link_from_root(struct graph *graph, jvmtiHeapReferenceKind kind,
                               const jvmtiHeapReferenceInfo *info, uint32_t type, jlong *tag)
{
    struct link_key key = key_of_root(graph, &graph->walk, kind, info);
    if (kind == JVMTI_HEAP_REFERENCE_THREAD && graph->types->of_loaders)
        key.index = *tag = *tag ? *tag : graph_add_individual(graph, type, ROOT, 0);
    return link_for(graph, key);
}

static jint JNICALL on_reference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
                                 jlong class_tag, jlong referrer_class_tag, jlong size, jlong *tag,
                                 jlong *referrer_tag, jint length, void *data)
{
    struct walk *walk = data;
    struct graph *graph = walk->context;
    const struct types *types = graph->types;
    if (!walk_step(walk, kind, info, referrer_class_tag, referrer_tag))
        return JVMTI_VISIT_ABORT;
    struct meeting meeting = {.type = type_of(types, class_tag), .size = size};
    if (types->all[type_of(types, *tag)].is_permanent || walk_owns_root(walk, kind, *tag))
        return walk_follow(walk, meeting.type, size, tag, 0); /* the graph has the edge already */

    if (graph->skips_leaves && types->all[meeting.type].is_leaf)
        return 0;

    uint32_t owner = type_of(types, referrer_class_tag);
    if (kind == JVMTI_HEAP_REFERENCE_FIELD && !graph->follows_weak &&
        rank_of_field(&types->all[owner], info->field.index) == WEAKLY)
        return 0; /* not this way */
    if (*tag == TAG_UNSEEN) {
        graph->unseen--;
        *tag = 0;
    }
    if (referrer_tag) {
        owner = owner == types->of_classes ? type_of(types, *referrer_tag) : owner;
        meeting.from = walk->visiting;
        meeting.link = link_from_object(graph, kind, owner, info);
    } else {
        meeting.link = link_from_root(graph, kind, info, meeting.type, tag);
    }
    if (walk->failed)
        return JVMTI_VISIT_ABORT;
    graph->links[meeting.link].references++;
    if (referrer_tag && walk->visiting_tag > 0)
        note_use(graph, &meeting, walk->visiting_tag);
    return meet(graph, &meeting, tag);
}

bool survey(struct graph *graph, JNIEnv *jni, bool needs_all_bytes)
{
    const struct types *types = graph->types;
    graph->skips_leaves = !needs_all_bytes;
    for (const struct type *type = types->all; type < types->all + types->count; type++)
        graph->skips_leaves &= !type->is_target || !type->is_leaf;
    hidden_pin(graph, &graph->walk, jni, NULL);
    bool ok = walk_run(&graph->walk, jni, on_reference, graph);
    hidden_unpin(&graph->hidden, jni);
    graph->locals.is_past_survey = true;
    return ok;
}
