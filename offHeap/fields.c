#include <stdlib.h>
#include <string.h>

#include "fields.h"

struct known_field {
    jclass klass;     /* a global reference */
    const char *name; /* the caller's constant */
    jfieldID id;      /* NULL if the class has no such field */
    char type;        /* the descriptor's first letter */
    bool is_static;
};

void field_reader_finish(struct field_reader *reader)
{
    JNIEnv *jni = reader->jni;
    for (size_t i = 0; i < reader->count; i++)
        (*jni)->DeleteGlobalRef(jni, reader->known[i].klass);
    free(reader->known);
}

static void find_declared(jvmtiEnv *jvmti, jclass klass, struct known_field *wanted)
{
    jint count;
    struct agent_field *fields = agent_class_fields(jvmti, klass, &count);
    for (jint i = 0; fields && i < count; i++) {
        if (strcmp(fields[i].name, wanted->name) == 0 && fields[i].is_static == wanted->is_static) {
            wanted->id = fields[i].id;
            wanted->type = *fields[i].descriptor;
        }
    }
    free(fields);
}

/* Searches those of the class and its superclasses that the boot loader has defined. */
static void find_inherited(jvmtiEnv *jvmti, JNIEnv *jni, jclass klass, struct known_field *wanted)
{
    for (klass = (*jni)->NewLocalRef(jni, klass); klass;) {
        jobject loader = NULL;
        if (AGENT_OK((*jvmti)->GetClassLoader(jvmti, klass, &loader)) && !loader)
            find_declared(jvmti, klass, wanted);
        jclass parent = wanted->id ? NULL : (*jni)->GetSuperclass(jni, klass);
        (*jni)->DeleteLocalRef(jni, loader);
        (*jni)->DeleteLocalRef(jni, klass);
        klass = parent;
    }
}

static struct known_field look_up(struct field_reader *reader, jclass klass, const char *name,
                                  bool is_static)
{
    JNIEnv *jni = reader->jni;
    for (size_t i = 0; i < reader->count; i++) {
        const struct known_field *known = &reader->known[i];
        if (strcmp(known->name, name) == 0 && known->is_static == is_static &&
            (*jni)->IsSameObject(jni, known->klass, klass))
            return *known;
    }
    struct known_field field = {.name = name, .is_static = is_static};
    if (is_static)
        find_declared(reader->jvmti, klass, &field);
    else
        find_inherited(reader->jvmti, jni, klass, &field);
    if (agent_grow(&reader->known, &reader->capacity, reader->count + 1, sizeof field)) {
        field.klass = (*jni)->NewGlobalRef(jni, klass);
        reader->known[reader->count++] = field;
    }
    return field;
}

static struct known_field field_of(struct field_reader *reader, jobject object, const char *name)
{
    JNIEnv *jni = reader->jni;
    if (!object)
        return (struct known_field){0};
    jclass klass = (*jni)->GetObjectClass(jni, object);
    struct known_field field = look_up(reader, klass, name, false);
    (*jni)->DeleteLocalRef(jni, klass);
    return field;
}

bool has_field(struct field_reader *reader, jobject object, const char *name)
{
    return field_of(reader, object, name).id != NULL;
}

int64_t read_number(struct field_reader *reader, jobject object, const char *name)
{
    JNIEnv *jni = reader->jni;
    struct known_field field = field_of(reader, object, name);
    switch (field.type) {
    case 'J':
        return (*jni)->GetLongField(jni, object, field.id);
    case 'I':
        return (*jni)->GetIntField(jni, object, field.id);
    case 'Z':
        return (*jni)->GetBooleanField(jni, object, field.id);
    default:
        return 0;
    }
}

jobject read_object(struct field_reader *reader, jobject object, const char *name)
{
    JNIEnv *jni = reader->jni;
    struct known_field field = field_of(reader, object, name);
    bool is_object = field.type == 'L' || field.type == '[';
    return is_object ? (*jni)->GetObjectField(jni, object, field.id) : NULL;
}

int64_t read_static_number(struct field_reader *reader, jclass klass, const char *name)
{
    JNIEnv *jni = reader->jni;
    struct known_field field = look_up(reader, klass, name, true);
    switch (field.type) {
    case 'J':
        return (*jni)->GetStaticLongField(jni, klass, field.id);
    case 'I':
        return (*jni)->GetStaticIntField(jni, klass, field.id);
    case 'Z':
        return (*jni)->GetStaticBooleanField(jni, klass, field.id);
    case 'L': {
        jobject atomic = (*jni)->GetStaticObjectField(jni, klass, field.id);
        int64_t value = read_number(reader, atomic, "value");
        (*jni)->DeleteLocalRef(jni, atomic);
        return value;
    }
    default:
        return 0;
    }
}
