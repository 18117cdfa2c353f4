/* The hooks for allocations and constructors.
 *
 * The verifier lets no hook see an object before Object's constructor runs, yet its N and the M
 * of its constructors come earlier. So it gets its id and its shadow at `new`, constructors
 * take that shadow over from their callers, and Object's constructor binds it to the real one. */
#include "frames.h"
#include "hooks.h"
#include "objects.h"
#include "points.h"

/* Only an instance tells its class's size, so one is made, on which no constructor runs. */
static bool measure(JNIEnv *jni, struct thread *thread, struct type *type)
{
    if (type->size > 0)
        return true;
    jlong size = 0;
    thread->muted = true;
    recorder_unlock();
    jobject sample = (*jni)->AllocObject(jni, (*jni)->NewLocalRef(jni, type->klass));
    (*jni)->ExceptionClear(jni); /* the heap may be full */
    if (sample)
        AGENT_OK((*jvmti)->GetObjectSize(jvmti, sample, &size));
    (*jni)->DeleteLocalRef(jni, sample);
    recorder_lock();
    thread->muted = false;
    if (size > 0)
        type->size = size;
    return size > 0;
}

/* The id of the allocation site, which belongs to the top frame. If the method has no frame in the
 * trace, the id is 0, as for an object that the JVM makes. */
static uint32_t site_of(struct thread *thread, const struct point *point)
{
    return frames_unwind_to(thread, point->method, NULL) ? point->site : 0;
}

static void JNICALL made(JNIEnv *jni, jclass hook, jobject named, jint index)
{
    struct thread *thread = hook_begin(jni, HOOK_ALLOCATE);
    if (!thread)
        return;
    const struct point *point = points_resolve(jni, index, named);
    if (point && measure(jni, thread, point->type) && LIST_HAS_ROOM(thread->unborn)) {
        uint32_t site = site_of(thread, point);
        struct shadow *object = objects_add_unborn(thread, point->type, site ? 'N' : 'V', site);
        if (object) {
            object->holds++;
            thread->unborn.items[thread->unborn.count++] =
                (struct unborn){thread->frames.count, object};
        }
    }
    hook_end(jni);
}

static void JNICALL made_blank(JNIEnv *jni, jclass hook, jobject real)
{
    struct thread *thread = hook_begin(jni, HOOK_ALLOCATE);
    if (!thread)
        return;
    thread->blank = objects_meet_as(jni, thread, real, identity_hash(real), 'V');
    recorder_unlock();
}

/* The object that a constructor of this class has been called for. */
static struct shadow *find_receiver(JNIEnv *jni, struct thread *thread, struct type *type)
{
    const struct frame *caller = frames_top(thread);
    struct shadow *unborn = frames_top_unborn(thread), *blank = thread->blank;
    if (unborn && type_extends(unborn->type, type))
        return frames_take_unborn(thread);
    if (caller && caller->constructs && !caller->has_called_super &&
        type_extends(caller->constructs, type))
        return caller->receiver;
    if (blank && type_extends(blank->type, type)) {
        thread->blank = NULL;
        return blank;
    }
    /* JNI, reflection or the JVM has made it. */
    return measure(jni, thread, type) ? objects_add_unborn(thread, type, 'V', 0) : NULL;
}

static void JNICALL enter_constructor(JNIEnv *jni, jclass hook, jobject named, jint index)
{
    struct thread *thread = hook_begin(jni, HOOK_ENTER);
    if (!thread)
        return;
    const struct point *point = points_resolve(jni, index, named);
    struct shadow *receiver =
        point && point->type->klass ? find_receiver(jni, thread, point->type) : NULL;
    if (receiver)
        frames_push(thread, point->method, receiver, point->type);
    recorder_unlock();
}

static bool awaits(JNIEnv *jni, const struct shadow *object, jclass klass)
{
    return object && !object->handle && (*jni)->IsSameObject(jni, object->type->klass, klass);
}

/* The one hook in Object's constructor. It binds the real object to the shadow that was made at
 * `new`. If no shadow awaits the object, the object is recorded later, when a hook first meets
 * it. */
static void JNICALL born(JNIEnv *jni, jclass hook, jobject real, jint hash, jint method)
{
    struct thread *thread = hook_begin(jni, HOOK_ENTER);
    if (!thread)
        return;
    struct frame *caller = frames_top(thread);
    struct shadow *object = objects_find(jni, real, hash);
    if (!object) {
        jclass klass = (*jni)->GetObjectClass(jni, real);
        if (awaits(jni, frames_top_unborn(thread), klass))
            object = frames_take_unborn(thread);
        else if (caller && awaits(jni, caller->receiver, klass))
            object = caller->receiver;
        if (object)
            objects_bind(jni, object, real, hash);
    }
    if (object) {
        for (size_t i = thread->frames.count;
             i-- > 0 && thread->frames.items[i].receiver == object;)
            thread->frames.items[i].has_called_super = true;
        if (thread->blank == object)
            thread->blank = NULL;
        frames_pass(thread, method, object);
    }
    hook_end(jni);
}

static void add_inner_arrays(JNIEnv *jni, struct thread *thread, struct shadow *outer, jobject real,
                             uint32_t site, int levels)
{
    for (uint32_t i = 0; outer && levels > 0 && i < outer->slot_count; i++) {
        agent_declare_references(jni, 1);
        jobject element = (*jni)->GetObjectArrayElement(jni, real, (jsize)i);
        struct shadow *inner =
            objects_add(jni, thread, element, identity_hash(element), NULL, site ? 'A' : 'V', site);
        objects_store(thread, outer, i, inner);
        add_inner_arrays(jni, thread, inner, element, site, levels - 1);
        (*jni)->DeleteLocalRef(jni, element);
    }
}

static void JNICALL made_array(JNIEnv *jni, jclass hook, jobject real, jint hash, jint index)
{
    struct thread *thread = hook_begin(jni, HOOK_ALLOCATE);
    if (!thread)
        return;
    struct point *point = points_get(index);
    uint32_t site = site_of(thread, point);
    struct shadow *array =
        objects_add(jni, thread, real, hash, point->type, site ? 'A' : 'V', site);
    if (array)
        point->type = array->type;
    add_inner_arrays(jni, thread, array, real, site, point->dimensions - 1);
    hook_end(jni);
}

bool births_register(JNIEnv *jni, jclass hook)
{
    static const JNINativeMethod natives[] = {
        {"enterConstructor", "(" OBJECT "I)V", enter_constructor},
        {"made", "(" OBJECT "I)V", made},
        {"madeBlank", "(" OBJECT ")V", made_blank},
        {"born", "(" OBJECT "II)V", born},
        {"madeArray", "(" OBJECT "II)V", made_array},
    };
    return instrument_register_natives(jni, hook, natives, sizeof natives / sizeof *natives);
}
