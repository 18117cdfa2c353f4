/* Encodes what a caller's callback asks for at one site. */
#include "rewriter.h"

/* Where operands wait, above the method's own locals, for a probe that cannot reach them on the
 * stack. They are unused between probes, so no stack map frame has to mention them. */
enum temporary {
    OBJECT,
    HOLDER,
    INDEX
};

static void put_ldc(struct buffer *out, uint16_t index)
{
    if (index <= UINT8_MAX) {
        put_u1(out, OP_LDC);
        put_u1(out, index);
    } else {
        put_u1(out, OP_LDC_W);
        put_u2(out, index);
    }
}

static void put_local(struct code *code, struct buffer *out, uint8_t opcode, enum temporary which)
{
    cf_put_local(code, out, opcode, code->max_locals + which);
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
    cf_account(probe, (struct effect){.pushes = 1});
}

void classfile_push_string(struct classfile_site *site, const char *text)
{
    struct probe *probe = (struct probe *)site;
    put_ldc(probe->out, cf_pool_add_named(&probe->code->file->pool, TAG_STRING, text));
    cf_account(probe, (struct effect){.pushes = 1});
}

static void load_temporary(struct probe *probe, enum temporary which)
{
    put_local(probe->code, probe->out, which == INDEX ? OP_ILOAD : OP_ALOAD, which);
    probe->uses_temporaries = true;
}

void classfile_push_object(struct classfile_site *site)
{
    struct probe *probe = (struct probe *)site;
    if (!site->has_object)
        put_u1(probe->out, OP_ACONST_NULL);
    else if (probe->depth == 0)
        put_u1(probe->out, OP_DUP);
    else if (probe->depth == 1)
        put_bytes(probe->out, (uint8_t[]){OP_SWAP, OP_DUP_X1}, 2);
    else
        load_temporary(probe, OBJECT);
    cf_account(probe, (struct effect){.pushes = 1});
}

void classfile_rethrow(struct classfile_site *site, const char *class_name, const char *name,
                       const char *descriptor)
{
    struct probe *probe = (struct probe *)site;
    probe->depth++; /* the exception, which lies below the other arguments */
    classfile_call(site, class_name, name, descriptor);
    cf_account(probe, (struct effect){.pops = 1});
}

void classfile_push_holder(struct classfile_site *site)
{
    struct probe *probe = (struct probe *)site;
    if (site->has_holder)
        load_temporary(probe, HOLDER);
    else
        put_u1(probe->out, OP_ACONST_NULL);
    cf_account(probe, (struct effect){.pushes = 1});
}

void classfile_push_index(struct classfile_site *site)
{
    struct probe *probe = (struct probe *)site;
    if (site->opcode == OP_AASTORE)
        load_temporary(probe, INDEX);
    else
        put_u1(probe->out, OP_ICONST_M1);
    cf_account(probe, (struct effect){.pushes = 1});
}

void classfile_call(struct classfile_site *site, const char *class_name, const char *name,
                    const char *descriptor)
{
    struct probe *probe = (struct probe *)site;
    struct classfile_member method = {class_name, name, descriptor};
    put_u1(probe->out, OP_INVOKESTATIC);
    put_u2(probe->out, cf_pool_add_method(&probe->code->file->pool, &method));
    cf_account(probe, cf_call_effect(descriptor));
}

/* The holder and index are copied, never reloaded, so that the message of a NullPointerException
 * still names the expression that they came from. */
static void save_operands(struct probe *probe, struct buffer *out)
{
    struct code *code = probe->code;
    if (probe->site.opcode == OP_AASTORE) {
        put_local(code, out, OP_ASTORE, OBJECT);
        put_u1(out, OP_DUP2);
        put_local(code, out, OP_ISTORE, INDEX);
        put_local(code, out, OP_ASTORE, HOLDER);
        put_local(code, out, OP_ALOAD, OBJECT);
    } else {
        put_u1(out, probe->site.has_holder ? OP_DUP2 : OP_DUP);
        put_local(code, out, OP_ASTORE, OBJECT);
        if (probe->site.has_holder)
            put_local(code, out, OP_ASTORE, HOLDER);
    }
    cf_account(probe, (struct effect){.pushes = 2});
}

/* In the interpreter, a local keeps its object alive even if it is never read again. */
static void clear_temporaries(struct probe *probe, struct buffer *out)
{
    for (int which = OBJECT; which <= (probe->site.has_holder ? HOLDER : OBJECT); which++) {
        put_u1(out, OP_ACONST_NULL);
        put_local(probe->code, out, OP_ASTORE, which);
    }
}

bool cf_emit(struct code *code, classfile_probe *callback, struct classfile_site site,
             uint32_t depth)
{
    if (!callback || code->error)
        return false;
    struct probe probe = {.site = site, .code = code, .out = &code->scratch[PROBE_CODE]};
    probe.site.method = &code->method;
    probe.out->size = 0;
    callback(code->file->probes->context, &probe.site);
    if (probe.depth != 0)
        code_fail(code, UNBALANCED);
    if (probe.out->size == 0)
        return false;

    struct buffer *out = &code->scratch[NEW_CODE];
    if (probe.uses_temporaries)
        save_operands(&probe, out);
    if (probe.spills)
        cf_spill_operands(&probe, out);
    put_bytes(out, probe.out->data, probe.out->size);
    if (probe.spills)
        cf_reload_operands(&probe, out);
    if (probe.uses_temporaries)
        clear_temporaries(&probe, out);
    if (depth + probe.max_depth > code->new_max_stack)
        code->new_max_stack = depth + probe.max_depth;
    code->probed = true;
    return true;
}
