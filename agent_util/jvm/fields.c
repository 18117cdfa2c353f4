/* A class's supertypes and fields. */
#include <classfile_constants.h>
#include <stdlib.h>
#include <string.h>

#include "jvm/internal.h"

static void add_supertype(struct agent_supertypes *types, JNIEnv *jni, jclass klass)
{
    for (size_t i = types->classes; i < types->count; i++) {
        if ((*jni)->IsSameObject(jni, types->all[i], klass)) {
            (*jni)->DeleteLocalRef(jni, klass);
            return;
        }
    }
    if (agent_grow(&types->all, &types->room, types->count + 1, sizeof(jclass)))
        types->all[types->count++] = klass;
}

struct agent_supertypes agent_supertypes_of(jvmtiEnv *jvmti, JNIEnv *jni, jclass klass)
{
    struct agent_supertypes types = {0};
    for (; klass; klass = (*jni)->GetSuperclass(jni, klass)) {
        add_supertype(&types, jni, klass);
        types.classes = types.count;
        agent_declare_references(jni, (jint)types.count);
    }
    for (size_t i = 0; i < types.count; i++) { /* which grows meanwhile */
        jint count;
        jclass *direct;
        if ((*jvmti)->GetImplementedInterfaces(jvmti, types.all[i], &count, &direct) !=
            JVMTI_ERROR_NONE)
            continue; /* not prepared */
        agent_declare_references(jni, (jint)types.count + count);
        for (jint k = 0; k < count; k++)
            add_supertype(&types, jni, direct[k]);
        agent_release(jvmti, direct);
    }
    return types;
}

struct agent_field *agent_class_fields(jvmtiEnv *jvmti, jclass klass, jint *count)
{
    jfieldID *ids = NULL;
    jvmtiError error = (*jvmti)->GetClassFields(jvmti, klass, count, &ids);
    bool ok = error == JVMTI_ERROR_CLASS_NOT_PREPARED || agent_check(error, "GetClassFields");
    if (error != JVMTI_ERROR_NONE)
        *count = 0;

    struct agent_text block = {0}; /* the array, and then each name and descriptor */
    agent_append(&block, "", 0);
    for (jint i = 0; ok && i < *count; i++) {
        jint modifiers = 0;
        ok = AGENT_OK((*jvmti)->GetFieldModifiers(jvmti, klass, ids[i], &modifiers));
        struct agent_field field = {ids[i], .is_static = modifiers & JVM_ACC_STATIC};
        agent_append(&block, &field, sizeof field);
    }
    for (jint i = 0; ok && i < *count; i++) {
        char *texts[2];
        ok = AGENT_OK((*jvmti)->GetFieldName(jvmti, klass, ids[i], &texts[0], &texts[1], NULL));
        for (int k = 0; ok && k < 2; k++) {
            agent_append(&block, texts[k], strlen(texts[k]) + 1);
            agent_release(jvmti, texts[k]);
        }
    }
    agent_release(jvmti, ids);
    if (block.failed || !ok) {
        agent_text_finish(&block);
        *count = 0;
        return NULL;
    }

    struct agent_field *fields = (struct agent_field *)block.bytes;
    const char *text = (const char *)(fields + *count);
    for (struct agent_field *field = fields; field < fields + *count; field++) {
        field->name = text;
        field->descriptor = text + strlen(text) + 1;
        text = field->descriptor + strlen(field->descriptor) + 1;
    }
    return fields;
}

jint agent_interface_field_count(jvmtiEnv *jvmti, JNIEnv *jni, jclass klass)
{
    struct agent_supertypes types = agent_supertypes_of(jvmti, jni, klass);
    jint sum = 0, count;
    for (size_t i = 1; i < types.count; i++) {
        jfieldID *ids;
        if (i >= types.classes &&
            (*jvmti)->GetClassFields(jvmti, types.all[i], &count, &ids) == JVMTI_ERROR_NONE) {
            sum += count;
            agent_release(jvmti, ids);
        }
        (*jni)->DeleteLocalRef(jni, types.all[i]);
    }
    free(types.all);
    return sum;
}
