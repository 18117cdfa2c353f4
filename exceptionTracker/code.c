#include <classfile_constants.h>
#include <string.h>

#include "bytecode.h"
#include "code.h"

/* What the code says of one place. */
struct facts {
    bool is_athrow, drops_exception;
    enum source source;
};

static struct agent_mutex lock = AGENT_MUTEX_INIT; /* its holder never calls the JVM */
static struct agent_table known;                   /* struct facts by place; guarded by lock */

/* Decides by the two instructions before the athrow, not counting casts. */
static enum source source_of_athrow(const struct reader *code, uint32_t athrow, bool is_static)
{
    uint8_t last = JVM_OPC_nop, last_but_one = JVM_OPC_nop;
    struct instruction at;
    for (uint32_t bci = 0; bci < athrow && cf_decode(code, bci, &at); bci += at.size) {
        if (at.opcode != JVM_OPC_checkcast) {
            last_but_one = last;
            last = at.opcode;
        }
    }
    bool is_own_field = last == JVM_OPC_getfield && last_but_one == JVM_OPC_aload_0 && !is_static;
    if (last == JVM_OPC_getstatic || is_own_field)
        return KEPT;
    return last == JVM_OPC_invokespecial ? MADE : PASSED;
}

/* `handler` is the first instruction of a handler, and so has the exception as its operand. */
static bool drops_exception(const struct reader *code, const struct instruction *handler)
{
    if (!op_is_local_store(handler->opcode))
        return handler->opcode == JVM_OPC_pop;
    struct instruction at;
    for (uint32_t bci = 0; cf_decode(code, bci, &at); bci += at.size) {
        bool is_aload =
            at.opcode == OP_ALOAD || (at.opcode >= OP_ALOAD_0 && at.opcode <= OP_ALOAD_3);
        if (is_aload && cf_local(&at) == cf_local(handler))
            return false;
    }
    return true;
}

/* A native method has no code, and a handler's class may have been unloaded. */
static struct facts read_facts(jvmtiEnv *jvmti, jvmtiFrameInfo place)
{
    struct facts facts = {.source = MADE};
    unsigned char *bytes;
    jint modifiers, size;
    if (place.location < 0 || (*jvmti)->GetMethodModifiers(jvmti, place.method, &modifiers) ||
        (*jvmti)->GetBytecodes(jvmti, place.method, &size, &bytes))
        return facts;
    struct reader code = {.at = bytes, .left = size};
    struct instruction at;
    if (cf_decode(&code, (uint32_t)place.location, &at)) {
        facts.drops_exception = drops_exception(&code, &at);
        facts.is_athrow = at.opcode == JVM_OPC_athrow;
    }
    if (facts.is_athrow)
        facts.source = source_of_athrow(&code, at.bci, modifiers & JVM_ACC_STATIC);
    agent_release(jvmti, bytes);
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
