/* Names the field that FollowReferences gives as an index. agent_names.h says what an index counts.
 */
#include <stdlib.h>

#include "fields.h"

char *field_at(jvmtiEnv *jvmti, JNIEnv *jni, jclass klass, jint index, jclass *declaring)
{
    char *name = NULL;
    struct agent_supertypes types = agent_supertypes_of(jvmti, jni, klass);
    index -= agent_interface_field_count(jvmti, jni, klass);
    for (size_t i = types.classes; i-- > 0 && index >= 0;) {
        jint count;
        struct agent_field *fields = agent_class_fields(jvmti, types.all[i], &count);
        if (index < count) {
            name = agent_strdup(fields[index].name);
            *declaring = types.all[i];
        }
        index = fields ? index - count : -1;
        free(fields);
    }
    free(types.all);
    return name;
}
