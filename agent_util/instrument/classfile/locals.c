/* Local variables that belong to the probes. They lie above the method's own, and every stack map
 * frame has to name them. So this file follows the locals from frame to frame (JVMS 4.7.4). */
#include "rewriter.h"

/* Puts the shortest form of a load or a store. */
void cf_put_local(struct code *code, struct buffer *out, uint8_t opcode, uint32_t local)
{
    if (local >= code->new_max_locals)
        code->new_max_locals = local + 1;
    if (local < 4 && opcode < OP_ISTORE) {
        put_u1(out, OP_ILOAD_0 + 4 * (opcode - OP_ILOAD) + local);
    } else if (local < 4) {
        put_u1(out, OP_ISTORE_0 + 4 * (opcode - OP_ISTORE) + local);
    } else if (local <= UINT8_MAX) {
        put_u1(out, opcode);
        put_u1(out, local);
    } else {
        put_u1(out, OP_WIDE);
        put_u1(out, opcode);
        put_u2(out, local);
    }
}

void cf_put_item(struct buffer *out, struct item item)
{
    put_u1(out, item.tag);
    if (item.tag >= ITEM_OBJECT)
        put_u2(out, item.operand);
}

static uint32_t width_of(enum item_tag type)
{
    return type == ITEM_LONG || type == ITEM_DOUBLE ? 2 : 1;
}

static void declare(struct classfile_site *site, enum item_tag type, uint8_t count)
{
    struct code *code = cf_site_code(site);
    code->own_type = type;
    code->own_count = count;
    code->first_own = code->max_locals;
    code->new_max_locals = code->max_locals += width_of(type) * count;
}

void classfile_declare_ints(struct classfile_site *site, uint8_t count)
{
    declare(site, ITEM_INTEGER, count);
}

void classfile_declare_longs(struct classfile_site *site, uint8_t count)
{
    declare(site, ITEM_LONG, count);
}

void classfile_declare_objects(struct classfile_site *site, uint8_t count)
{
    declare(site, ITEM_OBJECT, count);
}

/* The opcode is that for an int. Those for the other types follow it. */
static void move(struct classfile_site *site, enum item_tag type, uint8_t opcode, uint8_t index)
{
    struct probe *probe = (struct probe *)site;
    struct code *code = probe->code;
    uint32_t width = width_of(type);
    if (index >= code->own_count || type != code->own_type)
        code_fail(code, "a probe asks for a value that it cannot have");
    uint8_t distance = type == ITEM_OBJECT ? OP_ALOAD - OP_ILOAD : type == ITEM_LONG;
    cf_put_local(code, probe->out, opcode + distance, code->first_own + width * index);
    cf_account(probe, opcode == OP_ILOAD ? (struct effect){.pushes = width}
                                         : (struct effect){.pops = width});
}

void classfile_push_int_local(struct classfile_site *site, uint8_t index)
{
    move(site, ITEM_INTEGER, OP_ILOAD, index);
}

void classfile_set_int_local(struct classfile_site *site, uint8_t index)
{
    move(site, ITEM_INTEGER, OP_ISTORE, index);
}

void classfile_push_long(struct classfile_site *site, uint8_t index)
{
    move(site, ITEM_LONG, OP_ILOAD, index);
}

void classfile_set_long(struct classfile_site *site, uint8_t index)
{
    move(site, ITEM_LONG, OP_ISTORE, index);
}

void classfile_push_object_local(struct classfile_site *site, uint8_t index)
{
    move(site, ITEM_OBJECT, OP_ILOAD, index);
}

void classfile_set_object_local(struct classfile_site *site, uint8_t index)
{
    move(site, ITEM_OBJECT, OP_ISTORE, index);
}

void cf_append_local(struct code *code, struct item item)
{
    put_bytes(&code->scratch[LOCALS], &item, sizeof item);
}

void cf_chop_locals(struct code *code, uint32_t count)
{
    struct buffer *locals = &code->scratch[LOCALS];
    if (count * sizeof(struct item) > locals->size)
        code_fail(code, BAD_CODE);
    else
        locals->size -= count * sizeof(struct item);
}

static struct item item_of(struct code *code, const char *type, const char *end)
{
    static const char order[] = "IFDJ"; /* as their tags, from 1 */
    if (*type != 'L' && *type != '[') {
        const char *found = strchr(order, *type);
        return (struct item){found ? (uint16_t)(found - order + 1) : ITEM_INTEGER, 0};
    }
    struct buffer *name = &code->scratch[TYPE_NAME];
    bool is_class = *type == 'L' && end - type > 1;
    name->size = 0;
    put_bytes(name, type + is_class, (size_t)(end - type) - (is_class ? 2 : 0));
    put_u1(name, 0);
    /* The method will be skipped, so add no constant, which would stay in the pool. */
    if (name->failed)
        return (struct item){ITEM_TOP, 0};
    const char *text = (const char *)name->data;
    return (struct item){ITEM_OBJECT, cf_pool_add_named(&code->file->pool, TAG_CLASS, text)};
}

void cf_start_locals(struct code *code)
{
    code->scratch[LOCALS].size = 0;
    if (code->has_prologue)
        cf_append_local(code, (struct item){ITEM_UNINITIALIZED_THIS, 0});
    else if (!(code->method.access & ACC_STATIC))
        cf_append_local(code, (struct item){ITEM_OBJECT, code->file->this_class});
    const char *type = cf_next_type(code->method.descriptor);
    for (; *type && *type != ')'; type = cf_next_type(type))
        cf_append_local(code, item_of(code, type, cf_next_type(type)));
}

void cf_put_locals(struct code *code, struct buffer *out)
{
    const struct item *items = (const struct item *)code->scratch[LOCALS].data;
    uint32_t count = code->scratch[LOCALS].size / sizeof *items, slots = 0;
    for (uint32_t i = 0; i < count; i++)
        slots += width_of(items[i].tag);
    uint32_t first_own = code->own_count ? code->first_own : slots;
    if (slots > first_own) {
        code_fail(code, BAD_CODE);
        return;
    }
    put_u2(out, count + first_own - slots + code->own_count);
    for (uint32_t i = 0; i < count; i++)
        cf_put_item(out, items[i]);
    for (; slots < first_own; slots++)
        put_u1(out, ITEM_TOP);
    struct item own = {code->own_type, 0};
    if (own.tag == ITEM_OBJECT)
        own.operand = cf_pool_add_named(&code->file->pool, TAG_CLASS, "java/lang/Object");
    for (uint32_t i = 0; i < code->own_count; i++)
        cf_put_item(out, own);
}
