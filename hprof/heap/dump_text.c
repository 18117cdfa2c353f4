/* A heap dump as text. */
#include <inttypes.h>
#include <string.h>

#include "dump.h"
#include "output/output.h"

static void write_begin(struct dump *dump)
{
    uint64_t objects = 0, bytes = 0;
    for (size_t i = 0; i < dump->walk.object_count; i++) {
        objects += dump->walk.objects[i].words > 0;
        bytes += dump->walk.objects[i].words * WORD_SIZE;
    }
    agent_line(output, "HEAP DUMP BEGIN (%" PRIu64 " objects, %" PRIu64 " bytes) %s", objects,
               bytes, output_date());
}

static void write_thread(const struct dumped_thread *thread)
{
    agent_line(output, "ROOT %x (kind=<thread>, id=%u, trace=%u)", thread->id, thread->serial,
               thread->trace);
    if (thread->id)
        agent_line(output, "ROOT %x (kind=<thread block>, thread=%u)", thread->id, thread->serial);
}

static void write_root(const struct root *root, uint32_t id, const struct klass *klass,
                       uint32_t global)
{
    agent_appendf(output, "ROOT %x (kind=", id);
    switch (root->kind) {
    case JVMTI_HEAP_REFERENCE_STACK_LOCAL:
        agent_line(output, "<Java stack>, thread=%u, frame=%d)", root->thread, root->frame);
        break;
    case JVMTI_HEAP_REFERENCE_JNI_LOCAL:
        agent_line(output, "<JNI local ref>, thread=%u, frame=%d)", root->thread, root->frame);
        break;
    case JVMTI_HEAP_REFERENCE_JNI_GLOBAL:
        agent_line(output, "<JNI global ref>, id=%x, trace=%u)", global, EMPTY_TRACE);
        break;
    case JVMTI_HEAP_REFERENCE_SYSTEM_CLASS:
        agent_line(output, "<system class>, name=%s)", klass->name);
        break;
    case JVMTI_HEAP_REFERENCE_MONITOR:
        agent_line(output, "<busy monitor>)");
        break;
    default:
        agent_line(output, "<unknown>)");
    }
}

static void write_reference(const char *name, uint64_t id)
{
    if (!id)
        return;
    agent_append(output, "\t", 1);
    agent_append_name(output, name, "\t");
    agent_appendf(output, "%s\t%" PRIx64 "\n", strlen(name) < 8 ? "\t" : "", id);
}

static void write_class(const struct klass *klass)
{
    agent_line(output, "CLS %x (name=%s, trace=%u)", klass->id, klass->name, klass->trace);
    write_reference("super", klass->super ? klass->super->id : 0);
    write_reference("loader", klass->loader);
    write_reference("signers", klass->signers);
    write_reference("domain", klass->domain);
    for (uint32_t i = 0; i < klass->field_count; i++) {
        const struct field *field = &klass->fields[i];
        if (field->value)
            agent_line(output, "\tstatic %s\t%" PRIx64, field->name, field->value);
    }
    for (size_t i = 0; i < klass->fact_count; i++) {
        const struct fact *fact = &klass->facts[i];
        if (fact->kind == JVMTI_HEAP_REFERENCE_CONSTANT_POOL)
            agent_line(output, "\tconstant pool entry %d\t%" PRIx64, fact->index, fact->value);
    }
}

static void write_fields(const struct klass *klass, const uint64_t *slots)
{
    if (klass->super)
        write_fields(klass->super, slots);
    for (uint32_t i = 0; i < klass->field_count; i++)
        write_reference(klass->fields[i].name, slots[klass->first_slot + i]);
}

static void write_instance(const struct object *object, const struct klass *klass,
                           const uint64_t *slots)
{
    agent_line(output, "OBJ %x (sz=%" PRIu64 ", trace=%u, class=%s@%x)", object->id,
               object->words * WORD_SIZE, object->trace, klass->name, klass->id);
    write_fields(klass, slots);
}

static void write_references(struct walk *walk, const struct object *object,
                             const struct klass *klass)
{
    agent_line(output, "ARR %x (sz=%" PRIu64 ", trace=%u, nelems=%u, elem type=%s@%x)", object->id,
               object->words * WORD_SIZE, object->trace, object->length, klass->name, klass->id);
    uint32_t index;
    for (uint64_t id; output_spill() && walk_next_value(walk, &index, &id);)
        agent_appendf(output, "\t[%u]\t\t%" PRIx64 "\n", index, id);
}

static void write_primitives(struct walk *walk, const struct object *object,
                             const struct klass *klass)
{
    uint64_t length = settings.primarrays ? object->length : 0;
    agent_appendf(output, "ARR %x (sz=%" PRIu64 ", trace=%u, nelems=%" PRIu64 ", elem type=%s)\n",
                  object->id, length * value_size(klass->element), object->trace, length,
                  klass->name);
}

static void write_end(void)
{
    agent_line(output, "HEAP DUMP END");
}

const struct dump_format text_dump = {
    write_begin,      write_thread,     write_root,   write_class, write_instance,
    write_references, write_primitives, output_spill, write_end,
};
