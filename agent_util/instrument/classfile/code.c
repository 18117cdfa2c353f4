/* Lays out one method's instructions with the probes between them, and mends the jumps. */
#include "rewriter.h"

/* A jump whose offset is filled in once every instruction has its place. */
struct jump {
    uint32_t from;     /* in the new code: the instruction */
    uint32_t position; /* in the new code: its operand */
    uint32_t width;
    uint32_t target; /* in the original code */
};

void cf_code_read(struct code *code, struct reader in)
{
    code->new_max_stack = code->max_stack = read_u2(&in);
    code->new_max_locals = code->max_locals = read_u2(&in);
    code->bytes = read_part(&in, read_u4(&in));
    code->handlers = read_part(&in, (size_t)read_u2(&in) * HANDLER_SIZE);
    code->attributes = in;
    find_attribute(&code->file->pool, &in, NULL);
    code->method.code_size = (uint32_t)code->bytes.left;
    if (!read_exactly(&in) || code->bytes.left == 0 || code->bytes.left > UINT16_MAX)
        code_fail(code, BAD_CODE);
}

static void copy_instruction(struct code *code, const struct instruction *instruction)
{
    struct buffer *out = &code->scratch[NEW_CODE];
    const uint8_t *start = code->bytes.at + instruction->bci;
    if (instruction->jump_count == 0) {
        put_bytes(out, start, instruction->size);
        return;
    }

    uint32_t from = out->size;
    put_u1(out, instruction->opcode);
    if (op_is_switch(instruction->opcode))
        put_bytes(out, "\0\0\0", 3 - from % 4);
    for (uint32_t i = 0; i < instruction->jump_count; i++) {
        struct jump jump = {from, out->size + cf_jump_position(instruction, i),
                            instruction->jump_width, cf_jump_target(instruction, i)};
        put_bytes(&code->scratch[JUMPS], &jump, sizeof jump);
    }
    put_bytes(out, instruction->operands,
              (size_t)(start + instruction->size - instruction->operands));
}

static void lay_out(struct code *code)
{
    uint32_t size = code->method.code_size;
    uint32_t *moved = put_space(&code->scratch[MOVED], (size + 1) * sizeof *moved);
    uint32_t *news = put_space(&code->scratch[NEWS], size * sizeof *news);
    if (!moved || !news)
        return;
    memset(moved, 0xff, size * sizeof *moved); /* NOT_AN_INSTRUCTION */

    cf_emit(code, code->file->probes->on_entry, (struct classfile_site){0}, 0);
    struct instruction instruction;
    for (uint32_t bci = 0; bci < size && !code->error; bci += instruction.size) {
        if (!cf_decode(&code->bytes, bci, &instruction)) {
            code_fail(code, BAD_CODE);
            return;
        }
        moved[bci] = code->scratch[NEW_CODE].size;
        cf_probe_before(code, &instruction);
        news[bci] = code->scratch[NEW_CODE].size;
        copy_instruction(code, &instruction);
        cf_probe_after(code, &instruction);
    }
    moved[size] = code->scratch[NEW_CODE].size;
    cf_probe_throw(code);
}

static void mend_jumps(struct code *code)
{
    const struct jump *jumps = (const struct jump *)code->scratch[JUMPS].data;
    for (size_t i = 0; i < code->scratch[JUMPS].size / sizeof *jumps; i++) {
        int32_t offset = (int32_t)(cf_moved(code, jumps[i].target) - jumps[i].from);
        if (jumps[i].width == 2 && (offset < INT16_MIN || offset > INT16_MAX))
            code_fail(code, "a branch would be out of reach");
        patch(&code->scratch[NEW_CODE], jumps[i].position, jumps[i].width, (uint32_t)offset);
    }
}

/* The JVM ignores a finalize method that only returns. Object has one. */
static bool is_empty_finalizer(const struct classfile_method *method)
{
    return method->code_size == 1 && strcmp(method->name, "finalize") == 0 &&
           strcmp(method->descriptor, "()V") == 0;
}

static bool becomes_huge(const struct code *code)
{
    return code->method.code_size <= CLASSFILE_HUGE_METHOD &&
           code->scratch[NEW_CODE].size > CLASSFILE_HUGE_METHOD &&
           strcmp(code->method.name, "<clinit>") != 0;
}

/* Gathers the sticky failures and checks the limits. True if the rewriting can go on. */
static bool is_sound(struct code *code)
{
    for (int i = 0; i < SCRATCH_COUNT; i++)
        if (code->scratch[i].failed)
            code_fail(code, NO_MEMORY);
    code_fail(code, code->file->pool.error);
    if (code->scratch[NEW_CODE].size > UINT16_MAX)
        code_fail(code, "the code would be longer than 65535 bytes");
    if (code->file->probes->stay_compilable && becomes_huge(code))
        code_fail(code, "probes would take it past 8000 bytes, and the JVM would not compile it");
    if (code->new_max_stack > UINT16_MAX)
        code_fail(code, "the operand stack would be deeper than 65535 slots");
    if (code->new_max_locals > UINT16_MAX)
        code_fail(code, "there would be more than 65535 local variables");
    return !code->error;
}

bool cf_code_rewrite(struct code *code, struct buffer *out)
{
    if (code->error)
        return false;
    code->file->pool.error = NULL;
    for (int i = 0; i < SCRATCH_COUNT; i++) {
        code->scratch[i].size = 0;
        code->scratch[i].failed = false;
    }

    lay_out(code);
    if (!is_sound(code) || !code->probed)
        return false;
    if (is_empty_finalizer(&code->method))
        code_fail(code, "a probe in an empty finalizer would make objects finalizable");
    mend_jumps(code);

    const struct buffer *bytes = &code->scratch[NEW_CODE];
    put_u2(out, code->new_max_stack);
    put_u2(out, code->new_max_locals);
    put_u4(out, bytes->size);
    put_bytes(out, bytes->data, bytes->size);
    cf_write_handlers(code, out);
    cf_write_attributes(code, out);
    if (code->file->probes->rewritten)
        cf_list_places(code);
    return is_sound(code);
}
