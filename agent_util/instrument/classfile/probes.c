/* Finds the sites in a method, and describes each to the caller. */
#include "rewriter.h"

static bool is_reference(const char *type)
{
    return *type == 'L' || *type == '[';
}

static struct classfile_site site_at(struct code *code, const struct instruction *instruction)
{
    return (struct classfile_site){
        .bci = instruction->bci,
        .opcode = instruction->opcode,
        .member = code_member(code, instruction),
    };
}

/* Working out the depth of the stack takes time, and pays only where the frame is small. Elsewhere
 * the depth is taken to be the greatest. */
static void find_depth(struct code *code, uint32_t bci, bool is_after)
{
    enum {
        SHORT_METHOD = 200
    };
    bool is_wanted = code->file->probes->small_frames && code->method.code_size <= SHORT_METHOD;
    struct fact fact = is_wanted ? cf_fact(code, bci) : (struct fact){0};
    code->depth_at_probe = !fact.reached ? code->max_stack
                           : is_after    ? fact.depth_after
                                         : fact.depth_before;
}

static void offer(struct code *code, classfile_probe *callback, struct classfile_site site)
{
    cf_emit(code, callback, site, code->depth_at_probe);
}

static bool allocates(uint8_t opcode)
{
    return opcode == OP_NEW || opcode == OP_NEWARRAY || opcode == OP_ANEWARRAY ||
           opcode == OP_MULTIANEWARRAY;
}

struct classfile_census classfile_census(const struct classfile_site *site)
{
    const struct code *code = cf_site_code(site);
    struct classfile_census census = {.locals = code->max_locals,
                                      .handlers = code->handlers.left / HANDLER_SIZE};
    struct instruction at;
    for (uint32_t bci = 0; bci < code->method.code_size && cf_decode(&code->bytes, bci, &at);
         bci += at.size) {
        census.calls += op_is_invoke(at.opcode);
        census.allocations += allocates(at.opcode);
        census.exits += op_is_return(at.opcode) || at.opcode == OP_ATHROW;
    }
    return census;
}

static bool stores_reference(struct code *code, const struct instruction *instruction)
{
    uint8_t opcode = instruction->opcode;
    return opcode == OP_AASTORE || ((opcode == OP_PUTFIELD || opcode == OP_PUTSTATIC) &&
                                    is_reference(code_member(code, instruction).descriptor));
}

static void probe_store(struct code *code, const struct instruction *instruction)
{
    struct classfile_site site = site_at(code, instruction);
    site.has_object = true;
    site.has_holder = site.opcode != OP_PUTSTATIC;
    if (site.opcode == OP_PUTFIELD && code->has_prologue)
        site.has_holder = cf_fact(code, site.bci).holder_is_ready;
    offer(code, code->file->probes->on_store, site);
}

static void probe_any_before(struct code *code, const struct instruction *instruction)
{
    const struct classfile_probes *probes = code->file->probes;
    struct handling handling = cf_handling(code, instruction);
    if (handling.unlocks || instruction->opcode == OP_NEW)
        return;
    if (handling.catches)
        offer(code, probes->on_handler,
              (struct classfile_site){.bci = instruction->bci, .has_object = true});
    offer(code, probes->before_instruction, site_at(code, instruction));
}

void cf_probe_before(struct code *code, const struct instruction *instruction)
{
    const struct classfile_probes *probes = code->file->probes;
    uint8_t opcode = instruction->opcode;
    find_depth(code, instruction->bci, false);
    if (probes->on_handler || probes->before_instruction)
        probe_any_before(code, instruction);
    if (probes->on_return && op_is_return(opcode))
        offer(code, probes->on_return, site_at(code, instruction));
    else if (probes->before_invoke && op_is_invoke(opcode))
        offer(code, probes->before_invoke, site_at(code, instruction));
    else if (probes->before_allocation && allocates(opcode))
        offer(code, probes->before_allocation, site_at(code, instruction));
    else if (probes->before_athrow && opcode == OP_ATHROW)
        offer(code, probes->before_athrow, site_at(code, instruction));
    else if (probes->on_store && stores_reference(code, instruction))
        probe_store(code, instruction);
}

static const char *array_of(struct code *code, const char *element)
{
    struct buffer *name = &code->scratch[TYPE_NAME];
    bool nested = *element == '[';
    name->size = 0;
    put_bytes(name, "[L", nested ? 1 : 2);
    put_bytes(name, element, strlen(element));
    put_bytes(name, nested ? "" : ";", nested ? 1 : 2);
    if (name->failed)
        code_fail(code, NO_MEMORY);
    return (const char *)name->data;
}

static const char *allocated_type(struct code *code, uint8_t opcode, const uint8_t *operands)
{
    static const char *const primitive_arrays[] = {[4] = "[Z", "[C", "[F", "[D",
                                                   "[B",       "[S", "[I", "[J"};
    const char *type = NULL;
    if (opcode != OP_NEWARRAY)
        type = cf_pool_class(&code->file->pool, load_u2(operands));
    else if (*operands < sizeof primitive_arrays / sizeof *primitive_arrays)
        type = primitive_arrays[*operands];
    if (!type)
        code_fail(code, BAD_CODE);
    return type && opcode == OP_ANEWARRAY ? array_of(code, type) : type;
}

static void probe_allocation(struct code *code, const struct instruction *instruction,
                             classfile_probe *callback)
{
    struct classfile_site site = site_at(code, instruction);
    site.type = allocated_type(code, site.opcode, instruction->operands);
    site.has_object = site.opcode != OP_NEW;
    site.dimensions = site.opcode == OP_MULTIANEWARRAY ? instruction->operands[2] : site.has_object;
    offer(code, callback, site);
}

static void probe_invoked(struct code *code, const struct instruction *instruction)
{
    const struct classfile_probes *probes = code->file->probes;
    struct classfile_site site = site_at(code, instruction);
    site.has_object = is_reference(cf_result_type(site.member.descriptor));
    offer(code, probes->after_invoke, site);

    if (!(probes->on_constructed || probes->on_initialised) ||
        strcmp(site.member.name, "<init>") != 0)
        return;
    struct fact fact = cf_fact(code, site.bci);
    site.has_new_this = fact.initialises_this;
    if (site.has_new_this)
        offer(code, probes->on_initialised, site);
    if (!fact.constructs)
        return;
    site.bci = fact.new_bci;
    site.opcode = OP_NEW;
    site.type = allocated_type(code, OP_NEW, code->bytes.at + fact.new_bci + 1);
    site.has_object = fact.leaves_object;
    offer(code, probes->on_constructed, site);
}

void cf_probe_after(struct code *code, const struct instruction *instruction)
{
    const struct classfile_probes *probes = code->file->probes;
    uint8_t opcode = instruction->opcode;
    find_depth(code, instruction->bci, true);
    if (probes->on_new && opcode == OP_NEW)
        probe_allocation(code, instruction, probes->on_new);
    else if (probes->on_array && opcode != OP_NEW && allocates(opcode))
        probe_allocation(code, instruction, probes->on_array);
    else if ((probes->after_invoke || probes->on_constructed || probes->on_initialised) &&
             op_is_invoke(opcode))
        probe_invoked(code, instruction);
    else if (probes->after_store && stores_reference(code, instruction))
        offer(code, probes->after_store, site_at(code, instruction));
}

enum phase cf_phase(struct code *code, uint32_t bci)
{
    return code->has_prologue ? cf_fact(code, bci).phase : PHASE_BODY;
}

static bool has_phase(struct code *code, enum phase phase)
{
    if (!code->has_prologue)
        return phase == PHASE_BODY;
    for (uint32_t bci = 0; bci < code->method.code_size; bci++)
        if (cf_phase(code, bci) == phase)
            return true;
    return false;
}

/* The two phases need different stack map frames, so each gets a handler of its own. */
void cf_probe_throw(struct code *code)
{
    classfile_probe *callback = code->file->probes->on_throw;
    /* Object's constructor throws nothing, and a catch-all there crashes JDK 8's C2 compiler. */
    if (!callback || (!code->has_prologue && strcmp(code->method.name, "<init>") == 0))
        return;
    struct buffer *out = &code->scratch[NEW_CODE];
    for (int phase = PHASE_PROLOGUE; phase <= PHASE_BODY; phase++) {
        uint32_t start = out->size;
        if (has_phase(code, phase) &&
            cf_emit(code, callback, (struct classfile_site){.has_object = true}, 1)) {
            put_u1(out, OP_ATHROW);
            code->catch_all[phase] = start;
        }
    }
}
