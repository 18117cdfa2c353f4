#ifndef WHY_ALIVE_FIELDS_H
#define WHY_ALIVE_FIELDS_H

#include "agent.h"

/* A class's fields, by the indexes that FollowReferences gives. */
struct field_list {
    jint first_index;
    struct declarer {
        char *name; /* of the class */
        struct agent_field *fields;
        jint count;
    } * declarers; /* from Object on */
    size_t count;
};

/* Pass the referrer's class, or for a static field the referrer itself. This makes local
 * references. The list is empty on failure. */
struct field_list field_list_of(jvmtiEnv *jvmti, JNIEnv *jni, jclass klass);
void field_list_finish(struct field_list *list);
/* The field's name, or NULL if there is no such index. `owner` gets the declaring class's name. */
const char *field_at(const struct field_list *list, jint index, const char **owner);

#endif
