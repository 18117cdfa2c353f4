/* Heap walks. The JVM is given guards as its heap callbacks, and a struct walk as their user_data.
 * A guard marks its thread as restricted while the agent's own callback runs. */
#include "relay/relay.h"

struct walk {
    struct call *call;
    const void *data; /* the agent's user_data */
    jvmtiHeapCallbacks heap;
    struct { /* those of JVMTI 1.0 */
        jvmtiHeapObjectCallback heap_object_callback;
        jvmtiHeapRootCallback heap_root_callback;
        jvmtiStackReferenceCallback stack_ref_callback;
        jvmtiObjectReferenceCallback object_ref_callback;
    } old;
};

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): types and members are parameters here */
#define EXPAND(...) __VA_ARGS__
#define GUARD(Result, group, member, parameters, arguments)                                       \
    static Result JNICALL member(EXPAND parameters, void *user_data)                              \
    {                                                                                             \
        const struct walk *walk = user_data;                                                      \
        struct visit visit = {.name = walk->call->function->name,                                 \
                              .environment = walk->call->environment,                             \
                              .callback = (any_function)walk->group.member,                       \
                              .is_restricted = true};                                             \
        visit_begin(&visit);                                                                      \
        Result result = walk->group.member(EXPAND arguments, (void *)walk->data);                 \
        visit_end(&visit);                                                                        \
        return result;                                                                            \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

GUARD(jint, heap, heap_iteration_callback,
      (jlong class_tag, jlong size, jlong *tag, jint length),
      (class_tag, size, tag, length))
GUARD(jint, heap, heap_reference_callback,
      (jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info, jlong class_tag,
       jlong referrer_class_tag, jlong size, jlong *tag, jlong *referrer_tag, jint length),
      (kind, info, class_tag, referrer_class_tag, size, tag, referrer_tag, length))
GUARD(jint, heap, primitive_field_callback,
      (jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info, jlong class_tag,
       jlong *tag, jvalue value, jvmtiPrimitiveType type),
      (kind, info, class_tag, tag, value, type))
GUARD(jint, heap, array_primitive_value_callback,
      (jlong class_tag, jlong size, jlong *tag, jint count, jvmtiPrimitiveType type,
       const void *elements),
      (class_tag, size, tag, count, type, elements))
GUARD(jint, heap, string_primitive_value_callback,
      (jlong class_tag, jlong size, jlong *tag, const jchar *value, jint length),
      (class_tag, size, tag, value, length))
GUARD(jvmtiIterationControl, old, heap_object_callback,
      (jlong class_tag, jlong size, jlong *tag),
      (class_tag, size, tag))
GUARD(jvmtiIterationControl, old, heap_root_callback,
      (jvmtiHeapRootKind kind, jlong class_tag, jlong size, jlong *tag),
      (kind, class_tag, size, tag))
GUARD(jvmtiIterationControl, old, stack_ref_callback,
      (jvmtiHeapRootKind kind, jlong class_tag, jlong size, jlong *tag, jlong thread_tag,
       jint depth, jmethodID method, jint slot),
      (kind, class_tag, size, tag, thread_tag, depth, method, slot))
GUARD(jvmtiIterationControl, old, object_ref_callback,
      (jvmtiObjectReferenceKind kind, jlong class_tag, jlong size, jlong *tag, jlong referrer_tag,
       jint referrer_index),
      (kind, class_tag, size, tag, referrer_tag, referrer_index))
/* clang-format on */

/* The guard of a callback, if the agent has given that callback. */
#define IF_GIVEN(callbacks, name) ((callbacks).name ? (name) : NULL)

/* Returns the guards for the agent's callbacks, or NULL for NULL. */
static const jvmtiHeapCallbacks *guard_all(struct walk *walk, const jvmtiHeapCallbacks *callbacks,
                                           jvmtiHeapCallbacks *guards)
{
    if (!callbacks)
        return NULL;
    walk->heap = *callbacks;
    *guards = (jvmtiHeapCallbacks){
        .heap_iteration_callback = IF_GIVEN(walk->heap, heap_iteration_callback),
        .heap_reference_callback = IF_GIVEN(walk->heap, heap_reference_callback),
        .primitive_field_callback = IF_GIVEN(walk->heap, primitive_field_callback),
        .array_primitive_value_callback = IF_GIVEN(walk->heap, array_primitive_value_callback),
        .string_primitive_value_callback = IF_GIVEN(walk->heap, string_primitive_value_callback),
    };
    return guards;
}

static struct walk begin(struct call *call, const void *data)
{
    reasons_to_watch_jni++;
    return (struct walk){.call = call, .data = data};
}

static jvmtiError end(jvmtiError error)
{
    reasons_to_watch_jni--;
    return error;
}

jvmtiError checked_FollowReferences(struct call *call, jint filter, jclass klass, jobject first,
                                    const jvmtiHeapCallbacks *callbacks, const void *data)
{
    struct walk walk = begin(call, data);
    jvmtiHeapCallbacks guards;
    jvmtiEnv *jvm = call->jvm;
    return end((*jvm)->FollowReferences(jvm, filter, klass, first,
                                        guard_all(&walk, callbacks, &guards), &walk));
}

jvmtiError checked_IterateThroughHeap(struct call *call, jint filter, jclass klass,
                                      const jvmtiHeapCallbacks *callbacks, const void *data)
{
    struct walk walk = begin(call, data);
    jvmtiHeapCallbacks guards;
    jvmtiEnv *jvm = call->jvm;
    return end((*jvm)->IterateThroughHeap(jvm, filter, klass, guard_all(&walk, callbacks, &guards),
                                          &walk));
}

jvmtiError checked_IterateOverHeap(struct call *call, jvmtiHeapObjectFilter filter,
                                   jvmtiHeapObjectCallback on_object, const void *data)
{
    struct walk walk = begin(call, data);
    walk.old.heap_object_callback = on_object;
    jvmtiEnv *jvm = call->jvm;
    return end(
        (*jvm)->IterateOverHeap(jvm, filter, IF_GIVEN(walk.old, heap_object_callback), &walk));
}

jvmtiError checked_IterateOverInstancesOfClass(struct call *call, jclass klass,
                                               jvmtiHeapObjectFilter filter,
                                               jvmtiHeapObjectCallback on_object, const void *data)
{
    struct walk walk = begin(call, data);
    walk.old.heap_object_callback = on_object;
    jvmtiEnv *jvm = call->jvm;
    return end((*jvm)->IterateOverInstancesOfClass(
        jvm, klass, filter, IF_GIVEN(walk.old, heap_object_callback), &walk));
}

jvmtiError checked_IterateOverReachableObjects(struct call *call, jvmtiHeapRootCallback on_root,
                                               jvmtiStackReferenceCallback on_stack,
                                               jvmtiObjectReferenceCallback on_reference,
                                               const void *data)
{
    struct walk walk = begin(call, data);
    walk.old.heap_root_callback = on_root;
    walk.old.stack_ref_callback = on_stack;
    walk.old.object_ref_callback = on_reference;
    jvmtiEnv *jvm = call->jvm;
    return end((*jvm)->IterateOverReachableObjects(jvm, IF_GIVEN(walk.old, heap_root_callback),
                                                   IF_GIVEN(walk.old, stack_ref_callback),
                                                   IF_GIVEN(walk.old, object_ref_callback), &walk));
}

jvmtiError checked_IterateOverObjectsReachableFromObject(struct call *call, jobject first,
                                                         jvmtiObjectReferenceCallback on_reference,
                                                         const void *data)
{
    struct walk walk = begin(call, data);
    walk.old.object_ref_callback = on_reference;
    jvmtiEnv *jvm = call->jvm;
    return end((*jvm)->IterateOverObjectsReachableFromObject(
        jvm, first, IF_GIVEN(walk.old, object_ref_callback), &walk));
}
