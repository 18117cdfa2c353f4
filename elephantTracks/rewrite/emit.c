#include "rewriting.h"

#include <string.h>

enum {
    ENTRY_USES = 3 /* arguments that Hook.enter takes along */
};

bool member_is(struct classfile_member member, const char *class_name, const char *name)
{
    return member.class_name && strcmp(member.class_name, class_name) == 0 &&
           strcmp(member.name, name) == 0;
}

void emit_call(struct classfile_site *site, const char *name, const char *descriptor)
{
    classfile_call(site, instrument_hook_name(), name, descriptor);
}

void emit_call_with(struct classfile_site *site, const char *name, const char *descriptor,
                    uint32_t last)
{
    classfile_push_int(site, (int32_t)last);
    emit_call(site, name, descriptor);
}

void emit_uses(struct classfile_site *site, const char *kinds, size_t first, emit_push *push)
{
    for (size_t i = first; kinds[i]; i++) {
        if (kinds[i] == 'L') {
            push(site, i);
            emit_call(site, "use", "(" OBJECT ")V");
        }
    }
}

/* The hook has a method for each number of arguments: one that is not needed would still make the
 * method's compiled frame larger. */
void emit_entry(struct classfile_site *site, uint32_t method, bool is_static, const char *kinds,
                emit_push *push)
{
    static const char *const descriptors[] = {
        "(I)V",
        "(" OBJECT "I)V",
        "(" OBJECT OBJECT "I)V",
        "(" OBJECT OBJECT OBJECT "I)V",
        "(" OBJECT OBJECT OBJECT OBJECT "I)V",
    };
    if (!is_static)
        push(site, 0);
    size_t next = !is_static;
    int uses = 0;
    for (; uses < ENTRY_USES && strchr(kinds + next, 'L'); uses++) {
        next += strcspn(kinds + next, "L");
        push(site, next++);
    }
    emit_call_with(site, is_static ? "enter" : "enterOn", descriptors[!is_static + uses], method);
    emit_uses(site, kinds, next, push);
}
