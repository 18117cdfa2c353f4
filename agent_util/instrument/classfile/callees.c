/* Looks through the calls of a method, before any of them is offered to a probe. */
#include "rewriter.h"

uint32_t classfile_count_calls(const struct classfile_site *site,
                               bool (*counts)(void *context, const struct classfile_member *callee),
                               void *context)
{
    struct code *code = cf_site_code(site);
    uint32_t count = 0;
    struct instruction at;
    for (uint32_t bci = 0; bci < code->method.code_size && cf_decode(&code->bytes, bci, &at);
         bci += at.size) {
        if (!op_is_invoke(at.opcode))
            continue;
        struct classfile_member callee = code_member(code, &at);
        count += counts(context, &callee);
    }
    return count;
}
