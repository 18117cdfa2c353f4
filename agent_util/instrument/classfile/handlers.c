/* Where probes may go in a method's own exception handlers.
 *
 * The handlers that javac makes for `finally` and `synchronized` cover their own beginning. A
 * probe there that overflowed the stack would be run again, for ever. */
#include "rewriter.h"

enum {
    OP_MONITOREXIT = 195
};

struct handler {
    uint32_t start, end, target;
};

static struct handler handler_at(const uint8_t *entry)
{
    return (struct handler){load_u2(entry), load_u2(entry + 2), load_u2(entry + 4)};
}

/* As for `synchronized`: astore, aload, monitorexit. An aload and the athrow follow. */
static bool only_unlocks(const struct code *code, struct handler handler)
{
    return handler.start <= handler.target && handler.target < handler.end &&
           handler.end <= code->method.code_size &&
           code->bytes.at[handler.end - 1] == OP_MONITOREXIT;
}

static uint32_t next_bci(const struct code *code, uint32_t bci)
{
    struct instruction instruction;
    return cf_decode(&code->bytes, bci, &instruction) ? bci + instruction.size : bci;
}

struct handling cf_handling(const struct code *code, const struct instruction *instruction)
{
    struct handling handling = {0};
    uint32_t bci = instruction->bci;
    const struct reader *table = &code->handlers;
    for (const uint8_t *at = table->at; at < table->at + table->left; at += HANDLER_SIZE) {
        struct handler handler = handler_at(at);
        handling.catches |= bci == handler.target;
        if (!only_unlocks(code, handler))
            continue;
        handling.unlocks |= handler.target <= bci && bci < handler.end;
        handling.catches |= instruction->opcode == OP_ATHROW && bci == next_bci(code, handler.end);
    }
    return handling;
}

/* A `finally` handler covers its own first instruction, an astore. An astore cannot fail, so the
 * range is cut to end before the handler, and a probe can then go in the handler. */
uint32_t cf_handler_end(const struct code *code, const uint8_t *entry)
{
    struct handler handler = handler_at(entry);
    const struct classfile_probes *probes = code->file->probes;
    struct instruction first;
    bool is_cut = (probes->on_handler || probes->before_instruction) &&
                  handler.start <= handler.target &&
                  cf_decode(&code->bytes, handler.target, &first) &&
                  op_is_local_store(first.opcode) && handler.end == handler.target + first.size;
    return is_cut ? handler.target : handler.end;
}
