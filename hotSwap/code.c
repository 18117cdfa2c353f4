/* Reduces a method's instructions to the hashes and lists of outline.h. */
#include <classfile_constants.h>

#include "bytecode.h"
#include "files.h"
#include "outline.h"

#define HOOK_PREFIX "java/lang/JvmtiHook_"
#define DIGITS "0123456789"

enum {
    MAX_CONSTANT_DEPTH = 6 /* constants refer to others; in a damaged file, to themselves */
};

struct step {
    struct instruction instruction;
    struct classfile_member member; /* all NULL unless the instruction names a field or method */
    uint64_t hash;                  /* 0 for an instruction that hashes leave out */
    bool completes_new;             /* it calls a constructor, other than as this() or super() */
};

struct steps {
    struct step *at;
    size_t count, capacity;
};

/* Is it a name like App$1, App$1Local, App$$anonfun$run$2 or App$_run_closure3? */
static bool is_numbered_class(const char *name)
{
    const char *last = name ? strrchr(name, '$') : NULL;
    return last && (strspn(last + 1, DIGITS) > 0 || strstr(last, "_closure"));
}

/* lambda$run$0 in Java, run$lambda$0 or run$lambda-0 in Kotlin, $anonfun$run$1 in Scala. */
bool is_lambda_method(const char *name)
{
    return agent_starts_with(name, "lambda$") || strstr(name, "$lambda") ||
           strstr(name, "$anonfun$");
}

static bool is_switch_table(const char *field_name)
{
    return agent_starts_with(field_name, "$SwitchMap$") ||
           agent_starts_with(field_name, "$EnumSwitchMapping$");
}

static uint64_t mix(uint64_t hash, uint64_t value)
{
    return hash_of(hash, &value, sizeof value);
}

/* Leaves out the digits that follow a '$', up to the end of that class name in a descriptor. */
static uint64_t hash_name(uint64_t hash, const char *name)
{
    bool is_made_up = false;
    for (; name && *name; name++) {
        is_made_up = *name == '$' || (is_made_up && *name != ';');
        if (!is_made_up || !strchr(DIGITS, *name))
            hash = hash_of(hash, name, 1);
    }
    return hash;
}

/* The indexes of the constants that a dynamic constant or call gives to its bootstrap method. */
static struct reader bootstrap_arguments(const struct outline *outline, uint32_t index)
{
    struct reader in = outline->bootstraps, arguments = {0};
    uint32_t number = load_u2(outline->pool.constants[index] + 1);
    if (!in.left || number >= read_u2(&in))
        return arguments;
    for (uint32_t i = 0; i <= number; i++) {
        read_u2(&in); /* the bootstrap method */
        arguments = read_part(&in, 2 * (size_t)read_u2(&in));
    }
    return arguments;
}

static uint64_t hash_constant(const struct outline *outline, uint32_t index, int depth)
{
    uint8_t tag = cf_pool_tag(&outline->pool, index);
    if (!tag || depth++ > MAX_CONSTANT_DEPTH)
        return 0;
    const uint8_t *content = outline->pool.constants[index] + 1;
    switch (tag) {
    case TAG_UTF8:
        return hash_name(tag, cf_pool_text(&outline->pool, index));
    case TAG_STRING: {
        const char *text = cf_pool_text(&outline->pool, load_u2(content));
        return text ? hash_of(tag, text, strlen(text)) : 0;
    }
    case TAG_INTEGER:
    case TAG_FLOAT:
        return hash_of(tag, content, 4);
    case TAG_LONG:
    case TAG_DOUBLE:
        return hash_of(tag, content, 8);
    case TAG_METHOD_HANDLE:
        return hash_constant(outline, load_u2(content + 1), depth);
    case TAG_FIELD:
    case TAG_METHOD:
    case TAG_INTERFACE_METHOD:
    case TAG_NAME_AND_TYPE:
        return mix(hash_constant(outline, load_u2(content), depth),
                   hash_constant(outline, load_u2(content + 2), depth));
    case TAG_DYNAMIC:
    case TAG_INVOKE_DYNAMIC: {
        uint64_t hash = hash_constant(outline, load_u2(content + 2), depth);
        for (struct reader in = bootstrap_arguments(outline, index); in.left;)
            hash = mix(hash, hash_constant(outline, read_u2(&in), depth + 1));
        return hash;
    }
    default:
        return hash_constant(outline, load_u2(content), depth);
    }
}

/* The index of the constant that an instruction names, or 0. */
static uint32_t constant_of(const struct instruction *instruction)
{
    uint8_t opcode = instruction->opcode;
    if (opcode == OP_LDC)
        return *instruction->operands;
    bool names_one = opcode == OP_LDC_W || opcode == OP_LDC2_W || opcode == OP_ANEWARRAY ||
                     (opcode >= OP_GETSTATIC && opcode <= OP_NEW) || opcode == JVM_OPC_checkcast ||
                     opcode == JVM_OPC_instanceof || opcode == OP_MULTIANEWARRAY;
    return names_one ? load_u2(instruction->operands) : 0;
}

static uint64_t hash_cases(const struct instruction *instruction)
{
    const uint8_t *after_default = instruction->operands + 4;
    if (instruction->opcode == OP_TABLESWITCH)
        return hash_of(0, after_default, 8); /* the lowest and the highest */
    uint64_t hash = 1;
    for (size_t i = 0; i + 1 < instruction->jump_count; i++)
        hash = hash_of(hash, after_default + 4 + 8 * i, 4);
    return hash;
}

static bool only_moves_operands(uint8_t opcode)
{
    return opcode <= OP_ACONST_NULL || (opcode >= OP_DUP && opcode <= OP_SWAP);
}

/* Leaves out what probes also use, and what shifts when code is added nearby: the moving of
 * operands, the slots of local variables, and the distances of jumps. */
static uint64_t hash_instruction(const struct outline *outline, const struct instruction *at,
                                 uint32_t parameter_slots)
{
    uint8_t opcode = at->opcode;
    if (only_moves_operands(opcode) || op_is_local_store(opcode) || opcode == OP_ATHROW)
        return 0;
    if (op_is_local_load(opcode))
        return cf_local(at) < parameter_slots ? mix(OP_ILOAD, cf_local(at)) : 0;
    if (constant_of(at))
        return mix(opcode == OP_LDC_W ? OP_LDC : opcode,
                   hash_constant(outline, constant_of(at), 0));
    if (op_is_switch(opcode))
        return hash_cases(at);
    bool has_value = opcode == OP_BIPUSH || opcode == OP_SIPUSH || opcode == OP_NEWARRAY;
    return hash_of(mix(0, opcode), at->operands, has_value ? at->size - 1 : 0);
}

/* A probe is a call of a hook class, after the instructions that push the arguments. */
static void drop_arguments(struct steps *steps, const char *descriptor)
{
    for (int64_t slots = cf_call_effect(descriptor).pops; slots > 0 && steps->count > 0;) {
        const struct instruction *last = &steps->at[steps->count - 1].instruction;
        if (last->opcode > OP_ALOAD_3 && !only_moves_operands(last->opcode))
            return;
        struct effect effect = cf_effect(last, NULL);
        slots -= (int64_t)effect.pushes - effect.pops;
        steps->count--;
    }
}

static bool decode(const struct outline *outline, const struct member *method,
                   uint32_t parameter_slots, struct steps *steps)
{
    bool follows_result_of_probe = false;
    int open_news = 0;
    for (uint32_t bci = 0; bci < method->code.left;) {
        struct step step = {0};
        if (!cf_decode(&method->code, bci, &step.instruction))
            return false;
        bci += step.instruction.size;
        uint8_t opcode = step.instruction.opcode;
        if ((op_is_invoke(opcode) || op_is_field_access(opcode)) &&
            !cf_pool_member(&outline->pool, constant_of(&step.instruction), &step.member))
            return false;
        const char *member = step.member.name, *owner = step.member.class_name; /* or NULL */
        step.completes_new = open_news > 0 && member && agent_starts_with(member, "<init>");
        open_news += (opcode == OP_NEW) - step.completes_new;
        bool is_probe = owner && agent_starts_with(owner, HOOK_PREFIX);
        if (is_probe) {
            drop_arguments(steps, step.member.descriptor);
        } else if (!follows_result_of_probe || !op_is_local_store(opcode)) {
            if (!agent_grow(&steps->at, &steps->capacity, steps->count + 1, sizeof step))
                return false;
            step.hash = hash_instruction(outline, &step.instruction, parameter_slots);
            steps->at[steps->count++] = step;
        }
        follows_result_of_probe = is_probe && cf_call_effect(step.member.descriptor).pushes > 0;
    }
    return true;
}

/* Class files do not mark statements. These instructions end nearly all of them. */
static bool ends_statement(const struct step *step)
{
    uint8_t opcode = step->instruction.opcode;
    if (op_is_invoke(opcode))
        return *cf_result_type(step->member.descriptor) == 'V' && !step->completes_new;
    return (opcode >= OP_ISTORE && opcode < OP_DUP) || opcode == OP_PUTFIELD ||
           opcode == OP_PUTSTATIC || step->instruction.jump_count > 0 || op_is_return(opcode) ||
           opcode == OP_ATHROW;
}

static bool add_variable(struct outline *outline, struct variable variable)
{
    if (!agent_grow(&outline->variables, &outline->variable_capacity, outline->variable_count + 1,
                    sizeof variable))
        return false;
    outline->variables[outline->variable_count++] = variable;
    return true;
}

/* The variable that was last stored in a slot, going by the order of the code. */
static struct variable variable_in(const struct outline *outline, const struct member *method,
                                   uint32_t slot)
{
    for (size_t i = outline->variable_count; i-- > 0 && outline->variables[i].method == method;)
        if (outline->variables[i].slot == slot)
            return outline->variables[i];
    return (struct variable){method, slot, 0};
}

/* Fills in the name, if the instruction makes a lambda's object or one of a numbered class. */
static bool creates(const struct outline *outline, const struct step *step, struct creation *made)
{
    const struct pool *pool = &outline->pool;
    uint32_t index = constant_of(&step->instruction);
    if (step->instruction.opcode == OP_NEW)
        return is_numbered_class(made->name = cf_pool_class(pool, index));
    if (step->instruction.opcode == OP_GETSTATIC) /* Kotlin's, if it captures nothing */
        return strcmp(step->member.name, "INSTANCE") == 0 &&
               is_numbered_class(made->name = step->member.class_name);
    if (cf_pool_tag(pool, index) != TAG_INVOKE_DYNAMIC)
        return false;
    for (struct reader in = bootstrap_arguments(outline, index); in.left;) {
        uint32_t argument = read_u2(&in);
        struct classfile_member target;
        if (cf_pool_tag(pool, argument) == TAG_METHOD_HANDLE &&
            cf_pool_member(pool, load_u2(pool->constants[argument] + 2), &target) &&
            target.class_name && strcmp(target.class_name, outline->name) == 0 &&
            is_lambda_method(target.name)) {
            made->name = target.name;
            made->descriptor = target.descriptor;
            return true;
        }
    }
    return false;
}

/* A lambda's captured variables are loaded just before its invokedynamic, which is step `at`. */
static void find_captures(const struct outline *outline, const struct steps *steps, size_t at,
                          struct creation *made)
{
    int64_t slots = cf_call_effect(steps->at[at].member.descriptor).pops;
    while (slots > 0 && at-- > 0 && made->capture_count < MAX_CAPTURES) {
        const struct instruction *load = &steps->at[at].instruction;
        if (!op_is_local_load(load->opcode))
            return;
        made->captures[made->capture_count++] = variable_in(outline, made->method, cf_local(load));
        slots -= cf_effect(load, NULL).pushes;
    }
}

/* Adds what follows step `at`, up to the call or the store that takes the new object. */
static uint64_t hash_use(uint64_t hash, const struct steps *steps, size_t at)
{
    while (++at < steps->count) {
        const struct step *step = &steps->at[at];
        uint8_t opcode = step->instruction.opcode;
        if (step->completes_new && is_numbered_class(step->member.class_name))
            continue; /* the object's own constructor */
        if (step->hash && !op_is_local_load(opcode))
            hash = mix(hash, step->hash);
        if (op_is_invoke(opcode) || ends_statement(step))
            break;
    }
    return hash;
}

static bool find_creations(struct outline *outline, const struct member *method,
                           const struct steps *steps)
{
    /* Two hashes of the current statement so far. `context` leaves the variables out, because they
     * may be a lambda's captures. */
    uint64_t statement = 0, context = 0;
    if (strcmp(method->name, "$deserializeLambda$") == 0)
        return true; /* it repeats the lambdas of the other methods */
    for (size_t i = 0; i < steps->count; i++) {
        const struct step *step = &steps->at[i];
        uint8_t opcode = step->instruction.opcode;
        struct creation made = {.method = method};
        if (creates(outline, step, &made)) {
            context = hash_name(hash_name(context, method->name), method->descriptor);
            made.context = hash_use(context, steps, i);
            if (made.descriptor)
                find_captures(outline, steps, i, &made);
            if (!agent_grow(&outline->creations, &outline->creation_capacity,
                            outline->creation_count + 1, sizeof made))
                return false;
            outline->creations[outline->creation_count++] = made;
            context = 0;
        } else if (step->hash && !op_is_local_load(opcode)) {
            context = mix(context, step->hash);
        }
        if (step->hash)
            statement = mix(statement, step->hash);
        if (op_is_local_store(opcode) &&
            !add_variable(outline,
                          (struct variable){method, cf_local(&step->instruction), statement}))
            return false;
        if (ends_statement(step))
            statement = context = 0;
    }
    return true;
}

static void find_enum_switches(struct outline *outline, const struct steps *steps)
{
    const char *table = NULL;
    for (size_t i = 0; i < steps->count; i++) {
        const struct step *step = &steps->at[i];
        if (step->instruction.opcode == OP_GETSTATIC && is_switch_table(step->member.name)) {
            table = step->member.name;
            outline->switch_table = step->member.class_name;
        } else if (table && op_is_switch(step->instruction.opcode)) {
            outline->switch_cases += hash_of(step->hash, table, strlen(table));
            table = NULL;
        }
    }
}

/* Before each call that may suspend, Kotlin saves variables in fields like L$0 and I$1, and the
 * call's number in the field `label`. */
static uint64_t hash_suspensions(const struct steps *steps)
{
    uint64_t saved = 0, suspensions = 0;
    bool has_label = false;
    for (size_t i = 0; i < steps->count; i++) {
        const struct step *step = &steps->at[i];
        const char *name = step->member.name;
        if (step->instruction.opcode == OP_PUTFIELD) {
            has_label |= strcmp(name, "label") == 0;
            if (name[0] && name[1] == '$')
                saved = hash_of(saved, name, strlen(name));
        } else if (has_label && op_is_invoke(step->instruction.opcode) &&
                   strstr(step->member.descriptor, "Lkotlin/coroutines/Continuation;") &&
                   strcmp(name, "<init>") != 0) {
            suspensions = hash_name(mix(suspensions, saved), name);
            has_label = false;
        }
    }
    return suspensions;
}

bool outline_code(struct outline *outline, struct member *method)
{
    uint32_t parameter_slots =
        cf_call_effect(method->descriptor).pops + !(method->access & JVM_ACC_STATIC);
    struct steps steps = {0};
    bool ok = decode(outline, method, parameter_slots, &steps);
    for (uint32_t slot = 0; ok && slot < parameter_slots; slot++)
        ok = add_variable(outline, (struct variable){method, slot, slot + 1});
    ok = ok && find_creations(outline, method, &steps);
    if (ok) {
        /* Not the name of a lambda, which may move to another method and stay the same. */
        method->body = hash_name(1, is_lambda_method(method->name) ? "" : method->name);
        for (size_t i = 0; i < steps.count; i++)
            if (steps.at[i].hash)
                method->body = mix(method->body, steps.at[i].hash);
        method->suspensions = hash_suspensions(&steps);
        find_enum_switches(outline, &steps);
    }
    free(steps.at);
    return ok;
}
