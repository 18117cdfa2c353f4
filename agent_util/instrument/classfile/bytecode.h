/* The instruction set (JVMS 6.5) and descriptors (JVMS 4.3). */
#ifndef CLASSFILE_BYTECODE_H
#define CLASSFILE_BYTECODE_H

#include "bytes.h"

/* Only the opcodes that the rewriter names. */
enum opcode {
    OP_ACONST_NULL = 1,
    OP_ICONST_M1,
    OP_ICONST_0,
    OP_BIPUSH = 16,
    OP_SIPUSH,
    OP_LDC,
    OP_LDC_W,
    OP_LDC2_W,
    OP_ILOAD,
    OP_ALOAD = 25,
    OP_ILOAD_0,
    OP_ALOAD_0 = 42,
    OP_ALOAD_3 = 45,
    OP_ISTORE = 54,
    OP_ASTORE = 58,
    OP_ISTORE_0,
    OP_ASTORE_3 = 78,
    OP_AASTORE = 83,
    OP_DUP = 89,
    OP_DUP_X1,
    OP_DUP2 = 92,
    OP_SWAP = 95,
    OP_IINC = 132,
    OP_IFEQ = 153,
    OP_GOTO = 167,
    OP_JSR,
    OP_RET,
    OP_TABLESWITCH,
    OP_LOOKUPSWITCH,
    OP_IRETURN,
    OP_RETURN = 177,
    OP_GETSTATIC,
    OP_PUTSTATIC,
    OP_GETFIELD,
    OP_PUTFIELD,
    OP_INVOKEVIRTUAL,
    OP_INVOKESPECIAL,
    OP_INVOKESTATIC,
    OP_INVOKEINTERFACE,
    OP_INVOKEDYNAMIC,
    OP_NEW,
    OP_NEWARRAY,
    OP_ANEWARRAY,
    OP_ATHROW = 191,
    OP_WIDE = 196,
    OP_MULTIANEWARRAY,
    OP_IFNULL,
    OP_IFNONNULL,
    OP_GOTO_W,
    OP_JSR_W,
};

struct instruction {
    uint32_t bci;
    uint32_t size;
    uint8_t opcode; /* after `wide`, the opcode that it modifies */
    bool wide;
    const uint8_t *operands; /* after a switch's padding */
    uint32_t jump_count;
    uint32_t jump_width; /* in bytes */
};

/* What an instruction does to the operand stack, in slots: a long or a double takes two. */
struct effect {
    uint32_t pops;
    uint32_t pushes;
};

/* False if `code` has no whole instruction at `bci`. */
bool cf_decode(const struct reader *code, uint32_t bci, struct instruction *instruction);

/* Where among the operands the offset of a jump stands, and the bci, unchecked, that it means. */
uint32_t cf_jump_position(const struct instruction *instruction, uint32_t jump);
uint32_t cf_jump_target(const struct instruction *instruction, uint32_t jump);

/* The local variable that a load or a store names. */
uint32_t cf_local(const struct instruction *instruction);

/* `descriptor` is that of the field or method, for an instruction that names one. */
struct effect cf_effect(const struct instruction *instruction, const char *descriptor);
struct effect cf_call_effect(const char *descriptor);
const char *cf_result_type(const char *descriptor);
const char *cf_next_type(const char *type);

/* True if the opcode completes whatever its operands are. */
bool cf_never_fails(uint8_t opcode);

static inline bool op_is_switch(uint8_t opcode)
{
    return opcode == OP_TABLESWITCH || opcode == OP_LOOKUPSWITCH;
}

static inline bool op_is_return(uint8_t opcode)
{
    return opcode >= OP_IRETURN && opcode <= OP_RETURN;
}

/* Can execution go on to the instruction that follows in the code? */
static inline bool op_falls_through(uint8_t opcode)
{
    return opcode != OP_GOTO && opcode != OP_GOTO_W && opcode != OP_ATHROW && opcode != OP_RET &&
           !op_is_switch(opcode) && !op_is_return(opcode);
}

static inline bool op_is_local_load(uint8_t opcode)
{
    return opcode >= OP_ILOAD && opcode <= OP_ALOAD_3;
}

static inline bool op_is_local_store(uint8_t opcode)
{
    return opcode >= OP_ISTORE && opcode <= OP_ASTORE_3;
}

static inline bool op_is_field_access(uint8_t opcode)
{
    return opcode >= OP_GETSTATIC && opcode <= OP_PUTFIELD;
}

static inline bool op_is_invoke(uint8_t opcode)
{
    return opcode >= OP_INVOKEVIRTUAL && opcode <= OP_INVOKEDYNAMIC;
}

#endif
