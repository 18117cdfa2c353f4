#include "loaded.h"
#include "jvm/internal.h"

static void read_pool(struct loaded_class *code, jvmtiEnv *jvmti, jclass klass)
{
    jint count, size;
    unsigned char *bytes;
    if (!AGENT_OK((*jvmti)->GetConstantPool(jvmti, klass, &count, &size, &bytes)))
        return;
    /* The reader of class files expects what stands before the pool in a file. */
    const uint8_t header[] = {0xCA, 0xFE, 0xBA, 0xBE, 0, 0, 0, 0, count >> 8, count & 0xFF};
    agent_append(&code->pool_bytes, header, sizeof header);
    agent_append(&code->pool_bytes, bytes, size);
    agent_release(jvmti, bytes);
    struct reader in = {.at = (uint8_t *)code->pool_bytes.bytes, .left = code->pool_bytes.size};
    if (code->pool_bytes.failed || cf_pool_init(&code->pool, &in))
        code->pool.count = 0;
}

/* Adds nothing if a redefinition has removed the method. */
static void add_method(struct loaded_class *code, jvmtiEnv *jvmti, jmethodID id, bool has_variables)
{
    jint size;
    unsigned char *bytes;
    struct loaded_method method = {.id = id, .owner = code};
    if ((*jvmti)->GetMethodModifiers(jvmti, id, &method.modifiers) != JVMTI_ERROR_NONE ||
        !AGENT_OK((*jvmti)->GetMethodName(jvmti, id, &method.name, &method.descriptor, NULL)))
        return;
    if (!(method.modifiers & (JVM_ACC_NATIVE | JVM_ACC_ABSTRACT)) &&
        AGENT_OK((*jvmti)->GetBytecodes(jvmti, id, &size, &bytes)))
        method.code = (struct reader){.at = bytes, .left = size};
    if ((*jvmti)->GetLineNumberTable(jvmti, id, &method.line_count, &method.lines) !=
        JVMTI_ERROR_NONE)
        method.line_count = 0;
    if (!has_variables || (*jvmti)->GetLocalVariableTable(jvmti, id, &method.variable_count,
                                                          &method.variables) != JVMTI_ERROR_NONE)
        method.variable_count = 0;
    code->methods[code->method_count++] = method;
}

void loaded_class_init(struct loaded_class *code, jvmtiEnv *jvmti, jclass klass)
{
    jint count;
    jmethodID *ids;
    *code = (struct loaded_class){.name = agent_class_name(jvmti, klass)};
    if (!code->name || !AGENT_OK((*jvmti)->GetClassMethods(jvmti, klass, &count, &ids)))
        return;
    jvmtiCapabilities held = {0};
    AGENT_OK((*jvmti)->GetCapabilities(jvmti, &held));
    read_pool(code, jvmti, klass);
    code->methods = agent_calloc(count + 1, sizeof *code->methods);
    for (jint i = 0; code->methods && i < count; i++)
        add_method(code, jvmti, ids[i], held.can_access_local_variables);
    agent_release(jvmti, ids);
}

void loaded_class_finish(struct loaded_class *code, jvmtiEnv *jvmti)
{
    for (jint i = 0; i < code->method_count; i++) {
        const struct loaded_method *method = &code->methods[i];
        agent_release(jvmti, method->name);
        agent_release(jvmti, method->descriptor);
        agent_release(jvmti, (void *)method->code.at);
        agent_release(jvmti, method->lines);
        agent_release_variables(jvmti, method->variables, method->variable_count);
    }
    free(code->methods);
    free(code->name);
    cf_pool_finish(&code->pool);
    agent_text_finish(&code->pool_bytes);
}

bool loaded_next_instruction(const struct loaded_method *method, struct instruction *instruction)
{
    uint32_t next = instruction->bci + instruction->size;
    return next < method->code.left && cf_decode(&method->code, next, instruction);
}

struct classfile_member loaded_member_of(const struct loaded_method *method,
                                         const struct instruction *instruction)
{
    struct classfile_member member;
    if (instruction->opcode >= OP_GETSTATIC && instruction->opcode <= OP_INVOKEINTERFACE &&
        cf_pool_member(&method->owner->pool, load_u2(instruction->operands), &member))
        return member;
    return (struct classfile_member){"", "", ""};
}

static bool calls_namesake(const struct loaded_method *method, uint8_t opcode)
{
    for (struct instruction at = {0}; loaded_next_instruction(method, &at);) {
        struct classfile_member member = loaded_member_of(method, &at);
        if (at.opcode == opcode && strcmp(member.name, method->name) == 0 &&
            strcmp(member.descriptor, method->descriptor) == 0)
            return true;
    }
    return false;
}

/* javac also sets the bridge flag on a method that only makes a superclass's method public. Such a
 * method overrides the method that it calls, and so has to be watched in that method's place. */
bool loaded_is_bridge(const struct loaded_method *method)
{
    return method->modifiers & JVM_ACC_BRIDGE && !calls_namesake(method, OP_INVOKESPECIAL);
}

bool loaded_is_forwarder(const struct loaded_method *method)
{
    struct instruction first = {0};
    if (!(method->modifiers & JVM_ACC_STATIC) || !loaded_next_instruction(method, &first) ||
        first.opcode != OP_GETSTATIC)
        return false;
    /* Prices$.MODULE$ in the class Prices, or Till.Companion in the class Till. */
    struct classfile_member object = loaded_member_of(method, &first);
    const char *own = method->owner->name;
    if (!agent_starts_with(object.class_name, own))
        return false;
    const char *rest = object.class_name + strlen(own);
    bool is_own_object = (strcmp(rest, "$") == 0 && strcmp(object.name, "MODULE$") == 0) ||
                         (*rest == '\0' && strcmp(object.name, "Companion") == 0);
    return is_own_object && calls_namesake(method, OP_INVOKEVIRTUAL);
}
