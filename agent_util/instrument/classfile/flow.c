/* Follows objects from `new`, and `this` from a constructor's start, until they are initialised.
 *
 * The verifier makes all paths to an instruction agree on where such objects lie, so each
 * instruction is visited once, by whichever path comes first. That needs no stack map, which old
 * classes lack and HotSpot discards from classes that it does not verify. */
#include "rewriter.h"

/* A slot holds one of these, or one more than the bci of the `new` that made its object. */
enum {
    OTHER = 0,
    NEW_THIS = UINT16_MAX
};

enum {
    MAX_PENDING_BYTES = 16 << 20
};

struct state {
    uint32_t bci;
    uint32_t depth;
    uint32_t phase;
};

struct flow {
    struct code *code;
    struct fact *facts;
    struct state state;
    uint16_t *locals;
    uint16_t *stack; /* follows the locals */
    bool this_moves; /* local 0 is not always the uninitialised `this`, or not the only one */
};

/* Saves the present state, with another bci and depth, unless that bci has been reached. */
static void branch(struct flow *flow, uint32_t bci, uint32_t depth)
{
    struct code *code = flow->code;
    struct buffer *pending = &code->scratch[PENDING];
    if (bci >= code->method.code_size || depth > code->max_stack) {
        code_fail(code, BAD_CODE);
    } else if (pending->size > MAX_PENDING_BYTES) {
        code_fail(code, "too many branches and variables to analyse");
    } else if (!flow->facts[bci].reached) {
        flow->facts[bci].reached = true;
        put_bytes(pending, flow->locals, (code->max_locals + depth) * sizeof *flow->locals);
        put_bytes(pending, &(struct state){bci, depth, flow->state.phase}, sizeof(struct state));
    }
}

static void take_last(struct buffer *buffer, void *into, size_t size)
{
    buffer->size -= size;
    memcpy(into, buffer->data + buffer->size, size);
}

static bool resume(struct flow *flow)
{
    struct buffer *pending = &flow->code->scratch[PENDING];
    if (pending->size == 0 || pending->failed || flow->code->error)
        return false;
    take_last(pending, &flow->state, sizeof flow->state);
    take_last(pending, flow->locals,
              (flow->code->max_locals + flow->state.depth) * sizeof *flow->locals);
    return true;
}

static void branch_to_handlers(struct flow *flow)
{
    const struct reader *handlers = &flow->code->handlers;
    for (const uint8_t *at = handlers->at; at < handlers->at + handlers->left; at += HANDLER_SIZE) {
        if (flow->state.bci < load_u2(at) || flow->state.bci >= load_u2(at + 2))
            continue;
        uint16_t bottom = flow->stack[0];
        flow->stack[0] = OTHER; /* the exception */
        branch(flow, load_u2(at + 4), 1);
        flow->stack[0] = bottom;
    }
}

static void initialise(struct flow *flow, const uint16_t *receiver)
{
    struct fact *fact = &flow->facts[flow->state.bci];
    uint16_t object = *receiver;
    if (object == NEW_THIS) {
        fact->phase = PHASE_NONE;
        fact->initialises_this = true;
        flow->state.phase = PHASE_BODY;
    } else if (object != OTHER) {
        fact->constructs = true;
        fact->new_bci = object - 1;
        fact->leaves_object = receiver > flow->stack && receiver[-1] == object;
    }
    for (uint16_t *slot = flow->locals; slot < receiver; slot++)
        if (*slot == object)
            *slot = OTHER;
}

static void load_or_store(struct flow *flow, const struct instruction *instruction,
                          uint16_t *operands, struct effect effect)
{
    uint32_t local = cf_local(instruction);
    if (local + effect.pops + effect.pushes > flow->code->max_locals) {
        code_fail(flow->code, BAD_CODE);
    } else if (effect.pushes) {
        memcpy(operands, flow->locals + local, effect.pushes * sizeof *operands);
    } else {
        memcpy(flow->locals + local, operands, effect.pops * sizeof *operands);
        if (flow->state.phase == PHASE_PROLOGUE && (local == 0 || *operands == NEW_THIS))
            flow->this_moves = true;
    }
}

static void execute(struct flow *flow, const struct instruction *instruction)
{
    struct classfile_member member = code_member(flow->code, instruction);
    struct effect effect = cf_effect(instruction, member.descriptor);
    uint32_t depth = flow->state.depth;
    if (effect.pops > depth || depth - effect.pops + effect.pushes > flow->code->max_stack) {
        code_fail(flow->code, BAD_CODE);
        return;
    }
    uint16_t *operands = flow->stack + depth - effect.pops;
    flow->state.depth = depth - effect.pops + effect.pushes;
    flow->facts[instruction->bci].depth_before = depth;
    flow->facts[instruction->bci].depth_after = flow->state.depth;

    for (uint32_t i = 0; i < effect.pops; i++)
        flow->facts[instruction->bci].takes_new_object |= operands[i] != OTHER;

    uint8_t opcode = instruction->opcode;
    if (op_is_local_load(opcode) || op_is_local_store(opcode)) {
        load_or_store(flow, instruction, operands, effect);
    } else if (opcode >= OP_DUP && opcode < OP_SWAP) {
        uint32_t copies = effect.pushes - effect.pops;
        memmove(operands + copies, operands, effect.pops * sizeof *operands);
        memcpy(operands, operands + effect.pops, copies * sizeof *operands);
    } else if (opcode == OP_SWAP) {
        memcpy(operands, (uint16_t[]){operands[1], operands[0]}, 2 * sizeof *operands);
    } else if (opcode == OP_NEW) {
        *operands = (uint16_t)(instruction->bci + 1);
    } else if (opcode == OP_PUTFIELD) {
        flow->facts[instruction->bci].holder_is_ready = *operands == OTHER;
    } else {
        if (opcode == OP_INVOKESPECIAL && member.name && strcmp(member.name, "<init>") == 0)
            initialise(flow, operands);
        memset(operands, OTHER, effect.pushes * sizeof *operands);
    }
}

/* Visits one instruction. True if the next is to be visited from the state that this one left. */
static bool step(struct flow *flow)
{
    struct code *code = flow->code;
    struct state *state = &flow->state;
    struct instruction instruction;
    if (!cf_decode(&code->bytes, state->bci, &instruction)) {
        code_fail(code, BAD_CODE);
        return false;
    }
    flow->facts[state->bci].reached = true;
    flow->facts[state->bci].phase = state->phase;
    branch_to_handlers(flow);
    execute(flow, &instruction);
    for (uint32_t i = 0; i < instruction.jump_count; i++)
        branch(flow, cf_jump_target(&instruction, i), state->depth);

    if (code->error || !op_falls_through(instruction.opcode))
        return false;
    if (instruction.opcode == OP_JSR || instruction.opcode == OP_JSR_W)
        state->depth--; /* the subroutine comes back without its return address */
    state->bci += instruction.size;
    return !flow->facts[state->bci].reached;
}

static void analyse(struct code *code)
{
    size_t fact_bytes = (code->method.code_size + 1) * sizeof(struct fact);
    size_t slot_bytes = (code->max_locals + code->max_stack + 1) * sizeof(uint16_t);
    struct flow flow = {
        .code = code,
        .facts = put_space(&code->scratch[FACTS], fact_bytes),
        .locals = put_space(&code->scratch[SLOTS], slot_bytes),
        .state.phase = code->has_prologue ? PHASE_PROLOGUE : PHASE_BODY,
    };
    if (!flow.facts || !flow.locals) {
        code_fail(code, NO_MEMORY);
        return;
    }
    memset(flow.facts, 0, fact_bytes);
    memset(flow.locals, OTHER, slot_bytes);
    flow.stack = flow.locals + code->max_locals;
    flow.locals[0] = code->has_prologue ? NEW_THIS : OTHER;

    while (step(&flow) || resume(&flow))
        continue;
    if (code->scratch[PENDING].failed)
        code_fail(code, NO_MEMORY);
    for (uint32_t bci = 0; flow.this_moves && bci < code->method.code_size; bci++) {
        flow.facts[bci].initialises_this = false;
        if (flow.facts[bci].phase == PHASE_PROLOGUE)
            flow.facts[bci].phase = PHASE_NONE;
    }
}

struct fact cf_fact(struct code *code, uint32_t bci)
{
    if (code->scratch[FACTS].size == 0 && !code->error)
        analyse(code);
    return code->error ? (struct fact){0} : ((const struct fact *)code->scratch[FACTS].data)[bci];
}
