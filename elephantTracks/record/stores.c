/* The hooks for reference stores. */
#include <classfile_constants.h>

#include "frames.h"
#include "hooks.h"
#include "objects.h"
#include "offsets.h"
#include "points.h"
#include "turn.h"

static jniNativeInterface plain_jni; /* has only the functions that are replaced */

static struct thread *begin_store(JNIEnv *jni)
{
    struct thread *thread = hook_begin(jni, HOOK_STORE);
    if (thread)
        turn_await();
    return thread;
}

static void JNICALL stored(JNIEnv *jni, jclass hook)
{
    struct thread *thread = hook_begin(jni, HOOK_STORED);
    if (!thread)
        return;
    turn_complete(jni, thread);
    hook_end(jni);
}

static struct shadow *holder_at(JNIEnv *jni, struct thread *thread, const struct point *point,
                                jobject real, jint hash)
{
    if (point->opcode == JVM_OPC_putstatic)
        return point->type->roots;
    if (!point->is_early)
        return objects_meet_as(jni, thread, real, hash, 'P');
    const struct frame *frame = frames_top(thread);
    return frame && frame->method == point->method ? frame->receiver : NULL;
}

static void JNICALL put_field(JNIEnv *jni, jclass hook, jobject holder, jint hash, jobject target,
                              jint target_hash, jobject named, jint index)
{
    struct thread *thread = hook_begin(jni, HOOK_STORE);
    if (!thread)
        return;
    const struct point *point = points_resolve(jni, index, named);
    struct store announced = {.thread = thread};
    if (point) {
        turn_await();
        announced.holder = holder_at(jni, thread, point, holder, hash);
        announced.slot = point->slot;
        announced.target = objects_meet_as(jni, thread, target, target_hash, 'P');
    }
    turn_take(announced);
}

static void JNICALL put_element(JNIEnv *jni, jclass hook, jobject array, jint hash, jint index,
                                jobject target, jint target_hash)
{
    struct thread *thread = begin_store(jni);
    if (!thread)
        return;
    struct shadow *holder = objects_meet_as(jni, thread, array, hash, 'P');
    turn_take((struct store){thread, holder, index,
                             .target = objects_meet_as(jni, thread, target, target_hash, 'P')});
}

static bool has_range(const struct shadow *array, jint start, jint length)
{
    return array && start >= 0 && (int64_t)start + length <= array->slot_count;
}

static void JNICALL copy_elements(JNIEnv *jni, jclass hook, jobject from, jint start, jobject to,
                                  jint place, jint length)
{
    struct thread *thread = begin_store(jni);
    if (!thread)
        return;
    struct shadow *source = objects_meet(jni, thread, from);
    struct shadow *holder = objects_meet(jni, thread, to);
    bool fits = has_range(source, start, length) && has_range(holder, place, length);
    turn_take((struct store){thread, fits ? holder : NULL, place, .source = source, .start = start,
                             .length = length});
}

static void JNICALL put_unsafe(JNIEnv *jni, jclass hook, jobject base, jlong offset, jobject target,
                               jint when)
{
    struct thread *thread = base ? hook_begin(jni, HOOK_STORE) : NULL;
    if (!thread)
        return;
    struct store announced = {thread, objects_meet(jni, thread, base), .when = when};
    if (announced.holder && !offsets_find(jni, base, offset, &announced.holder, &announced.slot))
        announced.holder = NULL;
    turn_await(); /* `base` keeps the holder alive meanwhile */
    announced.target = objects_meet(jni, thread, target);
    turn_take(announced);
}

static void JNICALL clear_referent(JNIEnv *jni, jclass hook, jobject reference)
{
    struct thread *thread = begin_store(jni);
    if (thread)
        turn_take((struct store){thread, .holder = objects_meet(jni, thread, reference)});
}

static void JNICALL filling(JNIEnv *jni, jclass hook, jobject real)
{
    struct thread *thread = hook_begin(jni, HOOK_OTHER);
    if (!thread)
        return;
    struct frame *frame = frames_top(thread);
    if (frame && !frame->filled && (frame->filled = objects_meet(jni, thread, real)))
        frame->filled->holds++;
    recorder_unlock();
}

/* Records at once the references that a native method has written into an object. The object may be
 * dead before the repairs at the end of the batch would see those references. */
static void JNICALL filled(JNIEnv *jni, jclass hook)
{
    struct thread *thread = hook_begin(jni, HOOK_OTHER);
    if (!thread)
        return;
    turn_await();
    const struct frame *frame = frames_top(thread);
    if (frame && frame->filled)
        totals.repairs += objects_refresh(jni, thread, frame->filled);
    recorder_unlock();
}

static uint32_t slot_with(struct fields fields, jfieldID handle)
{
    uint32_t slot = 0;
    while (slot < fields.count && fields.slots[slot]->handle != handle)
        slot++;
    return slot;
}

static void JNICALL set_object_field(JNIEnv *jni, jobject real, jfieldID field, jobject target)
{
    struct thread *thread = begin_store(jni);
    if (thread) {
        struct shadow *holder = objects_meet(jni, thread, real);
        turn_take((struct store){thread, holder,
                                 holder ? slot_with(holder->type->instance, field) : 0,
                                 .target = objects_meet(jni, thread, target)});
    }
    plain_jni.SetObjectField(jni, real, field, target);
    stored(jni, NULL);
}

static void JNICALL set_static_field(JNIEnv *jni, jclass klass, jfieldID field, jobject target)
{
    struct thread *thread = begin_store(jni);
    if (thread) {
        const struct type *type = types_of(jni, klass);
        while (type && type->super && slot_with(type->statics, field) == type->statics.count)
            type = type->super;
        turn_take((struct store){thread, type ? type->roots : NULL,
                                 type ? slot_with(type->statics, field) : 0,
                                 .target = objects_meet(jni, thread, target)});
    }
    plain_jni.SetStaticObjectField(jni, klass, field, target);
    stored(jni, NULL);
}

/* Replaces JNI's SetObjectArrayElement. If the store fails, the thread's next hook is in the
 * exception's constructor, and that hook gives the turn back. */
static void JNICALL set_element(JNIEnv *jni, jobjectArray array, jsize index, jobject target)
{
    put_element(jni, NULL, array, identity_hash(array), index, target, identity_hash(target));
    plain_jni.SetObjectArrayElement(jni, array, index, target);
    if (!(*jni)->ExceptionCheck(jni))
        stored(jni, NULL);
}

static jobjectArray JNICALL new_array(JNIEnv *jni, jsize length, jclass klass, jobject initial)
{
    jobjectArray array = plain_jni.NewObjectArray(jni, length, klass, initial);
    struct thread *thread = array && initial ? begin_store(jni) : NULL;
    if (thread) {
        struct shadow *object = objects_meet(jni, thread, array);
        if (object)
            objects_refresh(jni, thread, object);
        recorder_unlock();
    }
    return array;
}

static bool take_over_jni(void)
{
    jniNativeInterface *ours;
    if (!AGENT_OK((*jvmti)->GetJNIFunctionTable(jvmti, &ours)))
        return false;
    plain_jni.SetObjectField = ours->SetObjectField;
    plain_jni.SetStaticObjectField = ours->SetStaticObjectField;
    plain_jni.SetObjectArrayElement = ours->SetObjectArrayElement;
    plain_jni.NewObjectArray = ours->NewObjectArray;
    ours->SetObjectField = set_object_field;
    ours->SetStaticObjectField = set_static_field;
    ours->SetObjectArrayElement = set_element;
    ours->NewObjectArray = new_array;
    bool ok = AGENT_OK((*jvmti)->SetJNIFunctionTable(jvmti, ours));
    agent_release(jvmti, ours);
    return ok;
}

bool stores_register(JNIEnv *jni, jclass hook)
{
    static const JNINativeMethod natives[] = {
        {"putField", "(" OBJECT "I" OBJECT "I" OBJECT "I)V", put_field},
        {"putElement", "(" OBJECT "II" OBJECT "I)V", put_element},
        {"copyElements", "(" OBJECT "I" OBJECT "II)V", copy_elements},
        {"putUnsafe", "(" OBJECT "J" OBJECT "I)V", put_unsafe},
        {"clearReferent", "(" OBJECT ")V", clear_referent},
        {"stored", "()V", stored},
        {"filling", "(" OBJECT ")V", filling},
        {"filled", "()V", filled},
    };
    return instrument_register_natives(jni, hook, natives, sizeof natives / sizeof *natives) &&
           offsets_start(jni) && take_over_jni();
}
