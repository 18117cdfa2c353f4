/* Only native methods of Unsafe are called, which have no probes. */
#include "offsets.h"

#include <string.h>

static bool is_java_8;
static jobject unsafe;
static jmethodID instance_offset, static_offset;
static jint array_base, array_scale;

const char *offsets_unsafe_class(void)
{
    return is_java_8 ? "sun/misc/Unsafe" : "jdk/internal/misc/Unsafe";
}

static jint ask_about_arrays(JNIEnv *jni, jclass klass, const char *name)
{
    jclass arrays = (*jni)->FindClass(jni, "[Ljava/lang/Object;");
    jmethodID method = (*jni)->GetMethodID(jni, klass, name, "(Ljava/lang/Class;)I");
    jint answer = method ? (*jni)->CallIntMethod(jni, unsafe, method, arrays) : 0;
    return agent_check_jni(jni, "ask Unsafe about arrays") ? answer : 0;
}

bool offsets_start(JNIEnv *jni)
{
    is_java_8 = agent_java_version(jvmti) == 8;
    jclass klass = (*jni)->FindClass(jni, offsets_unsafe_class());
    const char *type = is_java_8 ? "Lsun/misc/Unsafe;" : "Ljdk/internal/misc/Unsafe;";
    jfieldID field = klass ? (*jni)->GetStaticFieldID(jni, klass, "theUnsafe", type) : NULL;
    if (field && is_java_8) {
        const char *descriptor = "(Ljava/lang/reflect/Field;)J";
        instance_offset = (*jni)->GetMethodID(jni, klass, "objectFieldOffset", descriptor);
        static_offset = (*jni)->GetMethodID(jni, klass, "staticFieldOffset", descriptor);
    } else if (field) {
        instance_offset = static_offset = (*jni)->GetMethodID(
            jni, klass, "objectFieldOffset1", "(Ljava/lang/Class;Ljava/lang/String;)J");
    }
    if (!agent_check_jni(jni, "find the methods of Unsafe"))
        return false;
    unsafe = (*jni)->NewGlobalRef(jni, (*jni)->GetStaticObjectField(jni, klass, field));
    array_base = ask_about_arrays(jni, klass, is_java_8 ? "arrayBaseOffset" : "arrayBaseOffset0");
    array_scale = ask_about_arrays(jni, klass, is_java_8 ? "arrayIndexScale" : "arrayIndexScale0");
    return array_base > 0 && array_scale > 0;
}

static jlong ask_offset(JNIEnv *jni, const struct field *field, bool is_static)
{
    jmethodID method = is_static ? static_offset : instance_offset;
    jclass klass = (*jni)->NewLocalRef(jni, field->owner->klass);
    jobject named = is_java_8 ? (*jni)->ToReflectedField(jni, klass, field->handle, is_static)
                              : (*jni)->NewStringUTF(jni, field->name);
    jlong offset = !named      ? 0
                   : is_java_8 ? (*jni)->CallLongMethod(jni, unsafe, method, named)
                               : (*jni)->CallLongMethod(jni, unsafe, method, klass, named);
    bool answered = agent_check_jni(jni, "ask Unsafe for a field's offset");
    (*jni)->DeleteLocalRef(jni, named);
    (*jni)->DeleteLocalRef(jni, klass);
    return answered ? offset : 0;
}

static bool find_field(JNIEnv *jni, struct fields fields, bool is_static, jlong offset,
                       uint32_t *slot)
{
    for (*slot = 0; *slot < fields.count; ++*slot) {
        struct field *field = fields.slots[*slot];
        if (field->offset == 0) {
            recorder_unlock();
            jlong found = ask_offset(jni, field, is_static);
            recorder_lock();
            field->offset = found;
        }
        if (field->offset == offset)
            return true;
    }
    return false;
}

bool offsets_find(JNIEnv *jni, jobject base, jlong offset, struct shadow **holder, uint32_t *slot)
{
    const struct type *type = (*holder)->type;
    if (type->is_array) {
        *slot = (offset - array_base) / array_scale;
        return true;
    }
    if (find_field(jni, type->instance, false, offset, slot))
        return true;
    /* The base of a static field is its Class. */
    type = strcmp(type->descriptor, "Ljava/lang/Class;") == 0 ? types_of(jni, base) : NULL;
    *holder = type ? type->roots : NULL;
    return type && find_field(jni, type->statics, true, offset, slot);
}
