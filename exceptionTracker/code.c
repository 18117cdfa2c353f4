#include <classfile_constants.h>
#include <string.h>

#include "bytecode.h"
#include "code.h"

struct code {
    unsigned char *bytes;
    jint size;
    bool is_static;
};

/* What the code says of one place. */
struct facts {
    bool is_athrow, drops_exception;
    enum source source;
};

static struct agent_mutex lock = AGENT_MUTEX_INIT; /* its holder never calls the JVM */
static struct agent_table known;                   /* struct facts by place; guarded by lock */

/* Where the instruction after the one at `at` begins. */
static jlocation next(const struct code *code, jlocation at)
{
    struct reader in = {.at = code->bytes, .left = code->size};
    struct instruction instruction;
    return cf_decode(&in, (uint32_t)at, &instruction) ? at + instruction.size : code->size;
}

/* Decides by the two instructions before the athrow, not counting casts. */
static enum source source_of_athrow(const struct code *code, jlocation athrow)
{
    unsigned char last = JVM_OPC_nop, last_but_one = JVM_OPC_nop;
    for (jlocation at = 0; at < athrow; at = next(code, at)) {
        if (code->bytes[at] != JVM_OPC_checkcast) {
            last_but_one = last;
            last = code->bytes[at];
        }
    }
    bool is_own_field =
        last == JVM_OPC_getfield && last_but_one == JVM_OPC_aload_0 && !code->is_static;
    if (last == JVM_OPC_getstatic || is_own_field)
        return KEPT;
    return last == JVM_OPC_invokespecial ? MADE : PASSED;
}

/* The variable that an astore or aload names, given the two opcodes of its kind; or else -1. */
static int variable_at(const unsigned char *instruction, int long_form, int first_short_form)
{
    if (*instruction == long_form)
        return instruction[1];
    int variable = *instruction - first_short_form;
    return variable >= 0 && variable < 4 ? variable : -1;
}

static bool drops_exception(const struct code *code, jlocation handler)
{
    int variable = variable_at(code->bytes + handler, JVM_OPC_astore, JVM_OPC_astore_0);
    if (variable < 0)
        return code->bytes[handler] == JVM_OPC_pop;
    for (jlocation at = 0; at < code->size; at = next(code, at)) {
        if (variable_at(code->bytes + at, JVM_OPC_aload, JVM_OPC_aload_0) == variable)
            return false;
    }
    return true;
}

/* A native method has no code, and a handler's class may have been unloaded. */
static struct facts read_facts(jvmtiEnv *jvmti, jvmtiFrameInfo place)
{
    struct facts facts = {.source = MADE};
    struct code code;
    jint modifiers;
    if (place.location < 0 || (*jvmti)->GetMethodModifiers(jvmti, place.method, &modifiers) ||
        (*jvmti)->GetBytecodes(jvmti, place.method, &code.size, &code.bytes))
        return facts;
    code.is_static = modifiers & JVM_ACC_STATIC;
    if (place.location + 1 < code.size)
        facts.drops_exception = drops_exception(&code, place.location);
    facts.is_athrow = place.location < code.size && code.bytes[place.location] == JVM_OPC_athrow;
    if (facts.is_athrow)
        facts.source = source_of_athrow(&code, place.location);
    agent_release(jvmti, code.bytes);
    return facts;
}

static struct facts facts_of(jvmtiEnv *jvmti, jvmtiFrameInfo place)
{
    int64_t key[] = {(intptr_t)place.method, place.location};
    agent_lock(&lock);
    struct facts *entry = agent_table_find(&known, key, sizeof key);
    struct facts facts = entry ? *entry : (struct facts){0};
    agent_unlock(&lock);
    if (entry)
        return facts;
    facts = read_facts(jvmti, place);
    agent_lock(&lock);
    if ((entry = agent_table_put(&known, key, sizeof key, sizeof *entry)))
        *entry = facts;
    agent_unlock(&lock);
    return facts;
}

enum source code_source(jvmtiEnv *jvmti, jvmtiFrameInfo place, const char *signature)
{
    struct facts facts = facts_of(jvmti, place);
    bool is_from_stock = !facts.is_athrow && strcmp(signature, "Ljava/lang/OutOfMemoryError;") == 0;
    return is_from_stock ? KEPT : facts.source;
}

bool code_drops_exception(jvmtiEnv *jvmti, jvmtiFrameInfo handler)
{
    return facts_of(jvmti, handler).drops_exception;
}

void code_forget(void)
{
    agent_lock(&lock);
    agent_table_finish(&known);
    agent_unlock(&lock);
}
