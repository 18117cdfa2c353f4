#include "points.h"

#include <classfile_constants.h>
#include <stdlib.h>
#include <string.h>

static LIST(struct point *) points;

/* If memory runs out, recording stops, and no hook asks for the index. */
jint points_add(struct point point)
{
    recorder_lock();
    struct point *copy = LIST_HAS_ROOM(points) ? recorder_needs(malloc(sizeof *copy)) : NULL;
    jint index = (jint)points.count;
    if (copy) {
        *copy = point;
        if (point.name) {
            copy->name = recorder_needs(strdup(point.name));
            copy->descriptor = recorder_needs(strdup(point.descriptor));
        }
        points.items[points.count++] = copy;
    }
    recorder_unlock();
    return index;
}

struct point *points_get(jint index)
{
    return points.items[index];
}

static jclass class_named(JNIEnv *jni, jobject named)
{
    jclass klass = (*jni)->GetObjectClass(jni, named);
    jboolean is_array;
    if (!AGENT_OK((*jvmti)->IsArrayClass(jvmti, klass, &is_array)) || !is_array)
        return named;
    recorder_unlock();
    jmethodID method = (*jni)->GetMethodID(jni, (*jni)->GetObjectClass(jni, klass),
                                           "getComponentType", "()Ljava/lang/Class;");
    jclass element = method ? (*jni)->CallObjectMethod(jni, klass, method) : NULL;
    agent_check_jni(jni, "find the class that an old class file names");
    recorder_lock();
    return element;
}

static bool find_slot(struct point *point, struct fields fields)
{
    for (point->slot = fields.count; point->slot-- > 0;) { /* a subclass's field hides others */
        const struct field *field = fields.slots[point->slot];
        if (!strcmp(field->name, point->name) && !strcmp(field->descriptor, point->descriptor))
            return true;
    }
    return false;
}

struct point *points_resolve(JNIEnv *jni, jint index, jobject named)
{
    struct point *point = points.items[index];
    if (point->type)
        return point;
    jclass klass = class_named(jni, named);
    struct type *type = klass ? types_of(jni, klass) : NULL;
    bool is_static = point->opcode == JVM_OPC_putstatic;
    while (type && point->name && !find_slot(point, is_static ? type->statics : type->instance))
        type = type->super;
    point->type = type;
    return type ? point : NULL;
}
