#include "code.h"

struct method *code_add_method(struct code *code, jmethodID id)
{
    int count = (int)agent_table_count(&code->methods);
    struct method *method = agent_table_put(&code->methods, &id, sizeof(jmethodID), sizeof *method);
    if (method && !method->name)
        method->index = count;
    return method;
}

const struct method *code_method(const struct code *code, jmethodID id)
{
    return agent_table_find(&code->methods, &id, sizeof(jmethodID));
}

jint code_line(const struct method *method, jint bci)
{
    return agent_line_at(method->lines, method->line_count, bci < 0 ? 0 : bci); /* -1: on entry */
}
