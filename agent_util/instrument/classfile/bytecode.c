#include "bytecode.h"

/* For each opcode in order: its size in bytes, the slots it pops, the slots it pushes, and '!' if
 * it can fail. What depends on the operands is left out. */
enum {
    SIZE,
    POPS,
    PUSHES,
    FAILS,
    ENTRY_LENGTH = 5
};
static const char opcodes[] =
    "100. 101. 101. 101. 101. 101. 101. 101. 101. " /* nop, aconst_null, iconst_m1 to iconst_5 */
    "102. 102. 101. 101. 101. 102. 102. "           /* lconst, fconst, dconst */
    "201. 301. 201! 301! 302! "                     /* bipush, sipush, ldc, ldc_w, ldc2_w */
    "201. 202. 201. 202. 201. "                     /* iload, lload, fload, dload, aload */
    "101. 101. 101. 101. 102. 102. 102. 102. "      /* iload_n, lload_n */
    "101. 101. 101. 101. 102. 102. 102. 102. "      /* fload_n, dload_n */
    "101. 101. 101. 101. "                          /* aload_n */
    "121! 122! 121! 122! 121! 121! 121! 121! "      /* iaload to saload */
    "210. 220. 210. 220. 210. "                     /* istore, lstore, fstore, dstore, astore */
    "110. 110. 110. 110. 120. 120. 120. 120. "      /* istore_n, lstore_n */
    "110. 110. 110. 110. 120. 120. 120. 120. "      /* fstore_n, dstore_n */
    "110. 110. 110. 110. "                          /* astore_n */
    "130! 140! 130! 140! 130! 130! 130! 130! "      /* iastore to sastore */
    "110. 120. 112. 123. 134. 124. 135. 146. 122. " /* pop, pop2, dup to dup2_x2, swap */
    "121. 142. 121. 142. 121. 142. 121. 142. "      /* add, sub */
    "121. 142. 121. 142. "                          /* mul */
    "121! 142! 121. 142. 121! 142! 121. 142. "      /* div, rem */
    "111. 122. 111. 122. "                          /* neg */
    "121. 132. 121. 132. 121. 132. "                /* shl, shr, ushr */
    "121. 142. 121. 142. 121. 142. 300. "           /* and, or, xor, iinc */
    "112. 111. 112. 121. 121. 122. "                /* i2l to l2d */
    "111. 112. 112. 121. 122. 121. 111. 111. 111. " /* f2i to i2s */
    "141. 121. 121. 141. 141. "                     /* lcmp, fcmp, dcmp */
    "310. 310. 310. 310. 310. 310. "                /* ifeq to ifle */
    "320. 320. 320. 320. 320. 320. 320. 320. "      /* if_icmpeq to if_acmpne */
    "300. 301! 200! 110. 110. "                     /* goto, jsr, ret, tableswitch, lookupswitch */
    "110. 120. 110. 120. 110. 100. "                /* ireturn to return */
    "300! 300! 310! 310! "                          /* getstatic, putstatic, getfield, putfield */
    "310! 310! 300! 510! 500! "                     /* invokevirtual to invokedynamic */
    "301! 211! 311! 111! "                          /* new, newarray, anewarray, arraylength */
    "110! 311! 311! "                               /* athrow, checkcast, instanceof */
    "110! 110! 100! "                               /* monitorenter, monitorexit, wide */
    "401! 310. 310. "                               /* multianewarray, ifnull, ifnonnull */
    "500. 501! ";                                   /* goto_w, jsr_w */
_Static_assert(sizeof opcodes == ENTRY_LENGTH * (OP_JSR_W + 1) + 1, "one entry for each opcode");

static uint32_t digit(uint8_t opcode, int column)
{
    return (uint32_t)(opcodes[ENTRY_LENGTH * opcode + column] - '0');
}

bool cf_never_fails(uint8_t opcode)
{
    return opcodes[ENTRY_LENGTH * opcode + FAILS] != '!';
}

static bool decode_switch(struct reader *in, struct instruction *instruction)
{
    read_part(in, 3 - instruction->bci % 4);
    instruction->operands = in->at;
    read_u4(in); /* the default */
    int64_t cases = (int32_t)read_u4(in);
    bool table = instruction->opcode == OP_TABLESWITCH;
    if (table)
        cases = (int32_t)read_u4(in) - cases + 1;
    if (cases < 0 || cases > UINT16_MAX)
        return false;
    read_part(in, (size_t)cases * (table ? 4 : 8));
    instruction->jump_count = (uint32_t)cases + 1;
    instruction->jump_width = 4;
    return true;
}

static bool decode_wide(struct reader *in, struct instruction *instruction)
{
    uint8_t opcode = read_u1(in);
    instruction->opcode = opcode;
    instruction->wide = true;
    instruction->operands = read_part(in, opcode == OP_IINC ? 4 : 2).at;
    return (opcode >= OP_ILOAD && opcode <= OP_ALOAD) ||
           (opcode >= OP_ISTORE && opcode <= OP_ASTORE) || opcode == OP_IINC || opcode == OP_RET;
}

bool cf_decode(const struct reader *code, uint32_t bci, struct instruction *instruction)
{
    struct reader in = *code;
    read_part(&in, bci);
    uint8_t opcode = read_u1(&in);
    if (opcode > OP_JSR_W)
        return false;
    *instruction = (struct instruction){.bci = bci, .opcode = opcode, .operands = in.at};
    read_part(&in, digit(opcode, SIZE) - 1);

    if (op_is_switch(opcode) && !decode_switch(&in, instruction))
        return false;
    if (opcode == OP_WIDE && !decode_wide(&in, instruction))
        return false;
    if ((opcode >= OP_IFEQ && opcode <= OP_JSR) || opcode >= OP_IFNULL) {
        instruction->jump_count = 1;
        instruction->jump_width = digit(opcode, SIZE) - 1;
    }
    instruction->size = (uint32_t)(in.at - code->at) - bci;
    return !in.failed;
}

uint32_t cf_jump_position(const struct instruction *instruction, uint32_t jump)
{
    /* In both switches the default comes first, and the first case's offset 12 bytes later. */
    return jump == 0 ? 0 : 12 + (jump - 1) * (instruction->opcode == OP_TABLESWITCH ? 4 : 8);
}

uint32_t cf_jump_target(const struct instruction *instruction, uint32_t jump)
{
    const uint8_t *offset = instruction->operands + cf_jump_position(instruction, jump);
    return instruction->bci +
           (instruction->jump_width == 2 ? (uint32_t)(int16_t)load_u2(offset) : load_u4(offset));
}

uint32_t cf_local(const struct instruction *instruction)
{
    if (instruction->size > 1)
        return instruction->wide ? load_u2(instruction->operands) : *instruction->operands;
    return (instruction->opcode - (instruction->opcode < OP_ISTORE ? OP_ILOAD_0 : OP_ISTORE_0)) % 4;
}

static uint32_t slots(const char *type)
{
    return *type == 'J' || *type == 'D' ? 2 : *type != 'V';
}

const char *cf_next_type(const char *type)
{
    while (*type == '[')
        type++;
    if (*type == 'L')
        type += strcspn(type, ";");
    return *type ? type + 1 : type;
}

/* A class name may hold a ')', so the parameters have to be walked. */
const char *cf_result_type(const char *descriptor)
{
    while (*descriptor && *descriptor != ')')
        descriptor = cf_next_type(descriptor);
    return cf_next_type(descriptor);
}

struct effect cf_call_effect(const char *descriptor)
{
    struct effect effect = {0};
    const char *type = cf_next_type(descriptor);
    for (; *type && *type != ')'; type = cf_next_type(type))
        effect.pops += slots(type);
    effect.pushes = slots(cf_next_type(type));
    return effect;
}

struct effect cf_effect(const struct instruction *instruction, const char *descriptor)
{
    uint8_t opcode = instruction->opcode;
    struct effect effect = {0};
    if (op_is_invoke(opcode))
        effect = cf_call_effect(descriptor);
    else if (opcode == OP_GETSTATIC || opcode == OP_GETFIELD)
        effect.pushes = slots(descriptor);
    else if (opcode == OP_PUTSTATIC || opcode == OP_PUTFIELD)
        effect.pops = slots(descriptor);
    else if (opcode == OP_MULTIANEWARRAY)
        effect.pops = instruction->operands[2];
    effect.pops += digit(opcode, POPS);
    effect.pushes += digit(opcode, PUSHES);
    return effect;
}
