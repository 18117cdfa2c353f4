/* A shadow is found by its object's identity hash, and told from others with that hash by a weak
 * reference. That costs a tenth of GetTag, and the same reference shows when the object is gone. */
#include "objects.h"

#include <stdlib.h>
#include <string.h>

static struct shadow **buckets;
static size_t bucket_count, bound_count;
static LIST(struct shadow *) unread; /* met with their slots already filled */
static JNIEnv *collector;            /* of the thread in objects_collect */

static struct shadow **bucket_of(jint hash)
{
    return &buckets[(uint32_t)hash & (bucket_count - 1)];
}

static void link_in(struct shadow *object)
{
    object->next = *bucket_of(object->hash);
    *bucket_of(object->hash) = object;
}

static void link_all(void)
{
    for (size_t i = 0; i < shadows.count; i++) {
        if (shadows.objects[i]->handle && shadows.objects[i]->id)
            link_in(shadows.objects[i]);
    }
}

static bool grow_buckets(void)
{
    size_t count = bucket_count ? 2 * bucket_count : 1 << 16;
    struct shadow **larger = recorder_needs(calloc(count, sizeof(void *)));
    if (!larger)
        return false;
    free(buckets);
    buckets = larger;
    bucket_count = count;
    link_all();
    return true;
}

void objects_bind(JNIEnv *jni, struct shadow *object, jobject real, jint hash)
{
    if (bound_count >= bucket_count / 2 && !grow_buckets())
        return;
    object->handle = recorder_needs((*jni)->NewWeakGlobalRef(jni, real));
    if (!object->handle) {
        (*jni)->ExceptionClear(jni);
        return;
    }
    object->hash = hash;
    object->gone = false;
    link_in(object);
    bound_count++;
}

struct shadow *objects_find(JNIEnv *jni, jobject real, jint hash)
{
    struct shadow *object = buckets ? *bucket_of(hash) : NULL;
    while (object && (object->hash != hash || !(*jni)->IsSameObject(jni, object->handle, real)))
        object = object->next;
    return object;
}

static struct shadow *announce(struct thread *thread, struct type *type,
                               struct trace_allocation record)
{
    uint32_t slots = type->holds_references ? record.length : type->instance.count;
    struct shadow *object = recorder_needs(shadow_add(&shadows, totals.objects + 1, slots));
    if (!object)
        return NULL;
    record.id = ++totals.objects;
    record.type = type->descriptor;
    record.thread = recorder_witness(thread);
    trace_allocation(&record);
    object->type = type;
    object->weak = type->is_weak;
    object->stamp = (struct stamp){trace_time, record.thread};
    return object;
}

struct shadow *objects_add_unborn(struct thread *thread, struct type *type, char letter,
                                  uint32_t site)
{
    return announce(thread, type,
                    (struct trace_allocation){letter, .size = type->size, .site = site});
}

struct shadow *objects_add(JNIEnv *jni, struct thread *thread, jobject real, jint hash,
                           struct type *type, char letter, uint32_t site)
{
    jlong size;
    if (!type)
        type = types_of_object(jni, real);
    if (!type || !AGENT_OK((*jvmti)->GetObjectSize(jvmti, real, &size)))
        return NULL;
    jsize length = type->is_array ? (*jni)->GetArrayLength(jni, real) : 0;
    struct shadow *object =
        announce(thread, type,
                 (struct trace_allocation){letter, .size = size, .site = site, .length = length});
    if (object)
        objects_bind(jni, object, real, hash);
    return object;
}

static uint64_t id_of(const struct shadow *object)
{
    return object ? object->id : 0;
}

/* NULL for an element. */
static const struct field *field_at(const struct shadow *holder, uint32_t slot)
{
    const struct type *type = holder->type;
    return type->is_array ? NULL : (holder->id ? type->instance : type->statics).slots[slot];
}

void objects_store(struct thread *thread, struct shadow *holder, uint32_t slot,
                   struct shadow *target)
{
    const struct field *field = field_at(holder, slot);
    struct stamp now = {trace_time, recorder_witness(thread)};
    trace_store(id_of(holder->slots[slot]), holder->id, id_of(target), field ? field->id : slot,
                now.thread);
    shadow_store(holder, slot, target, now);
}

static jobject read_slot(JNIEnv *jni, const struct shadow *holder, jobject real, uint32_t slot)
{
    const struct field *field = field_at(holder, slot);
    if (!field)
        return (*jni)->GetObjectArrayElement(jni, real, (jsize)slot);
    return holder->id ? (*jni)->GetObjectField(jni, real, field->handle)
                      : (*jni)->GetStaticObjectField(jni, real, field->handle);
}

static bool is_shadow_of(JNIEnv *jni, const struct shadow *object, jobject real)
{
    return object && real ? (*jni)->IsSameObject(jni, object->handle, real) : !object && !real;
}

bool objects_slot_holds(JNIEnv *jni, const struct shadow *holder, uint32_t slot,
                        const struct shadow *target)
{
    jobject real = (*jni)->NewLocalRef(jni, holder->handle);
    jobject value = real ? read_slot(jni, holder, real, slot) : NULL;
    bool holds = real && is_shadow_of(jni, target, value);
    (*jni)->DeleteLocalRef(jni, value);
    (*jni)->DeleteLocalRef(jni, real);
    return holds;
}

static struct shadow *find_or_add(JNIEnv *jni, struct thread *thread, jobject real, jint hash,
                                  char letter)
{
    struct shadow *object = real ? objects_find(jni, real, hash) : NULL;
    if (object || !real)
        return object;
    object = objects_add(jni, thread, real, hash, NULL, letter, 0);
    if (object && object->slot_count > 0 && LIST_HAS_ROOM(unread))
        unread.items[unread.count++] = object;
    return object;
}

/* A weak slot that the collector has cleared stays, until its target's death is known. */
static bool was_collected(JNIEnv *jni, const struct shadow *holder, uint32_t slot, jobject value)
{
    struct shadow *target = holder->slots[slot];
    if (!holder->weak || slot > 0 || value || !(*jni)->IsSameObject(jni, target->handle, NULL))
        return false;
    target->gone = true;
    return true;
}

/* `real` is NULL for the static fields of a class that has been unloaded. */
static uint64_t read_slots(JNIEnv *jni, struct thread *thread, struct shadow *object, jobject real)
{
    uint64_t changes = 0;
    for (uint32_t slot = 0; slot < object->slot_count; slot++) {
        const struct field *field = field_at(object, slot);
        if (field && field->is_collectors)
            continue;
        jobject value = real ? read_slot(jni, object, real, slot) : NULL;
        if (!is_shadow_of(jni, object->slots[slot], value) &&
            !was_collected(jni, object, slot, value)) {
            struct shadow *target = find_or_add(jni, thread, value, identity_hash(value), 'P');
            if (target != object->slots[slot]) {
                objects_store(thread, object, slot, target);
                changes++;
            }
        }
        if (value)
            (*jni)->DeleteLocalRef(jni, value);
    }
    return changes;
}

static uint64_t read_object(JNIEnv *jni, struct thread *thread, struct shadow *object)
{
    jobject real = object->handle ? (*jni)->NewLocalRef(jni, object->handle) : NULL;
    object->gone = !real;
    if (!real && object->id)
        return 0;
    uint64_t changes = read_slots(jni, thread, object, real);
    (*jni)->DeleteLocalRef(jni, real);
    return changes;
}

static void read_unread(JNIEnv *jni, struct thread *thread)
{
    while (unread.count > 0)
        read_object(jni, thread, unread.items[--unread.count]);
}

uint64_t objects_refresh(JNIEnv *jni, struct thread *thread, struct shadow *object)
{
    uint64_t changes = read_object(jni, thread, object);
    read_unread(jni, thread);
    return changes;
}

struct shadow *objects_meet_new(JNIEnv *jni, struct thread *thread, jobject real, jint hash,
                                char letter)
{
    struct shadow *object = find_or_add(jni, thread, real, hash, letter);
    read_unread(jni, thread);
    return object;
}

struct shadow *objects_meet(JNIEnv *jni, struct thread *thread, jobject real)
{
    return objects_meet_as(jni, thread, real, identity_hash(real), 'P');
}

uint64_t objects_refresh_all(JNIEnv *jni)
{
    uint64_t changes = 0;
    for (size_t i = 0; i < shadows.count; i++)
        changes += objects_refresh(jni, NULL, shadows.objects[i]);
    return changes;
}

static void on_cleared(const struct shadow *reference, const struct shadow *referent)
{
    trace_clearing(referent->stamp.time, referent->id, reference->id, field_at(reference, 0)->id);
}

static void on_death(struct shadow *object, bool late)
{
    trace_death(object->stamp.time, object->id, object->stamp.thread, late);
    totals.deaths++;
    totals.late_deaths += late;
    if (!object->handle)
        return;
    bound_count--;
    (*collector)->DeleteWeakGlobalRef(collector, object->handle);
}

bool objects_collect(JNIEnv *jni)
{
    collector = jni;
    if (!shadow_collect(&shadows, trace_earliest(),
                        &(struct shadow_listener){on_cleared, on_death}))
        return false;
    /* Most objects die, so this is faster than to take each out of its bucket. */
    memset(buckets, 0, bucket_count * sizeof(void *));
    link_all();
    return true;
}
