/* Prepares a walk of the heap, and passes the walk's results to the text or the binary format. */
#include <stdlib.h>
#include <string.h>

#include "dump.h"
#include "output/output.h"
#include "output/threads.h"
#include "output/traces.h"
#include "sites.h"

enum {
    RECENT_CLASSES = 256
};

static struct dumped_thread *thread_for(struct dump *dump, jlong tid)
{
    return agent_table_put(&dump->threads, &tid, sizeof tid, sizeof(struct dumped_thread));
}

/* Threads keep the ids of their THREAD START lines. */
static void mark_threads(struct dump *dump, JNIEnv *jni)
{
    size_t count;
    struct thread *known = threads_list(jni, &count);
    for (const struct thread *thread = known; thread < known + count; thread++) {
        const struct object *object =
            thread->handle ? walk_mark(&dump->walk, thread->handle, thread->id) : NULL;
        if (!object)
            continue;
        struct dumped_thread *dumped = thread_for(dump, thread->tid);
        jint state;
        uint32_t trace = trace_serial(trace_of_thread(jni, thread->handle, thread->serial, &state));
        if (dumped)
            *dumped = (struct dumped_thread){thread->id, thread->serial, trace,
                                             object - dump->walk.objects};
    }
    free(known);
}

static bool mark_allocated(JNIEnv *jni, jweak handle, struct allocation_site *site, void *walk)
{
    uint32_t trace = heap_sites_trace(site);
    struct object *object = trace ? walk_mark(walk, handle, 0) : NULL;
    if (object)
        object->trace = trace;
    return true;
}

/* Works in a JNI local frame of its own, or the walk would take the agent's references for
 * roots. */
static bool prepare(struct dump *dump, JNIEnv *jni)
{
    if ((*jni)->PushLocalFrame(jni, 16) != JNI_OK)
        return agent_check_jni(jni, "make local references");
    mark_threads(dump, jni);
    if (settings.track)
        allocations_visit(jni, mark_allocated, &dump->walk);
    (*jni)->PopLocalFrame(jni, NULL);
    return true;
}

/* A thread that ended before the walk may be gone from the heap. */
static void drop_unreached_threads(struct dump *dump)
{
    for (struct dumped_thread *at = agent_table_first(&dump->threads); at;
         at = agent_table_next(at)) {
        if (!dump->walk.objects[at->place].words)
            at->id = 0;
    }
}

/* Gives each root on a stack its thread's serial. A thread without one gets it here. */
static void own_stack_roots(struct dump *dump)
{
    for (size_t i = 0; i < dump->walk.root_count; i++) {
        struct root *root = &dump->walk.roots[i];
        struct dumped_thread *thread = root->tid && root->thread ? thread_for(dump, root->tid) : 0;
        if (thread && !thread->serial)
            *thread = (struct dumped_thread){root->thread, thread_new_serial(), EMPTY_TRACE, 0};
        root->thread = thread ? thread->serial : UNKNOWN_THREAD;
    }
}

static bool make_slots(struct dump *dump)
{
    size_t most = 0;
    for (const struct klass *at = agent_table_first(&dump->classes); at;
         at = agent_table_next(at)) {
        if (at->first_slot + at->field_count > most)
            most = at->first_slot + at->field_count;
    }
    dump->slots = agent_calloc(most, sizeof *dump->slots);
    return dump->slots != NULL;
}

static void write_roots(struct dump *dump, const struct dump_format *format)
{
    format->thread(&(struct dumped_thread){.serial = UNKNOWN_THREAD, .trace = EMPTY_TRACE});
    struct agent_table written = {0};
    for (const struct dumped_thread *at = agent_table_first(&dump->threads); at;
         at = agent_table_next(at)) {
        if (at->id) {
            format->thread(at);
            agent_table_put(&written, &at->id, sizeof at->id, 0);
        }
    }
    uint32_t globals = 0;
    for (size_t i = 0; i < dump->walk.root_count && format->spill(); i++) {
        struct root root = dump->walk.roots[i];
        uint32_t id = dump->walk.objects[root.object].id;
        const struct klass *klass = classes_find(&dump->classes, root.object);
        if (root.kind == JVMTI_HEAP_REFERENCE_THREAD && agent_table_find(&written, &id, sizeof id))
            continue;
        if (root.kind == JVMTI_HEAP_REFERENCE_THREAD ||
            (root.kind == JVMTI_HEAP_REFERENCE_SYSTEM_CLASS && !klass))
            root.kind = JVMTI_HEAP_REFERENCE_OTHER;
        globals += root.kind == JVMTI_HEAP_REFERENCE_JNI_GLOBAL;
        format->root(&root, id, klass, globals);
    }
    agent_table_finish(&written);
}

/* Writes the classes, and also each instance of Class that is not a loaded class, such as
 * int.class. The JVM tells nothing of the fields of those instances. */
static void write_classes(struct dump *dump, const struct dump_format *format)
{
    for (const struct klass *at = agent_table_first(&dump->classes); at && format->spill();
         at = agent_table_next(at))
        format->klass(at);
    const struct klass *class_class = classes_find(&dump->classes, dump->walk.class_tag >> 32);
    for (uint32_t place = 0; class_class && place < dump->walk.object_count; place++) {
        const struct object *object = &dump->walk.objects[place];
        if (object->is_class && !classes_find(&dump->classes, place))
            format->instance(object, class_class, dump->slots);
    }
}

static void read_slots(struct dump *dump, const struct klass *klass)
{
    uint32_t index, count = klass->first_slot + klass->field_count;
    memset(dump->slots, 0, count * sizeof *dump->slots);
    for (uint64_t value; walk_next_value(&dump->walk, &index, &value);) {
        if (index - klass->interface_fields < count)
            dump->slots[index - klass->interface_fields] = value;
    }
}

static void write_objects(struct dump *dump, const struct dump_format *format)
{
    struct walk *walk = &dump->walk;
    const struct object *object;
    const struct klass *recent[RECENT_CLASSES] = {0};
    uint32_t place;
    while (format->spill() && walk_next_object(walk, &object, &place)) {
        const struct klass *klass = recent[place % RECENT_CLASSES];
        if (!klass || klass->place != place)
            klass = recent[place % RECENT_CLASSES] = classes_find(&dump->classes, place);
        if (!klass) {
            walk->failure = "its scratch file is damaged";
            return;
        }
        if (klass->element == 'L') {
            format->references(walk, object, klass);
        } else if (klass->element) {
            format->primitives(walk, object, klass);
            read_slots(dump, klass); /* there are none, but the object has to end */
        } else {
            read_slots(dump, klass);
            format->instance(object, klass, dump->slots);
        }
    }
}

static bool write_dump(struct dump *dump)
{
    classes_describe(dump);
    if (dump->walk.failure)
        return agent_fail("No heap dump: %s", dump->walk.failure);
    if (!make_slots(dump))
        return false;
    drop_unreached_threads(dump);
    own_stack_roots(dump);
    traces_write_pending();

    const struct dump_format *format = settings.binary ? &binary_dump : &text_dump;
    format->begin(dump);
    write_roots(dump, format);
    write_classes(dump, format);
    write_objects(dump, format);
    format->end();
    return !dump->walk.failure || agent_fail("The heap dump is cut short: %s", dump->walk.failure);
}

bool dump_write(JNIEnv *jni, bool last)
{
    struct dump dump = {.jni = jni};
    bool ok = walk_init(&dump.walk, jni) && prepare(&dump, jni) && walk_heap(&dump.walk) &&
              write_dump(&dump);
    free(dump.slots);
    agent_table_finish(&dump.threads);
    classes_finish(&dump.classes);
    if (!last)
        walk_finish(&dump.walk);
    return ok;
}
