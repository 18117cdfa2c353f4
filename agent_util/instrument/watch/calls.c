/* Compilers write methods that only lead to the method which the programmer wrote. */
#include "parts.h"

typedef bool call_test(const struct loaded_method *caller, uint8_t opcode,
                       const struct classfile_member *callee);

static struct classfile_member first_call(const struct loaded_method *method, call_test *test)
{
    for (struct instruction at = {0}; loaded_next_instruction(method, &at);) {
        struct classfile_member callee = loaded_member_of(method, &at);
        if (op_is_invoke(at.opcode) && test(method, at.opcode, &callee))
            return callee;
    }
    return (struct classfile_member){"", "", ""};
}

static bool is_other_overload(const struct loaded_method *caller, uint8_t opcode,
                              const struct classfile_member *callee)
{
    return caller->modifiers & JVM_ACC_BRIDGE && strcmp(callee->name, caller->name) == 0 &&
           strcmp(callee->descriptor, caller->descriptor) != 0;
}

struct classfile_member watch_bridge_target(const struct loaded_method *method)
{
    return first_call(method, is_other_overload);
}

/* javac writes a bridge to make the method of a superclass public. Scala gives a class a method for
 * each one of its traits', which calls the trait's static NAME$. */
static bool is_supertypes_method(const struct loaded_method *caller, uint8_t opcode,
                                 const struct classfile_member *callee)
{
    size_t size = strlen(caller->name);
    if (strncmp(callee->name, caller->name, size) != 0)
        return false;
    if (opcode == OP_INVOKESPECIAL)
        return caller->modifiers & JVM_ACC_BRIDGE && !callee->name[size];
    return opcode == OP_INVOKESTATIC && strcmp(callee->name + size, "$") == 0 &&
           caller->code.at[caller->code.left - 4] == OP_INVOKESTATIC; /* and then it returns */
}

struct classfile_member watch_super_target(const struct loaded_method *method)
{
    return first_call(method, is_supertypes_method);
}

/* The names that the compilers of Java, Kotlin and Scala give to a lambda's body. */
static bool is_lambda_body(const struct loaded_method *caller, uint8_t opcode,
                           const struct classfile_member *callee)
{
    return strstr(callee->name, "lambda$") || strstr(callee->name, "$lambda-") ||
           strstr(callee->name, "$anonfun$");
}

struct classfile_member watch_lambda_body(const struct loaded_method *method)
{
    return first_call(method, is_lambda_body);
}
