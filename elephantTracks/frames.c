/* The verifier lets no hook see an object before Object's constructor runs, yet its N and the M
 * of its constructors come earlier. So it gets its id and its shadow at `new`, constructors
 * take that shadow over from their callers, and Object's constructor binds it to the real one. */
#include "frames.h"

#include "instrument.h"
#include "objects.h"
#include "points.h"
#include "stores.h"
#include "trace.h"

static struct frame *top_frame(struct thread *thread)
{
    return thread->frames.count > 0 ? &thread->frames.items[thread->frames.count - 1] : NULL;
}

static void stamp(struct thread *thread, struct shadow *object)
{
    if (!object)
        return;
    struct stamp now = {trace_time(), thread->object->id};
    if (object->stamp.time == now.time && object->stamp.thread == now.thread)
        return;
    trace_use(object->id, recorder_witness(thread));
    object->stamp = now;
}

/* What a tick names is stamped after it, so that no record names an object after its death. */
static void tick(struct thread *thread, char letter, const struct frame *frame,
                 struct shadow *exception)
{
    trace_tick(letter, frame->method, frame->receiver ? frame->receiver->id : 0,
               exception ? exception->id : 0, thread->object->id);
    recorder_witness(thread);
    stamp(thread, frame->receiver);
    stamp(thread, exception);
}

static void push(struct thread *thread, struct frame frame)
{
    if (!LIST_HAS_ROOM(thread->frames))
        return;
    thread->frames.items[thread->frames.count++] = frame;
    if (frame.receiver)
        frame.receiver->holds++;
    tick(thread, 'M', &frame, NULL);
}

/* The latest object that the top frame has made and not yet constructed, or NULL. */
static struct shadow *top_unborn(const struct thread *thread)
{
    size_t count = thread->unborn.count;
    return count > 0 && thread->unborn.items[count - 1].depth == thread->frames.count
               ? thread->unborn.items[count - 1].object
               : NULL;
}

static struct shadow *take_unborn(struct thread *thread)
{
    struct shadow *object = thread->unborn.items[--thread->unborn.count].object;
    object->holds--;
    return object;
}

static void drop_unborn(struct thread *thread)
{
    while (top_unborn(thread))
        take_unborn(thread);
}

static void pop(struct thread *thread, char letter, struct shadow *exception)
{
    drop_unborn(thread);
    const struct frame *frame = &thread->frames.items[--thread->frames.count];
    tick(thread, letter, frame, exception);
    if (frame->receiver)
        frame->receiver->holds--;
    if (frame->filled)
        frame->filled->holds--;
}

/* Closes the frames above the method's. An exception leaves those without a probe: a native
 * method, a constructor in its super() call, or any when the stack is too full for the hook.
 * False if the method has no frame, because it began before the trace did. */
static bool unwind_to(struct thread *thread, uint32_t method, struct shadow *exception)
{
    size_t depth = thread->frames.count;
    while (depth > 0 && thread->frames.items[depth - 1].method != method)
        depth--;
    while (depth > 0 && thread->frames.count > depth)
        pop(thread, 'X', exception);
    return depth > 0;
}

static void JNICALL enter(JNIEnv *jni, jclass hook, jobject real, jint hash, jint method)
{
    struct thread *thread = recorder_begin(jni, HOOK_ENTER);
    if (!thread)
        return;
    struct shadow *receiver = objects_meet_as(jni, thread, real, hash, 'P');
    if (receiver || !real)
        push(thread, (struct frame){method, .receiver = receiver});
    recorder_unlock(); /* no batch ends between an entry and the uses of its arguments */
}

static void JNICALL leave(JNIEnv *jni, jclass hook, jint method)
{
    struct thread *thread = recorder_begin(jni, HOOK_EXIT);
    if (!thread)
        return;
    if (unwind_to(thread, method, NULL))
        pop(thread, 'E', NULL);
    recorder_end(jni);
}

/* A constructor cannot catch what its super() call throws, so it is left too. */
static void pop_by_exception(struct thread *thread, struct shadow *exception)
{
    struct frame left;
    const struct frame *caller;
    do {
        left = *top_frame(thread);
        pop(thread, 'X', exception);
        caller = top_frame(thread);
    } while (left.constructs && caller && caller->constructs && caller->receiver == left.receiver);
}

static void JNICALL on_exception(JNIEnv *jni, jclass hook, jobject real, jint method, jint letter)
{
    struct thread *thread = real ? recorder_begin(jni, HOOK_EXCEPTION) : NULL;
    if (!thread)
        return;
    struct shadow *exception = objects_meet(jni, thread, real);
    if (!unwind_to(thread, method, exception))
        stamp(thread, exception);
    else if (letter == 'X')
        pop_by_exception(thread, exception);
    else
        tick(thread, (char)letter, top_frame(thread), exception);
    if (letter == 'H')
        drop_unborn(thread); /* they were on the operand stack */
    recorder_end(jni);
}

static void JNICALL use(JNIEnv *jni, jclass hook, jobject real, jint hash)
{
    struct thread *thread = recorder_begin(jni, HOOK_USE);
    if (!thread)
        return;
    stamp(thread, objects_meet_as(jni, thread, real, hash, 'P'));
    recorder_unlock();
}

static void JNICALL count(JNIEnv *jni, jclass hook, jint column)
{
    if (!recorder_begin(jni, HOOK_OTHER))
        return;
    trace_count(TRACE_BYTECODES, 1);
    if (column != TRACE_BYTECODES)
        trace_count(column, 1);
    recorder_unlock();
}

static void JNICALL filling(JNIEnv *jni, jclass hook, jobject real)
{
    struct thread *thread = recorder_begin(jni, HOOK_OTHER);
    if (!thread)
        return;
    struct frame *frame = top_frame(thread);
    if (frame && !frame->filled && (frame->filled = objects_meet(jni, thread, real)))
        frame->filled->holds++;
    recorder_unlock();
}

/* The object may be dead before a reconciliation would see what the JVM has written in it. */
static void JNICALL filled(JNIEnv *jni, jclass hook)
{
    struct thread *thread = recorder_begin(jni, HOOK_OTHER);
    if (!thread)
        return;
    stores_await_turn();
    const struct frame *frame = top_frame(thread);
    if (frame && frame->filled)
        totals.repairs += objects_refresh(jni, thread, frame->filled);
    recorder_unlock();
}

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

/* A site belongs to the top frame. A method that has none makes objects as the JVM does. */
static uint32_t site_of(struct thread *thread, const struct point *point)
{
    return unwind_to(thread, point->method, NULL) ? point->site : 0;
}

static void JNICALL made(JNIEnv *jni, jclass hook, jobject named, jint index)
{
    struct thread *thread = recorder_begin(jni, HOOK_ALLOCATE);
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
    recorder_end(jni);
}

static void JNICALL made_blank(JNIEnv *jni, jclass hook, jobject real)
{
    struct thread *thread = recorder_begin(jni, HOOK_ALLOCATE);
    if (!thread)
        return;
    thread->blank = objects_meet_as(jni, thread, real, objects_hash(real), 'V');
    recorder_unlock();
}

/* The object that a constructor of this class has been called for. */
static struct shadow *find_receiver(JNIEnv *jni, struct thread *thread, struct type *type)
{
    const struct frame *caller = top_frame(thread);
    struct shadow *unborn = top_unborn(thread), *blank = thread->blank;
    if (unborn && type_extends(unborn->type, type))
        return take_unborn(thread);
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
    struct thread *thread = recorder_begin(jni, HOOK_ENTER);
    if (!thread)
        return;
    const struct point *point = points_resolve(jni, index, named);
    struct shadow *receiver = point ? find_receiver(jni, thread, point->type) : NULL;
    if (receiver)
        push(thread,
             (struct frame){point->method, .constructs = point->type, .receiver = receiver});
    recorder_unlock();
}

static bool awaits(JNIEnv *jni, const struct shadow *object, jclass klass)
{
    return object && !object->handle && (*jni)->IsSameObject(jni, object->type->klass, klass);
}

/* All of Object's constructor. An object that nothing awaits is left to be met when it is whole. */
static void JNICALL born(JNIEnv *jni, jclass hook, jobject real, jint hash, jint method)
{
    struct thread *thread = recorder_begin(jni, HOOK_ENTER);
    if (!thread)
        return;
    struct frame *caller = top_frame(thread);
    struct shadow *object = objects_find(jni, real, hash);
    if (!object) {
        jclass klass = (*jni)->GetObjectClass(jni, real);
        if (awaits(jni, top_unborn(thread), klass))
            object = take_unborn(thread);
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
        struct frame frame = {method, .receiver = object};
        tick(thread, 'M', &frame, NULL);
        tick(thread, 'E', &frame, NULL);
    }
    recorder_end(jni);
}

static void add_inner_arrays(JNIEnv *jni, struct thread *thread, struct shadow *outer, jobject real,
                             uint32_t site, int levels)
{
    for (uint32_t i = 0; outer && levels > 0 && i < outer->slot_count; i++) {
        agent_declare_references(jni, 1);
        jobject element = (*jni)->GetObjectArrayElement(jni, real, (jsize)i);
        struct shadow *inner =
            objects_add(jni, thread, element, objects_hash(element), NULL, site ? 'A' : 'V', site);
        objects_store(thread, outer, i, inner);
        add_inner_arrays(jni, thread, inner, element, site, levels - 1);
        (*jni)->DeleteLocalRef(jni, element);
    }
}

static void JNICALL made_array(JNIEnv *jni, jclass hook, jobject real, jint hash, jint index)
{
    struct thread *thread = recorder_begin(jni, HOOK_ALLOCATE);
    if (!thread)
        return;
    struct point *point = points_get(index);
    uint32_t site = site_of(thread, point);
    struct shadow *array =
        objects_add(jni, thread, real, hash, point->type, site ? 'A' : 'V', site);
    if (array)
        point->type = array->type;
    add_inner_arrays(jni, thread, array, real, site, point->dimensions - 1);
    recorder_end(jni);
}

bool frames_register(JNIEnv *jni, jclass hook)
{
    static const JNINativeMethod natives[] = {
        {"enter", "(" OBJECT "II)V", enter},
        {"enterConstructor", "(" OBJECT "I)V", enter_constructor},
        {"exit", "(I)V", leave},
        {"exception", "(" OBJECT "II)V", on_exception},
        {"use", "(" OBJECT "I)V", use},
        {"made", "(" OBJECT "I)V", made},
        {"madeBlank", "(" OBJECT ")V", made_blank},
        {"born", "(" OBJECT "II)V", born},
        {"madeArray", "(" OBJECT "II)V", made_array},
        {"filling", "(" OBJECT ")V", filling},
        {"filled", "()V", filled},
        {"count", "(I)V", count},
    };
    return instrument_register_natives(jni, hook, natives, sizeof natives / sizeof *natives);
}
