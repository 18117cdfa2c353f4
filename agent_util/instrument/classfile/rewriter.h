/* What the rewriter's files share. Callers need only classfile.h. */
#ifndef CLASSFILE_REWRITER_H
#define CLASSFILE_REWRITER_H

#include "bytecode.h"
#include "classfile.h"
#include "pool.h"

#define BAD_CODE "malformed code"
#define UNBALANCED "a probe does not leave the stack as it found it"
#define NOT_AN_INSTRUCTION UINT32_MAX /* in MOVED */

enum {
    ACC_STATIC = 0x08,
    ACC_FINAL = 0x10,
    ACC_SYNCHRONIZED = 0x20
};
enum {
    HANDLER_SIZE = 8,
    FIRST_VERSION_WITH_FRAMES = 50
};

/* Working memory, emptied for each method and freed with the class. */
enum scratch {
    NEW_CODE,
    PROBE_CODE, /* the probe being written */
    MOVED,      /* by bci, a uint32_t: see cf_moved */
    NEWS,       /* by bci, a uint32_t: where a `new` itself is, after the probe before it */
    LOCALS,     /* a struct item for each: see locals.c */
    JUMPS,
    PLACES,
    TYPE_NAME,
    FACTS, /* this and the next two serve flow.c */
    SLOTS,
    PENDING,
    SCRATCH_COUNT,
};

/* Which catch-all handler the verifier lets cover an instruction. */
enum phase {
    PHASE_NONE,     /* the super() or this() call, or a constructor's unreachable code */
    PHASE_PROLOGUE, /* before that call */
    PHASE_BODY,     /* after it, and all of any other method */
};

/* What holds at one instruction. */
struct fact {
    bool reached;
    uint8_t phase;
    bool holder_is_ready;  /* it is a putfield, and its holder has been initialised */
    bool constructs;       /* it calls the constructor of the object from `new_bci` */
    bool leaves_object;    /* and that object is then on top of the stack */
    bool initialises_this; /* it is the super() or this() call, and local 0 holds `this` */
    bool takes_new_object; /* one of its operands is uninitialised */
    uint16_t new_bci;
    uint16_t depth_before, depth_after; /* of the operand stack */
};

struct class_file {
    const struct classfile_probes *probes;
    struct pool pool;
    uint16_t version;
    uint16_t access, this_class;
    const char *name;
    const char *source_file;
    struct reader fields; /* from their count on, as are the methods */
    struct reader methods;
    struct buffer scratch[SCRATCH_COUNT];
};

/* One method's Code attribute (JVMS 4.7.3), and the state of its rewriting. */
struct code {
    struct class_file *file;
    struct classfile_method method;
    bool has_prologue; /* it is a constructor, and not Object's */
    uint32_t max_stack;
    uint32_t max_locals;
    struct reader bytes;
    struct reader handlers;   /* after their count */
    struct reader attributes; /* from their count on, as are the method's */
    struct reader method_attributes;

    struct buffer *scratch;
    uint32_t depth_at_probe; /* of the operand stack where the next probe goes, or more */
    uint32_t new_max_stack;
    uint32_t new_max_locals;
    uint32_t catch_all[PHASE_BODY + 1]; /* by phase: where its handler starts, or 0 */
    uint32_t first_own, own_count;      /* the probes' own locals, which max_locals takes in */
    uint8_t own_type;                   /* theirs, an enum item_tag */
    bool probed;
    const char *error; /* the first reason to leave the method as it was */
};

static inline void code_fail(struct code *code, const char *reason)
{
    if (!code->error)
        code->error = reason;
}

/* The member that an instruction names, all NULL if it names none. */
static inline struct classfile_member code_member(struct code *code,
                                                  const struct instruction *instruction)
{
    struct classfile_member member = {0};
    if (!op_is_field_access(instruction->opcode) && !op_is_invoke(instruction->opcode))
        return member;
    if (cf_pool_member(&code->file->pool, load_u2(instruction->operands), &member) &&
        (member.class_name == NULL) == (instruction->opcode == OP_INVOKEDYNAMIC))
        return member;
    code_fail(code, BAD_CODE);
    return (struct classfile_member){"", "", ""};
}

struct attribute {
    uint16_t name_index;
    const char *name;
    struct reader body;
};

static inline struct attribute read_attribute(const struct pool *pool, struct reader *in)
{
    struct attribute attribute = {.name_index = read_u2(in)};
    const char *name = cf_pool_text(pool, attribute.name_index);
    attribute.name = name ? name : "";
    in->failed |= !name; /* an invalid index must fail now, or a new constant could make it valid */
    attribute.body = read_part(in, read_u4(in));
    return attribute;
}

/* Consumes a list of attributes, and returns the body of the one named, or a failed reader. */
static inline struct reader find_attribute(const struct pool *pool, struct reader *in,
                                           const char *name)
{
    struct reader found = {.at = in->at, .failed = true};
    for (uint32_t count = read_u2(in); count > 0 && !in->failed; count--) {
        struct attribute attribute = read_attribute(pool, in);
        if (name && strcmp(attribute.name, name) == 0)
            found = attribute.body;
    }
    return found;
}

/* A probe while it is being written. */
struct probe {
    struct classfile_site site; /* first, so that a site's address is its probe's */
    struct code *code;
    struct buffer *out;
    uint32_t depth; /* the slots that it has on the operand stack */
    uint32_t max_depth;
    bool uses_temporaries;
    bool spills; /* it needs the operands of a call in local variables */
};

static inline void cf_account(struct probe *probe, struct effect effect)
{
    if (effect.pops > probe->depth)
        code_fail(probe->code, UNBALANCED);
    probe->depth += effect.pushes - effect.pops;
    if (probe->depth > probe->max_depth)
        probe->max_depth = probe->depth;
}

static inline struct code *cf_site_code(const struct classfile_site *site)
{
    return ((const struct probe *)site)->code;
}

/* rewrite.c: checks the outline of the whole class. Returns NULL, or what is wrong. */
const char *cf_read_class(struct class_file *file, const uint8_t *data, size_t size);

/* traits.c */
bool cf_is_intrinsic(const struct pool *pool, struct reader annotations);
bool cf_cannot_throw(const struct code *code);

/* flow.c: analyses the method when first asked. All is zero for unreachable code. */
struct fact cf_fact(struct code *code, uint32_t bci);

/* emit.c: appends the callback's probe, if any, to NEW_CODE. At most `depth` slots lie under it. */
bool cf_emit(struct code *code, classfile_probe *callback, struct classfile_site site,
             uint32_t depth);

/* operands.c */
void cf_spill_operands(struct probe *probe, struct buffer *out);
void cf_reload_operands(struct probe *probe, struct buffer *out);

/* handlers.c */
struct handling {
    bool catches; /* the exception that a handler has caught is on top of the stack */
    bool unlocks; /* no probe may go here */
};
struct handling cf_handling(const struct code *code, const struct instruction *instruction);
/* The bci at which an entry of the exception table is to end. If the entry is to be dropped, the
 * result is the entry's start. */
uint32_t cf_handler_end(const struct code *code, const uint8_t *entry);

/* probes.c: the cf_probe functions append to NEW_CODE. */
void cf_probe_before(struct code *code, const struct instruction *instruction);
void cf_probe_after(struct code *code, const struct instruction *instruction);
void cf_probe_throw(struct code *code);
enum phase cf_phase(struct code *code, uint32_t bci);

/* code.c */
void cf_code_read(struct code *code, struct reader in);
/* Appends the body of the new Code attribute. False if no probe went in, or on an error. */
bool cf_code_rewrite(struct code *code, struct buffer *out);

/* places.c */
/* Where the instruction at `bci` now starts, counting the probe before it. Any other bci is an
 * error, except that a range may end where the code does. */
uint32_t cf_moved(struct code *code, uint32_t bci);
uint32_t cf_moved_end(struct code *code, uint32_t bci);
uint32_t cf_moved_new(struct code *code, uint32_t bci);
bool cf_is_instruction(const struct code *code, uint32_t bci);
void cf_list_places(struct code *code);

/* tables.c */
void cf_write_handlers(struct code *code, struct buffer *out);
void cf_write_attributes(struct code *code, struct buffer *out);

/* A type in a stack map frame. The operand is a class's constant, or the offset of a `new`. */
enum item_tag {
    ITEM_TOP,
    ITEM_INTEGER,
    ITEM_DOUBLE = 3,
    ITEM_LONG,
    ITEM_UNINITIALIZED_THIS = 6,
    ITEM_OBJECT,
    ITEM_UNINITIALIZED
};
struct item {
    uint16_t tag, operand;
};

/* locals.c */
void cf_put_local(struct code *code, struct buffer *out, uint8_t opcode, uint32_t local);
void cf_put_item(struct buffer *out, struct item item);
/* The locals of the current stack map frame. The last of these functions writes the
 * locals out, followed by the probes' own. */
void cf_start_locals(struct code *code);
void cf_append_local(struct code *code, struct item item);
void cf_chop_locals(struct code *code, uint32_t count);
void cf_put_locals(struct code *code, struct buffer *out);

/* stackmap.c */
void cf_write_stack_map(struct code *code, struct reader *in, struct buffer *out);

#endif
