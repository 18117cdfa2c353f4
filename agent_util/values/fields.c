/* The fields of objects. GetFieldID would initialise a class, and throw for a wrong name, so fields
 * are found through JVMTI. */
#include <stdlib.h>

#include "values/internal.h"

bool agent_next_field(const struct reader *reader, struct field_walk *walk)
{
    JNIEnv *jni = reader->jni;
    while (walk->klass) {
        if (!walk->all)
            walk->all = agent_class_fields(reader->jvmti, walk->klass, &walk->count);
        while (walk->index < walk->count) {
            walk->field = &walk->all[walk->index++];
            if (!walk->field->is_static)
                return true;
        }
        jclass super = (*jni)->GetSuperclass(jni, walk->klass);
        agent_field_walk_finish(reader, walk);
        walk->klass = super;
        walk->is_inherited = true;
        walk->index = 0;
    }
    return false;
}

void agent_field_walk_finish(const struct reader *reader, struct field_walk *walk)
{
    if (walk->is_inherited)
        (*reader->jni)->DeleteLocalRef(reader->jni, walk->klass);
    free(walk->all);
    walk->all = NULL;
}

#define GET(Type)                                                                                  \
    (object ? (*jni)->Get##Type##Field(jni, object, field)                                         \
            : (*jni)->GetStatic##Type##Field(jni, klass, field))

jvalue agent_get_field(JNIEnv *jni, jclass klass, jobject object, jfieldID field, char type)
{
    switch (type) {
    case 'Z':
        return (jvalue){.z = GET(Boolean)};
    case 'B':
        return (jvalue){.b = GET(Byte)};
    case 'C':
        return (jvalue){.c = GET(Char)};
    case 'S':
        return (jvalue){.s = GET(Short)};
    case 'I':
        return (jvalue){.i = GET(Int)};
    case 'J':
        return (jvalue){.j = GET(Long)};
    case 'F':
        return (jvalue){.f = GET(Float)};
    case 'D':
        return (jvalue){.d = GET(Double)};
    default:
        return (jvalue){.l = GET(Object)};
    }
}
