/* Offers each site to the caller, and encodes the answer. */
#include "rewriter.h"

struct probe {
    struct classfile_site site; /* first, so that a site's address is its probe's */
    struct code *code;
    struct buffer *out;
    uint32_t depth; /* the slots that it has on the operand stack */
    uint32_t max_depth;
};

static void account(struct probe *probe, struct effect effect)
{
    if (effect.pops > probe->depth)
        code_fail(probe->code, "a probe does not leave the stack as it found it");
    probe->depth += effect.pushes - effect.pops;
    if (probe->depth > probe->max_depth)
        probe->max_depth = probe->depth;
}

static void put_ldc(struct buffer *out, uint16_t index)
{
    put_u1(out, index <= UINT8_MAX ? OP_LDC : OP_LDC_W);
    (index <= UINT8_MAX ? put_u1 : put_u2)(out, index);
}

void classfile_push_int(struct classfile_site *site, int32_t value)
{
    struct probe *probe = (struct probe *)site;
    if (value >= -1 && value <= 5) {
        put_u1(probe->out, OP_ICONST_0 + value);
    } else if (value >= INT8_MIN && value <= INT8_MAX) {
        put_u1(probe->out, OP_BIPUSH);
        put_u1(probe->out, value);
    } else if (value >= INT16_MIN && value <= INT16_MAX) {
        put_u1(probe->out, OP_SIPUSH);
        put_u2(probe->out, value);
    } else {
        put_ldc(probe->out, cf_pool_add_integer(&probe->code->file->pool, value));
    }
    account(probe, (struct effect){.pushes = 1});
}

void classfile_push_string(struct classfile_site *site, const char *text)
{
    struct probe *probe = (struct probe *)site;
    put_ldc(probe->out, cf_pool_add_named(&probe->code->file->pool, TAG_STRING, text));
    account(probe, (struct effect){.pushes = 1});
}

void classfile_call(struct classfile_site *site, const char *class_name, const char *name,
                    const char *descriptor)
{
    struct probe *probe = (struct probe *)site;
    struct member method = {class_name, name, descriptor};
    put_u1(probe->out, OP_INVOKESTATIC);
    put_u2(probe->out, cf_pool_add_method(&probe->code->file->pool, &method));
    account(probe, cf_call_effect(descriptor));
}

static void offer(struct code *code, void (*callback)(void *, struct classfile_site *),
                  uint32_t bci, uint32_t below)
{
    if (!callback)
        return;
    struct probe probe = {{&code->method, bci}, code, &code->scratch[NEW_CODE], 0, 0};
    size_t start = probe.out->size;
    callback(code->file->probes->context, &probe.site);
    if (probe.depth != 0)
        code_fail(code, "a probe does not leave the stack as it found it");
    if (below + probe.max_depth > code->new_max_stack)
        code->new_max_stack = below + probe.max_depth;
    code->probed |= probe.out->size > start;
}

void cf_probe_entry(struct code *code)
{
    offer(code, code->file->probes->on_entry, 0, 0);
}

void cf_probe_before(struct code *code, const struct instruction *instruction)
{
    if (op_is_return(instruction->opcode))
        offer(code, code->file->probes->on_return, instruction->bci, code->max_stack);
}
