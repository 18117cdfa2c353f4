#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "output/output.h"
#include "system/system.h"
#include "walk.h"

/* The scratch file holds numbers, seven bits to a byte. An object is its place and that of its
 * class; a primitive array's bytes; index + 1 and value for each value; and a zero. */

static void put_number(FILE *file, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        putc_unlocked((int)(number | 0x80) & 0xFF, file);
    putc_unlocked((int)number, file);
}

/* 0 at the end of the file. */
static uint64_t get_number(FILE *file)
{
    uint64_t number = 0;
    for (int shift = 0, byte; shift < 64 && (byte = getc_unlocked(file)) != EOF; shift += 7) {
        number |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return number;
    }
    return 0;
}

static uint32_t place_of(jlong tag)
{
    return (uint64_t)tag >> 32;
}

/* Is there room for one more item? */
static bool has_room(struct walk *walk, void *array, size_t *capacity, size_t count, size_t size)
{
    if (count == *capacity && !agent_grow(array, capacity, count + 1, size))
        walk->failure = "out of native memory";
    return !walk->failure;
}

/* Returns the tag for a new object, or 0. */
static jlong add_object(struct walk *walk, uint32_t id)
{
    id = id ? id : new_object_id();
    if (!id)
        walk->failure = "the output has used up its object ids";
    if (!has_room(walk, &walk->objects, &walk->object_capacity, walk->object_count,
                  sizeof *walk->objects))
        return 0;
    walk->objects[walk->object_count] = (struct object){.id = id, .trace = EMPTY_TRACE};
    return (jlong)((uint64_t)walk->object_count++ << 32 | id);
}

static void add_root(struct walk *walk, jvmtiHeapReferenceKind kind,
                     const jvmtiHeapReferenceInfo *info, jlong tag)
{
    struct root root = {kind, .object = place_of(tag)};
    if (kind == JVMTI_HEAP_REFERENCE_STACK_LOCAL) {
        root.thread = (uint32_t)info->stack_local.thread_tag;
        root.tid = info->stack_local.thread_id;
        root.frame = info->stack_local.depth;
    } else if (kind == JVMTI_HEAP_REFERENCE_JNI_LOCAL) {
        root.thread = (uint32_t)info->jni_local.thread_tag;
        root.tid = info->jni_local.thread_id;
        root.frame = info->jni_local.method ? info->jni_local.depth : -1;
    }
    if (has_room(walk, &walk->roots, &walk->root_capacity, walk->root_count, sizeof root))
        walk->roots[walk->root_count++] = root;
}

static void add_fact(struct walk *walk, jlong klass, jvmtiHeapReferenceKind kind, jint index,
                     uint64_t value)
{
    if (has_room(walk, &walk->facts, &walk->fact_capacity, walk->fact_count, sizeof *walk->facts))
        walk->facts[walk->fact_count++] = (struct fact){place_of(klass), kind, index, value};
}

static void fail_to_write(struct walk *walk)
{
    static char reason[128];
    snprintf(reason, sizeof reason, "its scratch file: %s", strerror(errno));
    walk->failure = reason;
}

static void begin_object(struct walk *walk, jlong tag, jlong class_tag)
{
    if (ferror_unlocked(walk->scratch))
        fail_to_write(walk);
    if (walk->current)
        put_number(walk->scratch, 0);
    put_number(walk->scratch, place_of(tag));
    put_number(walk->scratch, place_of(class_tag));
    walk->objects[place_of(class_tag)].has_instances = true;
    walk->current = tag;
}

/* HotSpot tells all about one object together, starting with its class. JVMTI does not promise
 * that, so it is checked. */
static bool is_current(struct walk *walk, jlong tag)
{
    if (tag != walk->current)
        walk->failure = "this JVM mixes the fields of different objects";
    return tag == walk->current;
}

static void add_value(struct walk *walk, jlong tag, jint index, uint64_t value)
{
    if (is_current(walk, tag) && value != 0) {
        put_number(walk->scratch, (uint64_t)index + 1);
        put_number(walk->scratch, value);
    }
}

static jint go_on(const struct walk *walk)
{
    return walk->failure ? JVMTI_VISIT_ABORT : JVMTI_VISIT_OBJECTS;
}

static jint JNICALL on_reference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
                                 jlong class_tag, jlong referrer_class_tag, jlong size, jlong *tag,
                                 jlong *referrer, jint length, void *data)
{
    struct walk *walk = data;
    if (!*tag)
        *tag = add_object(walk, 0);
    if (walk->failure)
        return JVMTI_VISIT_ABORT;
    struct object *object = &walk->objects[place_of(*tag)];
    object->words = size / WORD_SIZE;
    object->length = length > 0 ? length : 0;
    object->is_class = class_tag == walk->class_tag;

    uint32_t id = (uint32_t)*tag;
    if (!referrer)
        add_root(walk, kind, info, *tag);
    else if (kind == JVMTI_HEAP_REFERENCE_CLASS)
        begin_object(walk, *referrer, *tag);
    else if (kind == JVMTI_HEAP_REFERENCE_FIELD)
        add_value(walk, *referrer, info->field.index, id);
    else if (kind == JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT)
        add_value(walk, *referrer, info->array.index, id);
    else if (kind == JVMTI_HEAP_REFERENCE_STATIC_FIELD)
        add_fact(walk, *referrer, kind, info->field.index, id);
    else if (kind == JVMTI_HEAP_REFERENCE_CONSTANT_POOL)
        add_fact(walk, *referrer, kind, info->constant_pool.index, id);
    else if (kind == JVMTI_HEAP_REFERENCE_SIGNERS || kind == JVMTI_HEAP_REFERENCE_PROTECTION_DOMAIN)
        add_fact(walk, *referrer, kind, 0, id);
    return go_on(walk);
}

static uint64_t bits_of(jvalue value, jvmtiPrimitiveType type)
{
    switch (value_size((char)type)) {
    case 1:
        return value.z;
    case 2:
        return value.c;
    case 4:
        return (uint32_t)value.i;
    default:
        return value.j;
    }
}

static jint JNICALL on_primitive(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
                                 jlong class_tag, jlong *tag, jvalue value, jvmtiPrimitiveType type,
                                 void *data)
{
    if (kind == JVMTI_HEAP_REFERENCE_STATIC_FIELD)
        add_fact(data, *tag, kind, info->field.index, bits_of(value, type));
    else
        add_value(data, *tag, info->field.index, bits_of(value, type));
    return go_on(data);
}

static jint JNICALL on_array(jlong class_tag, jlong size, jlong *tag, jint length,
                             jvmtiPrimitiveType type, const void *elements, void *data)
{
    struct walk *walk = data;
    if (is_current(walk, *tag))
        fwrite_unlocked(elements, value_size((char)type), length, walk->scratch);
    return go_on(walk);
}

/* A weak reference may have been cleared a moment ago. */
static bool tagging_ok(jvmtiError error)
{
    return error != JVMTI_ERROR_INVALID_OBJECT && agent_check(error, "GetTag or SetTag");
}

struct object *walk_find(const struct walk *walk, jobject handle)
{
    jvmtiEnv *env = walk->env;
    jlong tag;
    return tagging_ok((*env)->GetTag(env, handle, &tag)) && tag ? &walk->objects[place_of(tag)]
                                                                : NULL;
}

struct object *walk_mark(struct walk *walk, jobject handle, uint32_t id)
{
    jvmtiEnv *env = walk->env;
    struct object *found = walk_find(walk, handle);
    if (found)
        return found;
    jlong tag = add_object(walk, id);
    return tag && tagging_ok((*env)->SetTag(env, handle, tag)) ? &walk->objects[place_of(tag)]
                                                               : NULL;
}

bool walk_init(struct walk *walk, JNIEnv *jni)
{
    *walk = (struct walk){.env = agent_tag_env(jni)};
    add_object(walk, UINT32_MAX); /* takes place 0, which ends the scratch file */
    if (!walk->env)
        return agent_fail("Cannot get a JVMTI environment for the heap dump");
    jvmtiEnv *env = walk->env;
    /* Not FindClass, which may ask a loader, and so fails if the Java heap is full. */
    jthread thread;
    if (!AGENT_OK((*env)->GetCurrentThread(env, &thread)))
        return false;
    jclass of_thread = (*jni)->GetObjectClass(jni, thread);
    jclass klass = (*jni)->GetObjectClass(jni, of_thread);
    (*jni)->DeleteLocalRef(jni, of_thread);
    (*jni)->DeleteLocalRef(jni, thread);
    bool ok = !walk_mark(walk, klass, 0) || AGENT_OK((*env)->GetTag(env, klass, &walk->class_tag));
    (*jni)->DeleteLocalRef(jni, klass);
    return ok && (walk->scratch = output_scratch());
}

bool walk_heap(struct walk *walk)
{
    jvmtiEnv *env = walk->env;
    jvmtiHeapCallbacks callbacks = {
        .heap_reference_callback = on_reference,
        .primitive_field_callback = settings.binary && settings.primfields ? on_primitive : NULL,
        .array_primitive_value_callback = settings.binary && settings.primarrays ? on_array : NULL,
    };
    if (!walk->failure && !AGENT_OK((*env)->FollowReferences(env, 0, NULL, NULL, &callbacks, walk)))
        return false;
    if (!walk->failure && (fflush(walk->scratch) != 0 || ferror(walk->scratch) ||
                           fseek(walk->scratch, 0, SEEK_SET) != 0))
        fail_to_write(walk);
    return !walk->failure || agent_fail("No heap dump: %s", walk->failure);
}

static bool check_reading(struct walk *walk, bool got)
{
    if (!got && ferror(walk->scratch))
        walk->failure = "its scratch file cannot be read";
    return got;
}

bool walk_next_object(struct walk *walk, const struct object **object, uint32_t *klass)
{
    uint64_t place = get_number(walk->scratch);
    *klass = get_number(walk->scratch);
    *object = place > 0 && place < walk->object_count ? &walk->objects[place] : NULL;
    return check_reading(walk, *object != NULL);
}

bool walk_next_value(struct walk *walk, uint32_t *index, uint64_t *value)
{
    uint64_t number = get_number(walk->scratch);
    *index = number - 1;
    *value = number ? get_number(walk->scratch) : 0;
    return number != 0;
}

bool walk_next_bytes(struct walk *walk, void *bytes, size_t size)
{
    return check_reading(walk, fread_unlocked(bytes, 1, size, walk->scratch) == size);
}

void walk_finish(struct walk *walk)
{
    if (walk->env)
        AGENT_OK((*walk->env)->DisposeEnvironment(walk->env));
    if (walk->scratch)
        fclose(walk->scratch);
    free(walk->objects);
    free(walk->roots);
    free(walk->facts);
}
