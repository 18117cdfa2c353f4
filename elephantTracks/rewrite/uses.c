/* Finds the uses that need no probe, because the trace is the same without:
 *
 * - that of a value which has just been stamped. No instruction between may be able to run other
 *   code, as by loading a class, or to synchronise with another thread, as a field's access can.
 *   Then both uses may as well have happened at the time of the first;
 * - that of the receiver, unless R records are written. The exit stamps it later anyway. */
#include <classfile_constants.h>

#include "rewriter.h"
#include "rewriting.h"

/* The names of values. The numbers between LOCAL_0 and RESULT name the locals from 1 on. */
enum {
    UNKNOWN = 0,
    LOCAL_0 = 1,
    RESULT = 63, /* of the latest call */
};

void uses_begin(struct uses *uses, const struct classfile_site *site, bool spares_receiver)
{
    const struct reader *code = &cf_site_code(site)->bytes;
    memset(uses->targets, 0, code->left / 8 + 1);
    struct instruction at;
    for (uint32_t bci = 0; cf_decode(code, bci, &at); bci += at.size) {
        for (uint32_t i = 0; i < at.jump_count; i++) {
            uint16_t target = (uint16_t)cf_jump_target(&at, i);
            uses->targets[target / 8] |= 1 << target % 8;
        }
        if (op_is_local_store(at.opcode) && cf_local(&at) == 0)
            spares_receiver = false;
    }
    uses->spares_receiver = spares_receiver;
    uses->next_bci = 0;
    uses->stack = UNKNOWN;
    uses->stamped = UINT64_MAX;
}

static uint8_t name_at(const struct uses *uses, uint32_t depth)
{
    return (uint8_t)(uses->stack >> 8 * depth);
}

static uint8_t name_of_local(const struct instruction *at)
{
    return cf_local(at) < RESULT - LOCAL_0 ? LOCAL_0 + cf_local(at) : UNKNOWN;
}

static bool is_stamped(const struct uses *uses, uint8_t name)
{
    return name != UNKNOWN && (uses->stamped >> name & 1);
}

/* The name now stands for another value, so the stack slots that had the name lose it. */
static void assign(struct uses *uses, uint8_t name, bool stamped)
{
    for (int depth = 0; depth < 8; depth++) {
        if (name_at(uses, depth) == name)
            uses->stack &= ~(UINT64_C(0xff) << 8 * depth);
    }
    uses->stamped = (uses->stamped & ~(UINT64_C(1) << name)) | (uint64_t)stamped << name;
}

/* If an instruction with this opcode completes, is it sure to have neither run other code nor
 * synchronised with another thread? */
static bool is_quiet(uint8_t opcode)
{
    bool is_element = opcode >= JVM_OPC_iaload && opcode <= JVM_OPC_sastore;
    return cf_never_fails(opcode) || opcode == JVM_OPC_arraylength ||
           (is_element && opcode != JVM_OPC_aastore);
}

static void execute(struct uses *uses, const struct instruction *at, struct effect effect)
{
    uint8_t top = name_at(uses, 0);
    uses->stack = effect.pops < 8 ? uses->stack >> 8 * effect.pops << 8 * effect.pushes : UNKNOWN;
    if (!is_quiet(at->opcode))
        uses->stamped = 0;

    if (op_is_local_load(at->opcode)) {
        uses->stack |= name_of_local(at);
    } else if (op_is_local_store(at->opcode)) {
        assign(uses, name_of_local(at), is_stamped(uses, top));
    } else if (at->opcode == JVM_OPC_dup) {
        uses->stack |= top << 8 | top;
    } else if (op_is_invoke(at->opcode) && effect.pushes == 1) {
        assign(uses, RESULT, true);
        uses->stack |= RESULT;
    } else if (at->opcode == JVM_OPC_jsr || at->opcode == JVM_OPC_jsr_w) {
        uses->stack = UNKNOWN;
    }
}

void uses_step(struct uses *uses, const struct classfile_site *site, char *kinds)
{
    const struct code *code = cf_site_code(site);
    struct instruction at;
    if (!cf_decode(&code->bytes, site->bci, &at))
        return;
    /* The rewriter passes over some instructions, and other paths lead to some. */
    if (at.bci != uses->next_bci || (uses->targets[at.bci / 8] >> at.bci % 8 & 1) ||
        cf_handling(code, &at).catches)
        uses->stack = uses->stamped = 0;
    uses->next_bci = at.bci + at.size;

    struct effect effect = cf_effect(&at, site->member.descriptor);
    for (uint32_t i = 0; kinds[i] == 'L'; i++) {
        uint8_t name = name_at(uses, effect.pops - 1 - i);
        if (is_stamped(uses, name) || (name == LOCAL_0 && uses->spares_receiver))
            kinds[i] = '-';
        uses->stamped |= UINT64_C(1) << name;
    }
    execute(uses, &at, effect);
}
