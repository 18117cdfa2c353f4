/* In List.of(x) the second element is null on JDK 11, and later the object in the static field
 * ImmutableCollections.EMPTY. FindClass could run a class loader, so the loaded classes are
 * searched, once. */
#include <stdlib.h>

#include "values/internal.h"

static _Atomic(jobject) filler; /* a global reference */
static atomic_bool has_looked_for_filler;

static void keep_filler(const struct reader *reader, jclass klass)
{
    JNIEnv *jni = reader->jni;
    jint count;
    struct agent_field *fields = agent_class_fields(reader->jvmti, klass, &count);
    for (jint i = 0; i < count; i++) {
        if (!fields[i].is_static || strcmp(fields[i].name, "EMPTY") != 0)
            continue;
        jobject none = NULL, found = (*jni)->GetStaticObjectField(jni, klass, fields[i].id);
        found = (*jni)->NewGlobalRef(jni, found);
        if (!atomic_compare_exchange_strong(&filler, &none, found))
            (*jni)->DeleteGlobalRef(jni, found);
    }
    free(fields);
}

bool agent_is_filler_element(const struct reader *reader, jobject element)
{
    JNIEnv *jni = reader->jni;
    if (element && !has_looked_for_filler && (*jni)->PushLocalFrame(jni, 16) == JNI_OK) {
        jint count;
        jclass *classes = agent_loaded_classes(reader->jvmti, jni, &count);
        for (jint i = 0; i < count && !filler; i++) {
            char *name = agent_class_name(reader->jvmti, classes[i]);
            if (name && strcmp(name, "java/util/ImmutableCollections") == 0)
                keep_filler(reader, classes[i]);
            free(name);
        }
        agent_release(reader->jvmti, classes);
        (*jni)->PopLocalFrame(jni, NULL);
        has_looked_for_filler = true;
    }
    return !element || (*jni)->IsSameObject(jni, element, filler);
}

void agent_filler_finish(JNIEnv *jni)
{
    if (filler)
        (*jni)->DeleteGlobalRef(jni, atomic_exchange(&filler, NULL));
    has_looked_for_filler = false;
}
