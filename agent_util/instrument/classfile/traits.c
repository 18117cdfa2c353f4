/* What a caller may want to know of a method before it chooses probes. */
#include "rewriter.h"

enum {
    MAX_NESTING = 32,
    MAX_SIMPLE_CODE = 256
};

/* Consumes an annotation's element values (JVMS 4.7.16), from their count on. */
static void skip_values(struct reader *in, bool named, int nesting);

static void skip_value(struct reader *in, int nesting)
{
    uint8_t tag = read_u1(in);
    if (tag != '[')
        read_part(in, tag == 'e' ? 4 : 2);
    if (tag == '[' || tag == '@')
        skip_values(in, tag == '@', nesting + 1);
}

static void skip_values(struct reader *in, bool named, int nesting)
{
    in->failed |= nesting > MAX_NESTING;
    for (uint32_t count = read_u2(in); count > 0 && !in->failed; count--) {
        read_part(in, named ? 2 : 0);
        skip_value(in, nesting);
    }
}

bool cf_is_intrinsic(const struct pool *pool, struct reader annotations)
{
    for (uint32_t count = read_u2(&annotations); count > 0 && !annotations.failed; count--) {
        const char *type = cf_pool_text(pool, read_u2(&annotations));
        if (type && (strcmp(type, "Ljdk/internal/vm/annotation/IntrinsicCandidate;") == 0 ||
                     strcmp(type, "Ljdk/internal/HotSpotIntrinsicCandidate;") == 0))
            return true;
        skip_values(&annotations, true, 0);
    }
    return false;
}

/* The access flags of a field that this class itself declares, or -1. */
static int own_field_access(const struct class_file *file, const struct classfile_member *field)
{
    if (!field->class_name || strcmp(field->class_name, file->name) != 0)
        return -1;
    struct reader in = file->fields;
    for (uint32_t count = read_u2(&in); count > 0; count--) {
        uint16_t access = read_u2(&in);
        const char *name = cf_pool_text(&file->pool, read_u2(&in));
        const char *descriptor = cf_pool_text(&file->pool, read_u2(&in));
        if (strcmp(name, field->name) == 0 && strcmp(descriptor, field->descriptor) == 0)
            return access;
        find_attribute(&file->pool, &in, NULL);
    }
    return -1;
}

static bool is_safe_access(const struct code *code, uint8_t opcode,
                           const struct classfile_member *field, bool through_this)
{
    /* A static field is safe only in a static method. An instance can outlive the failure of its
     * class's initialiser, and an access to a static field then throws. A static method could not
     * have been called at all. */
    bool is_static = opcode == OP_GETSTATIC || opcode == OP_PUTSTATIC;
    if (is_static ? !(code->method.access & ACC_STATIC) : !through_this)
        return false;
    int access = own_field_access(code->file, field);
    bool writes = opcode == OP_PUTSTATIC || opcode == OP_PUTFIELD;
    return access >= 0 && is_static == !!(access & ACC_STATIC) && !(writes && access & ACC_FINAL);
}

static bool loads_plain_constant(const struct pool *pool, const struct instruction *instruction)
{
    if (instruction->opcode < OP_LDC || instruction->opcode > OP_LDC2_W)
        return false;
    const uint8_t *index = instruction->operands;
    uint8_t tag = cf_pool_tag(pool, instruction->opcode == OP_LDC ? *index : load_u2(index));
    return (tag >= TAG_INTEGER && tag <= TAG_DOUBLE) || tag == TAG_STRING;
}

/* Bit n of `*this_slots` is set if the nth slot from the top of the stack surely holds `this`. */
static bool is_safe(const struct code *code, const struct instruction *instruction,
                    uint64_t *this_slots)
{
    const struct pool *pool = &code->file->pool;
    uint8_t opcode = instruction->opcode;
    bool has_this = !(code->method.access & ACC_STATIC);
    struct classfile_member field = {0};
    if (op_is_field_access(opcode)) {
        if (!cf_pool_member(pool, load_u2(instruction->operands), &field))
            return false;
    } else if (!cf_never_fails(opcode) && !loads_plain_constant(pool, instruction)) {
        return false;
    }

    struct effect effect = cf_effect(instruction, field.descriptor);
    bool pops_this = effect.pops > 0 && (*this_slots >> (effect.pops - 1) & 1);
    *this_slots = *this_slots >> effect.pops << effect.pushes;
    if (opcode == OP_ALOAD_0 && has_this)
        *this_slots |= 1;
    else if (opcode == OP_DUP && pops_this)
        *this_slots |= 3;

    if (op_is_local_store(opcode))
        return !has_this || cf_local(instruction) != 0;
    return !field.name || is_safe_access(code, opcode, &field, pops_this);
}

bool cf_cannot_throw(const struct code *code)
{
    uint32_t size = code->method.code_size;
    if (size > MAX_SIMPLE_CODE || code->method.access & ACC_SYNCHRONIZED)
        return false;

    bool is_target[MAX_SIMPLE_CODE] = {0};
    uint64_t this_slots = 0;
    struct instruction instruction;
    for (uint32_t bci = 0; bci < size; bci += instruction.size) {
        if (is_target[bci])
            this_slots = 0;
        if (!cf_decode(&code->bytes, bci, &instruction) ||
            !is_safe(code, &instruction, &this_slots))
            return false;
        for (uint32_t i = 0; i < instruction.jump_count; i++) {
            uint32_t target = cf_jump_target(&instruction, i);
            if (target <= bci || target >= size)
                return false;
            is_target[target] = true;
        }
    }
    return true;
}
