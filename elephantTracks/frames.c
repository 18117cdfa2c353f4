#include "frames.h"

#include "instrument.h"
#include "objects.h"
#include "trace.h"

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
void frames_tick(struct thread *thread, char letter, const struct frame *frame,
                 struct shadow *exception)
{
    trace_tick(letter, frame->method, frame->receiver ? frame->receiver->id : 0,
               exception ? exception->id : 0, thread->object->id);
    recorder_witness(thread);
    stamp(thread, frame->receiver);
    stamp(thread, exception);
}

void frames_push(struct thread *thread, struct frame frame)
{
    if (!LIST_HAS_ROOM(thread->frames))
        return;
    thread->frames.items[thread->frames.count++] = frame;
    if (frame.receiver)
        frame.receiver->holds++;
    frames_tick(thread, 'M', &frame, NULL);
}

struct shadow *frames_top_unborn(const struct thread *thread)
{
    size_t count = thread->unborn.count;
    return count > 0 && thread->unborn.items[count - 1].depth == thread->frames.count
               ? thread->unborn.items[count - 1].object
               : NULL;
}

struct shadow *frames_take_unborn(struct thread *thread)
{
    struct shadow *object = thread->unborn.items[--thread->unborn.count].object;
    object->holds--;
    return object;
}

static void drop_unborn(struct thread *thread)
{
    while (frames_top_unborn(thread))
        frames_take_unborn(thread);
}

static void pop(struct thread *thread, char letter, struct shadow *exception)
{
    drop_unborn(thread);
    const struct frame *frame = &thread->frames.items[--thread->frames.count];
    frames_tick(thread, letter, frame, exception);
    if (frame->receiver)
        frame->receiver->holds--;
    if (frame->filled)
        frame->filled->holds--;
}

/* An exception leaves some frames without a probe: that of a native
 * method, a constructor in its super() call, or any when the stack is too full for the hook. */
bool frames_unwind_to(struct thread *thread, uint32_t method, struct shadow *exception)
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
        frames_push(thread, (struct frame){method, .receiver = receiver});
    recorder_unlock(); /* no batch ends between an entry and the uses of its arguments */
}

static void JNICALL leave(JNIEnv *jni, jclass hook, jint method)
{
    struct thread *thread = recorder_begin(jni, HOOK_EXIT);
    if (!thread)
        return;
    if (frames_unwind_to(thread, method, NULL))
        pop(thread, 'E', NULL);
    recorder_end(jni);
}

/* A constructor cannot catch what its super() call throws, so it is left too. */
static void pop_by_exception(struct thread *thread, struct shadow *exception)
{
    struct frame left;
    const struct frame *caller;
    do {
        left = *frames_top(thread);
        pop(thread, 'X', exception);
        caller = frames_top(thread);
    } while (left.constructs && caller && caller->constructs && caller->receiver == left.receiver);
}

static void JNICALL on_exception(JNIEnv *jni, jclass hook, jobject real, jint method, jint letter)
{
    struct thread *thread = real ? recorder_begin(jni, HOOK_EXCEPTION) : NULL;
    if (!thread)
        return;
    struct shadow *exception = objects_meet(jni, thread, real);
    if (!frames_unwind_to(thread, method, exception))
        stamp(thread, exception);
    else if (letter == 'X')
        pop_by_exception(thread, exception);
    else
        frames_tick(thread, (char)letter, frames_top(thread), exception);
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

bool frames_register(JNIEnv *jni, jclass hook)
{
    static const JNINativeMethod natives[] = {
        {"enter", "(" OBJECT "II)V", enter},
        {"exit", "(I)V", leave},
        {"exception", "(" OBJECT "II)V", on_exception},
        {"use", "(" OBJECT "I)V", use},
        {"count", "(I)V", count},
    };
    return instrument_register_natives(jni, hook, natives, sizeof natives / sizeof *natives);
}
