/* A heap dump in the binary format. Readers need its segments to follow one another directly, so
 * all names are written first. */
#include <inttypes.h>

#include "dump.h"
#include "output/output.h"

enum part {
    ROOT_JNI_GLOBAL = 0x01,
    ROOT_JNI_LOCAL = 0x02,
    ROOT_JAVA_FRAME = 0x03,
    ROOT_SYSTEM_CLASS = 0x05,
    ROOT_THREAD_BLOCK = 0x06,
    ROOT_MONITOR = 0x07,
    ROOT_THREAD = 0x08,
    CLASS = 0x20,
    INSTANCE = 0x21,
    REFERENCE_ARRAY = 0x22,
    PRIMITIVE_ARRAY = 0x23,
    ROOT_UNKNOWN = 0xFF,
};

enum {
    SEGMENT_SIZE = 1 << 20,
    LONGEST_ARRAY_HEAD = 17,
    CHUNK_SIZE = 1 << 14,
};

/* A segment starts with its size, so it is gathered here first. A large array gets a segment to
 * itself, whose size is known beforehand, and passes through in pieces. */
static struct agent_text segment;
static uint64_t promised; /* the bytes that a large array's segment has yet to get */

static bool pass_on(void)
{
    if (segment.failed) {
        output->failed = true;
        return false;
    }
    if (promised)
        promised -= segment.size;
    else if (segment.size)
        put_record(output, RECORD_HEAP_SEGMENT, segment.size);
    bool ok = output_bytes(segment.bytes, segment.size);
    segment.size = 0;
    return ok;
}

static bool spill(void)
{
    return (segment.size < SEGMENT_SIZE && !segment.failed && !promised) || pass_on();
}

#define PUT_PART(part, ...) (put(&segment, 1, part), PUT_U4(&segment, __VA_ARGS__))

static void write_begin(struct dump *dump)
{
    for (const struct klass *at = agent_table_first(&dump->classes); at;
         at = agent_table_next(at)) {
        for (uint32_t i = 0; i < at->field_count; i++)
            output_string(at->fields[i].name);
        uint32_t name = output_string(at->name), serial = new_class_serial();
        PUT_RECORD(output, RECORD_LOAD_CLASS, serial, at->id, at->trace, name);
        output_spill();
    }
}

static void write_thread(const struct dumped_thread *thread)
{
    PUT_PART(ROOT_THREAD, thread->id, thread->serial, thread->trace);
    if (thread->id)
        PUT_PART(ROOT_THREAD_BLOCK, thread->id, thread->serial);
}

static void write_root(const struct root *root, uint32_t id, const struct klass *klass,
                       uint32_t global)
{
    if (root->kind == JVMTI_HEAP_REFERENCE_STACK_LOCAL)
        PUT_PART(ROOT_JAVA_FRAME, id, root->thread, root->frame);
    else if (root->kind == JVMTI_HEAP_REFERENCE_JNI_LOCAL)
        PUT_PART(ROOT_JNI_LOCAL, id, root->thread, root->frame);
    else if (root->kind == JVMTI_HEAP_REFERENCE_JNI_GLOBAL)
        PUT_PART(ROOT_JNI_GLOBAL, id, global);
    else if (root->kind == JVMTI_HEAP_REFERENCE_SYSTEM_CLASS)
        PUT_PART(ROOT_SYSTEM_CLASS, id);
    else if (root->kind == JVMTI_HEAP_REFERENCE_MONITOR)
        PUT_PART(ROOT_MONITOR, id);
    else
        PUT_PART(ROOT_UNKNOWN, id);
}

static void put_value(char type, uint64_t value)
{
    put(&segment, 1, value_type(type));
    put(&segment, value_size(type), value);
}

static void put_constant_pool(const struct klass *klass)
{
    size_t count = 0;
    for (size_t i = 0; i < klass->fact_count; i++)
        count += klass->facts[i].kind == JVMTI_HEAP_REFERENCE_CONSTANT_POOL;
    put(&segment, 2, count);
    for (size_t i = 0; i < klass->fact_count; i++) {
        if (klass->facts[i].kind == JVMTI_HEAP_REFERENCE_CONSTANT_POOL) {
            put(&segment, 2, klass->facts[i].index);
            put_value('L', klass->facts[i].value);
        }
    }
}

static void put_fields(const struct klass *klass, bool statics)
{
    size_t count = 0;
    for (uint32_t i = 0; i < klass->field_count; i++)
        count += klass->fields[i].is_static == statics;
    put(&segment, 2, count);
    for (uint32_t i = 0; i < klass->field_count; i++) {
        const struct field *field = &klass->fields[i];
        if (field->is_static != statics)
            continue;
        PUT_U4(&segment, output_string(field->name));
        if (statics)
            put_value(field->type, field->value);
        else
            put(&segment, 1, value_type(field->type));
    }
}

static void write_class(const struct klass *klass)
{
    PUT_PART(CLASS, klass->id, klass->trace, klass->super ? klass->super->id : 0, klass->loader,
             klass->signers, klass->domain, 0, 0, klass->instance_size);
    put_constant_pool(klass);
    put_fields(klass, true);
    put_fields(klass, false);
}

static void write_instance(const struct object *object, const struct klass *klass,
                           const uint64_t *slots)
{
    PUT_PART(INSTANCE, object->id, object->trace, klass->id, klass->instance_size);
    for (; klass; klass = klass->super) {
        for (uint32_t i = 0; i < klass->field_count; i++) {
            if (!klass->fields[i].is_static)
                put(&segment, klass->fields[i].size, slots[klass->first_slot + i]);
        }
    }
}

/* Makes room for an array, and returns how many of its elements a segment can hold. */
static uint32_t begin_array(const struct klass *klass, uint32_t length, int head_size)
{
    uint64_t size = value_size(klass->element);
    uint32_t most = (UINT32_MAX - LONGEST_ARRAY_HEAD) / size;
    if (length > most) {
        agent_warn("a %s of %" PRIu32 " elements is cut to %" PRIu32 ", all that the format holds",
                   klass->name, length, most);
        length = most;
    }
    if (length * size > SEGMENT_SIZE && pass_on()) {
        promised = head_size + length * size;
        put_record(output, RECORD_HEAP_SEGMENT, promised);
    }
    return length;
}

/* In the middle of an array, the buffer may be written out only if the array has a segment to
 * itself, because only then is the segment's size already known. */
static bool spill_array(void)
{
    return !promised || segment.size < SEGMENT_SIZE || pass_on();
}

static void write_references(struct walk *walk, const struct object *object,
                             const struct klass *klass)
{
    uint32_t length = begin_array(klass, object->length, 17), index;
    PUT_PART(REFERENCE_ARRAY, object->id, object->trace, length, klass->id);
    uint64_t id;
    bool more = walk_next_value(walk, &index, &id);
    for (uint32_t i = 0; i < length && spill_array(); i++) {
        bool present = more && index == i;
        put(&segment, ID_SIZE, present ? id : 0);
        if (present)
            more = walk_next_value(walk, &index, &id);
    }
    while (more)
        more = walk_next_value(walk, &index, &id);
}

static void write_primitives(struct walk *walk, const struct object *object,
                             const struct klass *klass)
{
    uint32_t walked = settings.primarrays ? object->length : 0;
    uint32_t length = begin_array(klass, walked, 14);
    PUT_PART(PRIMITIVE_ARRAY, object->id, object->trace, length);
    put(&segment, 1, value_type(klass->element));

    uint64_t size = value_size(klass->element), wanted = length * size;
    static uint64_t chunk[CHUNK_SIZE / sizeof(uint64_t)];
    for (uint64_t left = walked * size, got; left > 0 && spill_array(); left -= got) {
        got = left < sizeof chunk ? left : sizeof chunk;
        walk_next_bytes(walk, chunk, got);
        uint64_t kept = got < wanted ? got : wanted;
        put_array(&segment, (int)size, chunk, kept / size);
        wanted -= kept;
    }
}

static void write_end(void)
{
    pass_on();
    agent_text_finish(&segment);
    promised = 0;
    put_record(output, RECORD_HEAP_END, 0);
}

const struct dump_format binary_dump = {
    write_begin,      write_thread,     write_root, write_class, write_instance,
    write_references, write_primitives, spill,      write_end,
};
