/* The classes that a walk met: their names, their fields, and what JVMTI's field indices mean. */
#ifndef HPROF_CLASSES_H
#define HPROF_CLASSES_H

#include "walk.h"

struct field {
    const char *name;
    char type; /* the first letter of its descriptor */
    char size; /* in a dump */
    bool is_static;
    uint64_t value; /* of a static one */
};

/* A field's slot is its index (see agent_names.h) less the interfaces' fields, so that it is the
 * same in all subclasses. */
struct klass {
    char *name;
    char element; /* the first letter of an array's element type; 0 in other classes */
    uint32_t place, id, trace, loader, signers, domain;
    const struct klass *super;

    struct agent_field *declared; /* holds the names of its fields */
    struct field *fields;         /* those that it declares, from first_slot on */
    uint32_t field_count, first_slot, interface_fields;
    uint32_t instance_size; /* the bytes of all its instance fields in a dump */

    const struct fact *facts; /* for the constant pool */
    size_t fact_count;
};

/* A table of struct klass by place, with superclasses first. Failures go to walk->failure. */
void classes_describe(struct agent_table *classes, struct walk *walk, JNIEnv *jni);
/* NULL if the object is no class, or stands for one that is not loaded, such as int.class. */
struct klass *classes_find(const struct agent_table *classes, uint32_t place);
void classes_finish(struct agent_table *classes);

#endif
