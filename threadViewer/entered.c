/* A compiler keeps the lock of a synchronized block in a local variable, to unlock it later:
 *
 *     dup; astore 3; monitorenter; ...the block...; aload 3; monitorexit
 *
 * This file follows the jumps from a method's start to a frame's place, and notes which variables
 * are locked on the way. Code of any other shape gives the answer "not known". So does a catch
 * block in a method that has synchronized blocks, since JVMTI does not give the exception table. */
#include <classfile_constants.h>
#include <stdlib.h>

#include "bytecode.h"
#include "entered.h"

enum {
    NO_SLOT = -1
};

/* What is known just before an instruction. */
struct state {
    uint64_t slots;
    int top; /* the variable that has the same object as the top of the operand stack */
    bool is_after_dup, is_reached;
};

static uint64_t bit_of(int slot)
{
    return slot >= 0 && slot < ENTERED_SLOTS ? UINT64_C(1) << slot : 0;
}

/* The state after the instruction. It is not `is_reached` if the code has an unknown shape. */
static struct state step(struct state before, const struct instruction *instruction)
{
    uint8_t opcode = instruction->opcode;
    struct state after = {before.slots, NO_SLOT, opcode == OP_DUP, .is_reached = true};
    if (op_is_local_load(opcode)) {
        after.top = (int)cf_local(instruction);
    } else if (op_is_local_store(opcode)) {
        int slot = (int)cf_local(instruction);
        after.top = before.is_after_dup ? slot : NO_SLOT;
        after.is_reached = !(before.slots & bit_of(slot));
    } else if (opcode == JVM_OPC_monitorenter) {
        after.slots |= bit_of(before.top);
        after.is_reached = after.slots != before.slots;
    } else if (opcode == JVM_OPC_monitorexit) {
        after.slots &= ~bit_of(before.top);
        after.is_reached = after.slots != before.slots;
    } else if (opcode == OP_JSR || opcode == OP_JSR_W) {
        after.is_reached = false;
    }
    return after;
}

struct search {
    const struct reader *code;
    struct state *states; /* by bci */
    uint32_t *pending;
    size_t pending_count;
};

static void come_to(struct search *search, uint32_t bci, struct state state)
{
    if (!state.is_reached || bci >= search->code->left || search->states[bci].is_reached)
        return;
    search->states[bci] = state;
    search->pending[search->pending_count++] = bci;
}

static struct state state_at(const struct reader *code, uint32_t location)
{
    struct search search = {code, agent_calloc(code->left, sizeof(struct state)),
                            agent_calloc(code->left, sizeof(uint32_t)), 0};
    if (search.states && search.pending)
        come_to(&search, 0, (struct state){.top = NO_SLOT, .is_reached = true});
    struct instruction at;
    while (search.pending_count > 0 &&
           cf_decode(code, search.pending[--search.pending_count], &at)) {
        struct state after = step(search.states[at.bci], &at);
        for (uint32_t jump = 0; jump < at.jump_count; jump++)
            come_to(&search, cf_jump_target(&at, jump), after);
        if (op_falls_through(at.opcode))
            come_to(&search, at.bci + at.size, after);
    }
    struct state found =
        search.states && location < code->left ? search.states[location] : (struct state){0};
    free(search.states);
    free(search.pending);
    return found;
}

static bool has_synchronized_block(const struct reader *code)
{
    struct instruction at;
    for (uint32_t bci = 0; cf_decode(code, bci, &at); bci += at.size) {
        if (at.opcode == JVM_OPC_monitorenter)
            return true;
    }
    return false;
}

/* An error means that the thread has gone on, and that the method's class has been unloaded. */
static struct entered examine(jvmtiEnv *jvmti, const jvmtiFrameInfo *frame)
{
    jint modifiers, size;
    unsigned char *bytes;
    if ((*jvmti)->GetMethodModifiers(jvmti, frame->method, &modifiers) != JVMTI_ERROR_NONE)
        return (struct entered){0};
    bool is_synchronized = modifiers & JVM_ACC_SYNCHRONIZED, is_static = modifiers & JVM_ACC_STATIC;
    struct entered entered = {.is_known = true,
                              .has_class = is_synchronized && is_static,
                              .has_receiver = is_synchronized && !is_static};
    if (modifiers & JVM_ACC_NATIVE)
        return entered;
    if ((*jvmti)->GetBytecodes(jvmti, frame->method, &size, &bytes) != JVMTI_ERROR_NONE)
        return (struct entered){0};
    const struct reader code = {bytes, (size_t)size, false};
    if (has_synchronized_block(&code)) {
        struct state state = state_at(&code, (uint32_t)frame->location);
        entered.is_known = state.is_reached;
        entered.slots = state.slots;
    }
    agent_release(jvmti, bytes);
    return entered;
}

struct entered entered_by_frame(struct agent_table *cache, jvmtiEnv *jvmti,
                                const jvmtiFrameInfo *frame)
{
    struct entered *known = agent_table_find(cache, frame, sizeof *frame);
    if (!known && (known = agent_table_put(cache, frame, sizeof *frame, sizeof *known)))
        *known = examine(jvmti, frame);
    return known ? *known : (struct entered){0};
}

/* A thread in Object.wait has given up one of the monitors that its frames have entered. */
bool may_hold_monitors(struct agent_table *cache, jvmtiEnv *jvmti, const jvmtiStackInfo *stack)
{
    if (stack->frame_count >= ALL_FRAMES)
        return true;
    int held = stack->state & JVMTI_THREAD_STATE_IN_OBJECT_WAIT ? -1 : 0;
    for (jint i = 0; i < stack->frame_count && held <= 0; i++) {
        struct entered entered = entered_by_frame(cache, jvmti, &stack->frame_buffer[i]);
        if (!entered.is_known)
            return true;
        held += entered.has_class + entered.has_receiver + __builtin_popcountll(entered.slots);
    }
    return held > 0;
}
