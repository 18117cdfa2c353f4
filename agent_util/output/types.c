/* The names of types, as people read them. */
#include <string.h>

#include "agent_log.h"
#include "agent_names.h"

static const char *primitive_name(char letter)
{
    static const char letters[] = "ZBCSIJFD";
    static const char *const names[] = {"boolean", "byte", "char",  "short",
                                        "int",     "long", "float", "double"};
    const char *found = letter ? strchr(letters, letter) : NULL;
    return found ? names[found - letters] : "void";
}

/* The JVM ends the name of a hidden class, such as a lambda's, with an address or a hash, and
 * before JDK 21 it numbers the lambdas. Returns the name's size without these. */
static size_t stable_size(const char *name, size_t size)
{
    size_t cut = size;
    while (cut > 0 && strchr("0123456789abcdefx", name[cut - 1]))
        cut--;
    bool is_mark = size - cut >= 5 && (agent_starts_with(name + cut, "0x") ||
                                       strspn(name + cut, "0123456789") >= size - cut);
    if (cut < 2 || !is_mark || !strchr("/.", name[cut - 1]))
        return size;
    size = --cut;
    while (cut > 0 && name[cut - 1] >= '0' && name[cut - 1] <= '9')
        cut--;
    return cut > 9 && strncmp(name + cut - 9, "$$Lambda$", 9) == 0 ? cut - 1 : size;
}

void agent_trim_signature(char *signature)
{
    char *name = signature + strspn(signature, "[");
    if (*name++ != 'L')
        return;
    size_t size = strcspn(name, ";");
    memmove(name + stable_size(name, size), name + size, strlen(name + size) + 1);
}

char *agent_type_name(const char *signature)
{
    if (strlen(signature) != 1 && *signature != '[' && !strchr(signature, ';'))
        return agent_strdup(signature);
    struct agent_text name = {0};
    size_t dimensions = strspn(signature, "[");
    const char *element = signature + dimensions;
    if (*element == 'L')
        agent_append(&name, element + 1, stable_size(element + 1, strcspn(element + 1, ";")));
    else
        agent_appendf(&name, "%s", primitive_name(*element));
    while (dimensions-- > 0)
        agent_append(&name, "[]", 2);
    if (name.failed)
        agent_text_finish(&name);
    for (size_t i = 0; i < name.size; i++)
        if (name.bytes[i] == '/')
            name.bytes[i] = '.';
    return name.bytes;
}
