#include "frames.h"

#include "hooks.h"
#include "objects.h"
#include "options.h"

static inline void stamp(struct thread *thread, struct shadow *object)
{
    if (!object)
        return;
    struct stamp now = {trace_time, recorder_witness(thread)};
    if ((options.format.letters & TRACE_BIT('R')) &&
        (object->stamp.time != now.time || object->stamp.thread != now.thread))
        trace_use(object->id, now.thread);
    object->stamp = now;
}

/* Writes a tick, and only then stamps the objects that the tick names. That order ensures that no
 * record names an object after the object's death. */
static inline void tick(struct thread *thread, char letter, uint32_t method,
                        struct shadow *receiver, struct shadow *exception)
{
    trace_tick(letter, method, receiver ? receiver->id : 0, exception ? exception->id : 0,
               thread->object->id);
    recorder_witness(thread);
    stamp(thread, receiver);
    stamp(thread, exception);
}

void frames_push(struct thread *thread, uint32_t method, struct shadow *receiver,
                 const struct type *constructs)
{
    if (!LIST_HAS_ROOM(thread->frames))
        return;
    thread->frames.items[thread->frames.count++] =
        (struct frame){method, .constructs = constructs, .receiver = receiver};
    if (receiver)
        receiver->holds++;
    tick(thread, 'M', method, receiver, NULL);
}

void frames_pass(struct thread *thread, uint32_t method, struct shadow *receiver)
{
    tick(thread, 'M', method, receiver, NULL);
    tick(thread, 'E', method, receiver, NULL);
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

static inline void pop(struct thread *thread, char letter, struct shadow *exception)
{
    drop_unborn(thread);
    const struct frame *frame = &thread->frames.items[--thread->frames.count];
    tick(thread, letter, frame->method, frame->receiver, exception);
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

static inline void stamp_real(JNIEnv *jni, struct thread *thread, jobject real, jint hash)
{
    if (real)
        stamp(thread, objects_meet_as(jni, thread, real, hash, 'P'));
}

static void JNICALL enter(JNIEnv *jni, jclass hook, jint method, jobject real, jint hash, jobject a,
                          jint a_hash, jobject b, jint b_hash, jobject c, jint c_hash)
{
    struct thread *thread = hook_begin(jni, HOOK_ENTER);
    if (!thread)
        return;
    struct shadow *receiver = objects_meet_as(jni, thread, real, hash, 'P');
    if (receiver || !real)
        frames_push(thread, method, receiver, NULL);
    stamp_real(jni, thread, a, a_hash);
    stamp_real(jni, thread, b, b_hash);
    stamp_real(jni, thread, c, c_hash);
    recorder_unlock(); /* no batch ends between an entry and the uses of its arguments */
}

static void JNICALL leave(JNIEnv *jni, jclass hook, jint method)
{
    struct thread *thread = hook_begin(jni, HOOK_EXIT);
    if (!thread)
        return;
    const struct frame *top = frames_top(thread);
    if ((top && top->method == (uint32_t)method) || frames_unwind_to(thread, method, NULL))
        pop(thread, 'E', NULL);
    hook_end(jni);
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
    struct thread *thread = real ? hook_begin(jni, HOOK_EXCEPTION) : NULL;
    if (!thread)
        return;
    struct shadow *exception = objects_meet(jni, thread, real);
    if (!frames_unwind_to(thread, method, exception))
        stamp(thread, exception);
    else if (letter == 'X')
        pop_by_exception(thread, exception);
    else
        tick(thread, (char)letter, method, frames_top(thread)->receiver, exception);
    if (letter == 'H')
        drop_unborn(thread); /* they were on the operand stack */
    hook_end(jni);
}

static void JNICALL use(JNIEnv *jni, jclass hook, jobject real, jint hash)
{
    struct thread *thread = hook_begin(jni, HOOK_USE);
    if (!thread)
        return;
    stamp_real(jni, thread, real, hash);
    recorder_unlock();
}

static void JNICALL count(JNIEnv *jni, jclass hook, jint column)
{
    if (!hook_begin(jni, HOOK_OTHER))
        return;
    trace_count(TRACE_BYTECODES, 1);
    if (column != TRACE_BYTECODES)
        trace_count(column, 1);
    recorder_unlock();
}

bool frames_register(JNIEnv *jni, jclass hook)
{
    static const JNINativeMethod natives[] = {
        {"enter", "(I" OBJECT "I" OBJECT "I" OBJECT "I" OBJECT "I)V", enter},
        {"exit", "(I)V", leave},
        {"exception", "(" OBJECT "II)V", on_exception},
        {"use", "(" OBJECT "I)V", use},
        {"count", "(I)V", count},
    };
    return instrument_register_natives(jni, hook, natives, sizeof natives / sizeof *natives);
}
