/* The watches that the agent has set, in each class that has a watched field. */
#ifndef WATCHES_H
#define WATCHES_H

#include "agent.h"

struct watch {
    struct agent_point *point; /* NULL if the class only declares a field that a subclass shows */
    jfieldID field;
    char type;        /* the first letter of the field's descriptor */
    bool is_declared; /* in this class, and not in a superclass */

    /* Set by add_watch. */
    jweak klass;
    const struct watch *next_in_class;
    struct watch *next;
};

/* Keeps a copy of the watch for the class, unless the class has the same already. Any thread may
 * call this. Needs can_tag_objects. */
bool add_watch(jvmtiEnv *jvmti, JNIEnv *jni, jclass klass, struct watch watch);

/* The first of the class's watches, or NULL. They last for as long as the class does. */
const struct watch *watches_of(jvmtiEnv *jvmti, jclass klass);

/* After the last callback: forgets every watch. Calls `clear` for each field that a class declares,
 * unless the class has been unloaded. */
void finish_watches(jvmtiEnv *jvmti, JNIEnv *jni, void (*clear)(jclass declaring, jfieldID field));

#endif
