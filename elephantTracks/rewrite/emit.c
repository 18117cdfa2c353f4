#include "emit.h"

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

void emit_entry(struct classfile_site *site, uint32_t method, bool is_static, const char *kinds,
                emit_push *push)
{
    if (!is_static)
        push(site, 0);
    size_t next = !is_static;
    for (int i = 0; i < ENTRY_USES; i++) {
        next += strcspn(kinds + next, "L");
        if (kinds[next])
            push(site, next++);
        else
            classfile_push_object(site); /* null: these sites have none */
    }
    emit_call_with(
        site, "enter",
        is_static ? "(" OBJECT OBJECT OBJECT "I)V" : "(" OBJECT OBJECT OBJECT OBJECT "I)V", method);
    emit_uses(site, kinds, next, push);
}
