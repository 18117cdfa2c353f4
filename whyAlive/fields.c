/* Names the field that FollowReferences gives as an index. agent_names.h says what an index counts.
 * HotSpot needs quadratic time to list a class's fields, so list them once for all indexes. */
#include <stdlib.h>

#include "fields.h"

struct field_list field_list_of(jvmtiEnv *jvmti, JNIEnv *jni, jclass klass)
{
    struct agent_supertypes types = agent_supertypes_of(jvmti, jni, klass);
    struct field_list list = {.first_index = agent_interface_field_count(jvmti, jni, klass)};
    list.declarers = agent_calloc(types.classes, sizeof *list.declarers);
    for (size_t i = types.classes; list.declarers && i-- > 0;) {
        struct declarer *declarer = &list.declarers[list.count++];
        declarer->name = agent_class_type_name(jvmti, types.all[i]);
        declarer->fields = agent_class_fields(jvmti, types.all[i], &declarer->count);
    }
    free(types.all);
    return list;
}

void field_list_finish(struct field_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free(list->declarers[i].name);
        free(list->declarers[i].fields);
    }
    free(list->declarers);
    *list = (struct field_list){0};
}

const char *field_at(const struct field_list *list, jint index, const char **owner)
{
    index -= list->first_index;
    for (size_t i = 0; i < list->count && index >= 0; i++) {
        const struct declarer *declarer = &list->declarers[i];
        if (!declarer->name || !declarer->fields)
            break;
        if (index < declarer->count) {
            *owner = declarer->name;
            return declarer->fields[index].name;
        }
        index -= declarer->count;
    }
    return NULL;
}
