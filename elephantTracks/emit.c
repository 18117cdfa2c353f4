#include "emit.h"

#include <string.h>

#include "instrument.h"
#include "recorder.h"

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
    emit_call_with(site, "enter", is_static ? "(I)V" : "(" OBJECT "I)V", method);
    emit_uses(site, kinds, !is_static, push);
}
