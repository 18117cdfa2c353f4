#include <stdlib.h>

#include "walk.h"

enum {
    STEPS_BETWEEN_LOOKS = 4096, /* at the clock */

    /* A mark or a group costs about 150 bytes, and the time of ten visits. A walk starts with
     * enough for the small objects that come with the loaded classes, and earns more as it goes. */
    FIRST_ROOM = 10000,
    ROOM_FOR_A_CLASS = 20,
    OBJECTS_TO_EARN_ONE = 40,
    BYTES_TO_EARN_ONE = 4000,
    LARGE_ARRAY = 16384, /* bytes */

    TAGS_TO_GROW = 5500, /* see needs_mark */
    OLD_TAGS_TO_GROW = 20000
};

jlong walk_add_mark(struct walk *walk, struct mark mark)
{
    walk->failed |= !agent_grow(&walk->marks, &walk->mark_room, walk->mark_count + 1, sizeof mark);
    if (walk->failed)
        return 0;
    walk->marks[walk->mark_count] = mark;
    return (jlong)walk->mark_count++;
}

uint32_t walk_add_group(struct walk *walk)
{
    walk->failed |=
        !agent_grow(&walk->groups, &walk->group_room, walk->group_count + 1, sizeof *walk->groups);
    if (walk->failed)
        return 0;
    walk->groups[walk->group_count] = (struct group){0};
    return (uint32_t)walk->group_count++;
}

bool walk_has_room(const struct walk *walk)
{
    int64_t spent = (int64_t)(walk->mark_count + walk->group_count) - (int64_t)walk->first_cost;
    int64_t beyond = spent - FIRST_ROOM - (int64_t)ROOM_FOR_A_CLASS * walk->types->count;
    return beyond * OBJECTS_TO_EARN_ONE < walk->total.objects &&
           beyond * BYTES_TO_EARN_ONE < walk->total.bytes;
}

bool walk_init(struct walk *walk, const struct types *types, JNIEnv *jni, int64_t longest_pause)
{
    jvmtiEnv *jvmti = agent_tag_env(jni);
    *walk = (struct walk){.types = types, .jvmti = jvmti, .longest_pause = longest_pause};
    walk->pending.waiting = agent_calloc(types->count, sizeof *walk->pending.waiting);
    walk->fewest_marks = agent_java_version(types->jvmti) < 16 ? OLD_TAGS_TO_GROW : TAGS_TO_GROW;
    walk->failed = !jvmti || !walk->pending.waiting;
    for (uint32_t i = 0; !walk->failed && i < types->count; i++) {
        walk_add_mark(walk, (struct mark){.group = types->of_classes});
        walk_add_group(walk);
        jclass klass = i ? (*jni)->NewLocalRef(jni, types->all[i].klass) : NULL;
        walk->failed |= klass && !AGENT_OK((*jvmti)->SetTag(jvmti, klass, i));
        (*jni)->DeleteLocalRef(jni, klass);
    }
    return !walk->failed;
}

void walk_finish(struct walk *walk)
{
    if (walk->jvmti)
        AGENT_OK((*walk->jvmti)->DisposeEnvironment(walk->jvmti));
    free(walk->pending.entries);
    free(walk->pending.waiting);
    free(walk->marks);
    free(walk->groups);
    *walk = (struct walk){0};
}

void walk_start_clock(struct walk *walk)
{
    walk->deadline = agent_now() + walk->longest_pause;
    walk->is_cut_short = false;
}

bool walk_is_overdue(struct walk *walk)
{
    if (++walk->steps % STEPS_BETWEEN_LOOKS == 0 && agent_now() > walk->deadline)
        walk->is_cut_short = true;
    return walk->is_cut_short;
}

static void count(struct walk *walk, uint32_t group, jlong size)
{
    agent_amount_add(&walk->groups[group].visited, (struct agent_amount){1, size});
    agent_amount_add(&walk->total, (struct agent_amount){1, size});
}

static void count_mark(struct walk *walk, struct mark *mark)
{
    if (mark->is_counted)
        return;
    mark->is_counted = true;
    walk->groups[mark->group].expected += mark->weight;
    count(walk, mark->group, mark->size);
}

/* `known_size` is 0 unless the callback has the object's size. */
static void visit(struct walk *walk, uint32_t type, jlong tag, jlong known_size)
{
    jlong size;
    walk->visiting_tag = tag;
    if (tag > 0) {
        struct mark *mark = &walk->marks[tag];
        pending_go_back(&walk->pending, mark->height);
        walk->visiting = mark->group;
        count_mark(walk, mark);
    } else if (pending_pop(&walk->pending, walk->groups, type, &walk->visiting, &size)) {
        count(walk, walk->visiting, known_size ? known_size : size);
    } else if (!walk->failed) {
        walk->failed = true;
        agent_fail("This JVM does not walk the heap in the order that whyAlive relies on");
    }
}

/* The locals of a virtual thread that is not running come as roots, at the start of the thread's
 * visit. All other roots come before any visit, and the stacks first. */
static void step_from_root(struct walk *walk, jvmtiHeapReferenceKind kind,
                           const jvmtiHeapReferenceInfo *info)
{
    bool is_local =
        kind == JVMTI_HEAP_REFERENCE_STACK_LOCAL || kind == JVMTI_HEAP_REFERENCE_JNI_LOCAL;
    walk->is_past_stacks |= kind == JVMTI_HEAP_REFERENCE_JNI_GLOBAL;
    if (is_local && walk->is_past_stacks && !walk->is_in_virtual_thread) {
        walk->is_in_virtual_thread = walk->has_virtual_threads = true;
        jlong tag = kind == JVMTI_HEAP_REFERENCE_STACK_LOCAL ? info->stack_local.thread_tag
                                                             : info->jni_local.thread_tag;
        visit(walk, walk->types->of_virtual_threads, tag, 0);
    }
}

/* An object's first reference is the one to its class. A Class object has no such reference, but
 * always has a tag. */
bool walk_step(struct walk *walk, jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
               jlong referrer_class_tag, const jlong *referrer_tag)
{
    uint32_t type = type_of(walk->types, referrer_class_tag);
    if (!referrer_tag) {
        step_from_root(walk, kind, info);
    } else if (kind == JVMTI_HEAP_REFERENCE_CLASS) {
        if (!walk->types->all[type].is_primitive_array && !walk->is_in_virtual_thread)
            visit(walk, type, *referrer_tag, 0);
        walk->is_in_virtual_thread = false;
    } else if (type == walk->types->of_classes && *referrer_tag != walk->visiting_tag) {
        visit(walk, type, *referrer_tag, 0);
    }
    return !walk_is_overdue(walk) && !walk->failed;
}

/* Comes once for each array of primitives, with its size. */
static jint JNICALL on_primitive_array(jlong class_tag, jlong size, jlong *tag, jint length,
                                       jvmtiPrimitiveType element, const void *elements, void *data)
{
    struct walk *walk = data;
    visit(walk, type_of(walk->types, class_tag), *tag, size);
    return 0;
}

bool walk_owns_root(struct walk *walk, jvmtiHeapReferenceKind kind, jlong tag)
{
    if (kind != JVMTI_HEAP_REFERENCE_JNI_GLOBAL || tag <= 0 || !walk->marks[tag].is_pinned)
        return false;
    walk->marks[tag].is_pinned = false;
    return true;
}

/* HotSpot looks up both ends of each reference in its table of tags, which it lets become five
 * times too full before it first enlarges the table. So a walk with a thousand tags is much slower
 * than a walk with enough tags to enlarge the table, and the first objects get a tag for that. */
static bool needs_mark(const struct walk *walk, uint32_t type, jlong size)
{
    return walk->mark_count < walk->fewest_marks || type == walk->types->of_classes ||
           (!pending_fits(&walk->pending, type, size) &&
            (size >= LARGE_ARRAY || walk_has_room(walk)));
}

jint walk_follow(struct walk *walk, uint32_t type, jlong size, jlong *tag, uint32_t group)
{
    if (*tag == 0) {
        jlong kept_size = walk->types->all[type].is_primitive_array ? 0 : size;
        if (!needs_mark(walk, type, kept_size)) {
            walk->failed |= !pending_push(&walk->pending, type, group, kept_size);
            return JVMTI_VISIT_OBJECTS;
        }
        if (!(*tag = walk_add_mark(walk, (struct mark){.group = group})))
            return JVMTI_VISIT_ABORT;
    }
    struct mark *mark = &walk->marks[*tag];
    if (mark->is_accepted)
        return 0; /* a second push would make `height` wrong */
    mark->is_accepted = true;
    mark->size = size;
    mark->height = (uint32_t)pending_height(&walk->pending);
    if (type == walk->types->of_classes)
        count_mark(walk, mark); /* some classes have no reference that would show their visit */
    return JVMTI_VISIT_OBJECTS;
}

/* The JVM keeps a permanent class in ways that a walk does not always show, so each gets a global
 * reference. Otherwise a class would seem to be retained by its own instances. */
bool walk_run(struct walk *walk, JNIEnv *jni, jvmtiHeapReferenceCallback on_reference,
              void *context)
{
    jvmtiEnv *jvmti = walk->jvmti;
    const struct types *types = walk->types;
    jobject *roots = agent_calloc(types->count, sizeof(jobject));
    if (!roots)
        return false;
    for (uint32_t i = 1; i < types->count; i++) {
        if (types->all[i].is_permanent) {
            roots[i] = (*jni)->NewGlobalRef(jni, types->all[i].klass);
            walk->marks[i].is_pinned = true;
        }
    }

    jvmtiHeapCallbacks callbacks = {.heap_reference_callback = on_reference,
                                    .array_primitive_value_callback = on_primitive_array};
    walk->context = context;
    walk->first_cost = walk->mark_count + walk->group_count + walk->fewest_marks;
    walk_start_clock(walk);
    walk->failed |= !AGENT_OK(
        (*jvmti)->FollowReferences(jvmti, 0, NULL, NULL /* from the roots */, &callbacks, walk));
    pending_go_back(&walk->pending, 0);

    for (uint32_t i = 1; i < types->count; i++) {
        if (roots[i])
            (*jni)->DeleteGlobalRef(jni, roots[i]);
    }
    free(roots);
    return !walk->failed;
}
