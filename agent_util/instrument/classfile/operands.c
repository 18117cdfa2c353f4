/* What a probe can reach of an instruction's operands and of a method's arguments. */
#include "rewriter.h"

enum {
    OP_IALOAD = 46,
    OP_SALOAD = 53,
    OP_IASTORE = 79,
    OP_SASTORE = 86,
    OP_POP,
    OP_POP2,
    OP_DUP_X2 = 91,
    OP_DUP2_X1 = 93,
    OP_DUP2_X2,
    OP_IF_ACMPEQ = 165,
    OP_IF_ACMPNE,
    OP_ARRAYLENGTH = 190,
    FIRST_VERSION_WITH_CLASS_CONSTANTS = 49,
    FIRST_SPILL = 3, /* the locals before it are emit.c's */
};

static char kind_of(const char *type)
{
    return (char)(*type == '[' ? 'L' : *type && strchr("LJFD", *type) ? *type : 'I');
}

static uint32_t width(char kind)
{
    return kind == 'J' || kind == 'D' ? 2 : 1;
}

static void list_parameters(char *kinds, char receiver, const char *descriptor)
{
    size_t count = 0;
    if (receiver)
        kinds[count++] = receiver;
    const char *type = cf_next_type(descriptor);
    for (; *type && *type != ')' && count < CLASSFILE_MAX_VALUES - 1; type = cf_next_type(type))
        kinds[count++] = kind_of(type);
    kinds[count] = '\0';
}

void classfile_arguments(const struct classfile_site *site, char kinds[CLASSFILE_MAX_VALUES])
{
    const struct code *code = cf_site_code(site);
    char receiver = code->has_prologue && !site->has_new_this ? 'U' : 'L';
    list_parameters(kinds, (char)(code->method.access & ACC_STATIC ? 0 : receiver),
                    code->method.descriptor);
}

void classfile_operands(const struct classfile_site *site, char kinds[CLASSFILE_MAX_VALUES])
{
    uint8_t opcode = site->opcode;
    struct code *code = cf_site_code(site);
    memset(kinds, 0, 4);
    if (opcode == OP_INVOKESTATIC || opcode == OP_INVOKEDYNAMIC) {
        list_parameters(kinds, 0, site->member.descriptor);
    } else if (op_is_invoke(opcode)) {
        list_parameters(kinds, *site->member.name == '<' ? 'U' : 'L', site->member.descriptor);
    } else if (opcode == OP_PUTFIELD) {
        kinds[0] = !code->has_prologue || cf_fact(code, site->bci).holder_is_ready ? 'L' : 'U';
        kinds[1] = kind_of(site->member.descriptor);
    } else if (opcode >= OP_IALOAD && opcode <= OP_SALOAD) {
        memcpy(kinds, "LI", 3);
    } else if (opcode >= OP_IASTORE && opcode <= OP_SASTORE) {
        memcpy(kinds, "LI", 3);
        kinds[2] = "IJFDLIII"[opcode - OP_IASTORE];
    } else if (opcode == OP_IF_ACMPEQ || opcode == OP_IF_ACMPNE) {
        memcpy(kinds, cf_fact(code, site->bci).takes_new_object ? "UU" : "LL", 3);
    } else if (opcode == OP_GETFIELD || (opcode >= OP_ARRAYLENGTH && opcode < OP_WIDE) ||
               opcode == OP_IFNULL || opcode == OP_IFNONNULL) {
        kinds[0] = cf_fact(code, site->bci).takes_new_object ? 'U' : 'L';
    }
}

static uint32_t slots_before(const char *kinds, size_t index)
{
    uint32_t slots = 0;
    for (size_t i = 0; i < index; i++)
        slots += width(kinds[i]);
    return slots;
}

/* `base` is OP_ILOAD or OP_ISTORE. */
static void put_move(struct code *code, struct buffer *out, uint8_t base, char kind, uint32_t local)
{
    static const char order[] = "IJFDL";
    cf_put_local(code, out, base + (kind == 'U' ? 4 : strchr(order, kind) - order), local);
    if (local + width(kind) > code->new_max_locals)
        code->new_max_locals = local + width(kind);
}

static void move_operand(struct code *code, struct buffer *out, uint8_t base, const char *kinds,
                         size_t index)
{
    put_move(code, out, base, kinds[index],
             code->max_locals + FIRST_SPILL + slots_before(kinds, index));
}

static bool can_pass(struct probe *probe, const char *kinds, size_t index)
{
    if (index < strlen(kinds) && kinds[index] != 'U')
        return true;
    code_fail(probe->code, "a probe asks for a value that it cannot have");
    return false;
}

void classfile_push_argument(struct classfile_site *site, size_t index)
{
    struct probe *probe = (struct probe *)site;
    char kinds[CLASSFILE_MAX_VALUES];
    classfile_arguments(site, kinds);
    if (!can_pass(probe, kinds, index))
        return;
    put_move(probe->code, probe->out, OP_ILOAD, kinds[index], slots_before(kinds, index));
    cf_account(probe, (struct effect){.pushes = width(kinds[index])});
}

/* In the LocalVariableTable (JVMS 4.7.13), an argument's range starts at 0. */
static const char *variable_name(const struct code *code, uint32_t slot)
{
    struct reader attributes = code->attributes;
    struct reader table = find_attribute(&code->file->pool, &attributes, "LocalVariableTable");
    for (uint32_t count = read_u2(&table); count > 0 && !table.failed; count--) {
        uint16_t start = read_u2(&table);
        read_u2(&table); /* length */
        uint16_t name = read_u2(&table);
        read_u2(&table); /* descriptor */
        if (read_u2(&table) == slot && start == 0)
            return cf_pool_text(&code->file->pool, name);
    }
    return NULL;
}

/* MethodParameters (JVMS 4.7.24) has a name and flags, two bytes each, for each parameter. */
static const char *parameter_name(const struct code *code, size_t parameter, size_t count)
{
    struct reader attributes = code->method_attributes;
    struct reader table = find_attribute(&code->file->pool, &attributes, "MethodParameters");
    if (read_u1(&table) != count)
        return NULL;
    read_part(&table, 4 * parameter);
    return cf_pool_text(&code->file->pool, read_u2(&table));
}

const char *classfile_argument_name(const struct classfile_site *site, size_t index)
{
    const struct code *code = cf_site_code(site);
    char kinds[CLASSFILE_MAX_VALUES];
    classfile_arguments(site, kinds);
    size_t count = strlen(kinds), receivers = !(code->method.access & ACC_STATIC);
    if (index >= count)
        return NULL;
    if (index < receivers)
        return "this";
    const char *name = variable_name(code, slots_before(kinds, index));
    return name ? name : parameter_name(code, index - receivers, count - receivers);
}

void classfile_push_result(struct classfile_site *site)
{
    struct probe *probe = (struct probe *)site;
    bool has_result = op_is_return(site->opcode) || op_is_invoke(site->opcode);
    const char *type = cf_result_type(op_is_invoke(site->opcode) ? site->member.descriptor
                                                                 : site->method->descriptor);
    if ((has_result && *type == 'V') || !can_pass(probe, has_result && !probe->depth ? "L" : "", 0))
        return;
    uint32_t slots = width(kind_of(type));
    put_u1(probe->out, slots == 2 ? OP_DUP2 : OP_DUP);
    cf_account(probe, (struct effect){.pushes = slots});
}

void classfile_push_operand(struct classfile_site *site, size_t index)
{
    /* Instructions that copy one slot to the top of the stack, indexed by the number of slots above
     * that slot. Each sequence ends with a zero. */
    static const uint8_t copies[][5] = {
        {OP_DUP},
        {OP_DUP2, OP_POP},
        {OP_DUP2_X1, OP_POP2, OP_DUP_X2},
        {OP_DUP2_X2, OP_POP2, OP_DUP2_X2, OP_POP},
    };
    struct probe *probe = (struct probe *)site;
    char kinds[CLASSFILE_MAX_VALUES];
    classfile_operands(site, kinds);
    if (!can_pass(probe, kinds, index))
        return;
    if (!op_is_invoke(site->opcode) && probe->depth == 0 && kinds[index] == 'L') {
        const uint8_t *copy = copies[slots_before(kinds + index + 1, strlen(kinds + index + 1))];
        put_bytes(probe->out, copy, strlen((const char *)copy));
        cf_account(probe, (struct effect){.pushes = 2});
        cf_account(probe, (struct effect){.pops = 1});
    } else if (op_is_invoke(site->opcode)) {
        move_operand(probe->code, probe->out, OP_ILOAD, kinds, index);
        probe->spills = true;
        cf_account(probe, (struct effect){.pushes = width(kinds[index])});
    } else {
        can_pass(probe, "", 0);
    }
}

void classfile_set_operand(struct classfile_site *site, size_t index)
{
    struct probe *probe = (struct probe *)site;
    char kinds[CLASSFILE_MAX_VALUES];
    classfile_operands(site, kinds);
    if (!can_pass(probe, index > 0 && op_is_invoke(site->opcode) ? kinds : "", index))
        return;
    move_operand(probe->code, probe->out, OP_ISTORE, kinds, index);
    probe->spills = true;
    cf_account(probe, (struct effect){.pops = width(kinds[index])});
}

void classfile_set_result(struct classfile_site *site)
{
    struct probe *probe = (struct probe *)site;
    put_bytes(probe->out, (uint8_t[]){OP_SWAP, OP_POP}, 2);
    cf_account(probe, (struct effect){.pops = 1});
}

/* The first operand is copied, not reloaded, for the sake of a NullPointerException's message. */
void cf_spill_operands(struct probe *probe, struct buffer *out)
{
    char kinds[CLASSFILE_MAX_VALUES];
    classfile_operands(&probe->site, kinds);
    for (size_t i = strlen(kinds); i-- > 1;)
        move_operand(probe->code, out, OP_ISTORE, kinds, i);
    if (kinds[0] != 'U') {
        put_u1(out, width(kinds[0]) == 2 ? OP_DUP2 : OP_DUP);
        move_operand(probe->code, out, OP_ISTORE, kinds, 0);
    }
    cf_account(probe, (struct effect){.pushes = 2});
}

void cf_reload_operands(struct probe *probe, struct buffer *out)
{
    char kinds[CLASSFILE_MAX_VALUES];
    classfile_operands(&probe->site, kinds);
    for (size_t i = 0; kinds[i]; i++) {
        if (i > 0)
            move_operand(probe->code, out, OP_ILOAD, kinds, i);
        if (kinds[i] == 'L') {
            put_u1(out, OP_ACONST_NULL);
            move_operand(probe->code, out, OP_ISTORE, kinds, i);
        }
    }
}

static uint16_t constant_of(const struct probe *probe)
{
    return load_u2(probe->code->bytes.at + probe->site.bci + 1);
}

/* The class's own constant is used, since a hidden class cannot be found by its name. */
void classfile_push_class(struct classfile_site *site)
{
    struct probe *probe = (struct probe *)site;
    const struct class_file *file = probe->code->file;
    uint16_t index = file->this_class;
    if (site->opcode == OP_NEW)
        index = constant_of(probe);
    else if (site->member.class_name && !probe->code->error)
        index = load_u2(file->pool.constants[constant_of(probe)] + 1);

    bool is_old = file->version < FIRST_VERSION_WITH_CLASS_CONSTANTS;
    if (is_old)
        put_u1(probe->out, OP_ICONST_0);
    put_u1(probe->out, is_old ? OP_ANEWARRAY : OP_LDC_W);
    put_u2(probe->out, index);
    cf_account(probe, (struct effect){.pushes = 1});
}

void classfile_resolve(struct classfile_site *site)
{
    struct probe *probe = (struct probe *)site;
    uint32_t slots = 1;
    if (site->opcode == OP_PUTSTATIC) {
        slots = width(kind_of(site->member.descriptor));
        put_u1(probe->out, OP_GETSTATIC);
        put_u2(probe->out, constant_of(probe));
        cf_account(probe, (struct effect){.pushes = slots});
    } else {
        classfile_push_class(site);
    }
    put_u1(probe->out, slots == 2 ? OP_POP2 : OP_POP);
    cf_account(probe, (struct effect){.pops = slots});
}
