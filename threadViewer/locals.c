/* Reads the monitors that many threads hold from their local variables, in one pause.
 *
 * Before JDK 19, ThreadMXBean goes through all the JVM's monitors once for each thread, and the
 * program stands still meanwhile. With thousands of threads that takes seconds. But entered.c tells
 * which variables of a frame hold its locks, and FollowReferences reports each variable as a root
 * of the heap. The walk ends after the stacks, so it never enters the heap itself. */
#include <stdlib.h>
#include <string.h>

#include "snapshot.h"

struct variable {
    jlong thread_id;
    jint depth, slot;
};

/* A monitor that a frame has entered. */
struct hold {
    struct thread *thread;
    const jvmtiFrameInfo *frame;
    bool is_class; /* the method's class is the monitor, and no variable is needed */
    jlong tag;     /* of the variable's object; 0 if the walk did not meet the variable */
};

struct search {
    struct agent_table holds; /* by struct variable, in the order of each stack */
    struct agent_table *entered;
    jlong last_tag;
};

enum {
    CLASS_SLOT = -1
};

static bool add_hold(struct search *search, struct thread *thread, jint depth, jint slot)
{
    struct variable key = {thread->id, depth, slot};
    struct hold *hold = agent_table_put(&search->holds, &key, sizeof key, sizeof *hold);
    if (hold)
        *hold = (struct hold){thread, &thread->raw->frame_buffer[depth], slot == CLASS_SLOT, 0};
    return hold != NULL;
}

/* False if the thread may hold other monitors than those that are added. */
static bool add_holds(struct search *search, jvmtiEnv *jvmti, struct thread *thread)
{
    bool ok = thread->raw->frame_count < ALL_FRAMES;
    for (jint depth = 0; ok && depth < thread->raw->frame_count; depth++) {
        struct entered entered =
            entered_by_frame(search->entered, jvmti, &thread->raw->frame_buffer[depth]);
        uint64_t slots = entered.slots | entered.has_receiver; /* the receiver is in slot 0 */
        ok = entered.is_known;
        for (jint slot = ENTERED_SLOTS - 1; ok && slots && slot >= 0; slot--)
            ok = !(slots >> slot & 1) || add_hold(search, thread, depth, slot);
        ok = ok && (!entered.has_class || add_hold(search, thread, depth, CLASS_SLOT));
    }
    return ok;
}

/* Is the frame still where the snapshot saw it? The snapshot has moved the top frame of a blocked
 * thread back by one instruction. */
static bool has_stayed(const struct hold *hold, const jvmtiHeapReferenceInfoStackLocal *local)
{
    bool is_mended = local->depth == 0 && local->location == hold->frame->location + 1;
    return local->method == hold->frame->method &&
           (local->location == hold->frame->location || is_mended);
}

static jint JNICALL on_root(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
                            jlong class_tag, jlong referrer_class_tag, jlong size, jlong *tag,
                            jlong *referrer_tag, jint length, void *data)
{
    struct search *search = data;
    if (kind == JVMTI_HEAP_REFERENCE_THREAD || kind == JVMTI_HEAP_REFERENCE_JNI_LOCAL)
        return 0;
    if (kind != JVMTI_HEAP_REFERENCE_STACK_LOCAL) /* HotSpot reports the stacks first */
        return JVMTI_VISIT_ABORT;
    const jvmtiHeapReferenceInfoStackLocal *local = &info->stack_local;
    struct variable key = {local->thread_id, local->depth, local->slot};
    struct hold *hold = agent_table_find(&search->holds, &key, sizeof key);
    if (hold && has_stayed(hold, local))
        hold->tag = *tag = *tag ? *tag : ++search->last_tag;
    return 0;
}

static char *name_of_class(jvmtiEnv *jvmti, JNIEnv *jni, jmethodID method)
{
    jclass klass;
    if ((*jvmti)->GetMethodDeclaringClass(jvmti, method, &klass) != JVMTI_ERROR_NONE)
        return NULL;
    char *name = lock_name(jvmti, jni, klass);
    (*jni)->DeleteLocalRef(jni, klass);
    return name;
}

/* A variable is missing if the thread has moved on, or if compiled code has no more use for it. */
static void name_holds(const struct search *search, jvmtiEnv *jvmti, JNIEnv *jni, jobject *objects)
{
    for (struct hold *hold = agent_table_first(&search->holds); hold;
         hold = agent_table_next(hold)) {
        struct thread *thread = hold->thread;
        char *name = hold->is_class ? name_of_class(jvmti, jni, hold->frame->method)
                                    : lock_name(jvmti, jni, objects ? objects[hold->tag] : NULL);
        thread->may_hold_more |= !name;
        /* The thread has given up the monitor that it waits for, or has yet to get it. */
        if (name && thread->awaited && strcmp(name, thread->awaited) == 0)
            free(name);
        else
            add_held(thread, name);
    }
}

void read_held_from_locals(struct thread *threads, size_t count, struct agent_table *entered,
                           jvmtiEnv *jvmti, JNIEnv *jni)
{
    jvmtiEnv *tags = agent_scratch_env(jni);
    if (!tags || (*jni)->PushLocalFrame(jni, 16) != JNI_OK)
        return;
    struct search search = {.entered = entered};
    for (struct thread *t = threads; t < threads + count; t++) {
        bool has_moved_on = waits_for_monitor(t) && !t->awaited;
        if (t->may_hold_more && !has_moved_on)
            t->may_hold_more = !add_holds(&search, jvmti, t);
    }
    jvmtiHeapCallbacks callbacks = {.heap_reference_callback = on_root};
    AGENT_OK((*tags)->FollowReferences(tags, 0, NULL, NULL, &callbacks, &search));
    jobject *objects = agent_take_tagged(jni, search.last_tag);
    name_holds(&search, jvmti, jni, objects);
    free(objects);
    agent_table_finish(&search.holds);
    (*jni)->PopLocalFrame(jni, NULL);
}
