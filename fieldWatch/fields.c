#include <stdlib.h>

#include "fields.h"

jfieldID find_field(jvmtiEnv *jvmti, JNIEnv *jni, jclass klass, const char *name, char **nearest)
{
    jfieldID found = NULL;
    struct agent_supertypes types = agent_supertypes_of(jvmti, jni, klass);
    *nearest = NULL;
    for (size_t i = 0; i < types.count && !found; i++) {
        jint count;
        struct agent_field *fields = agent_class_fields(jvmti, types.all[i], &count);
        for (jint k = 0; k < count && !found; k++) {
            if (strcmp(name, fields[k].name) == 0)
                found = fields[k].id;
            agent_keep_nearest(nearest, name, fields[k].name);
        }
        free(fields);
    }
    free(types.all);
    return found;
}

bool is_named_above(jvmtiEnv *jvmti, JNIEnv *jni, const struct agent_point *point, jclass klass,
                    jclass declaring)
{
    bool is_named = false;
    while (klass && !is_named && !(*jni)->IsSameObject(jni, klass, declaring)) {
        agent_declare_references(jni, 1);
        klass = (*jni)->GetSuperclass(jni, klass);
        char *name = klass ? agent_class_name(jvmti, klass) : NULL;
        is_named = name && agent_point_names(point, name);
        free(name);
    }
    return is_named;
}
