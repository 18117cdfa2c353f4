/* heap=dump. */
#ifndef HPROF_DUMP_H
#define HPROF_DUMP_H

#include "walk.h"

/* For the owner of the output. False if there is no dump, or only part of one. `last` says that the
 * process is about to end, so that freeing the tags would be a waste of up to a third of the time.
 */
bool dump_write(JNIEnv *jni, bool last);

/* jvm_dump.c, for dumper=jvm: the JVM writes the heap dump. It needs no tags, so its pause is many
 * times shorter. */
bool jvm_dump_open(const char *path);
bool jvm_dump_start(JNIEnv *jni);
bool jvm_dump_write(JNIEnv *jni);
void jvm_dump_stop(JNIEnv *jni);

struct dumped_thread {
    uint32_t id, serial, trace;
    uint32_t place; /* of its object, if it was known before the walk */
};

/* One dump in the making. */
struct dump {
    JNIEnv *jni;
    struct walk walk;
    struct agent_table classes;
    struct agent_table threads; /* of struct dumped_thread, by tid */
    uint64_t *slots;            /* the fields of the instance at hand */
};

/* classes.c: the classes that a walk met: their names, their fields, and what JVMTI's field indices
 * mean. */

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

/* Fills `classes` with a struct klass by place, superclasses first. Failures go to walk.failure. */
void classes_describe(struct dump *dump);
/* NULL if the object is no class, or stands for one that is not loaded, such as int.class. */
struct klass *classes_find(const struct agent_table *classes, uint32_t place);
void classes_finish(struct agent_table *classes);

/* The rest is what dump.c shares with the two formats. */

struct dump_format {
    void (*begin)(struct dump *dump);
    void (*thread)(const struct dumped_thread *thread);
    /* Its kind is SYSTEM_CLASS only if it has a class, and never THREAD. */
    void (*root)(const struct root *root, uint32_t id, const struct klass *klass, uint32_t global);
    void (*klass)(const struct klass *klass);
    void (*instance)(const struct object *object, const struct klass *klass, const uint64_t *slots);
    /* These two read the contents from the walk. */
    void (*references)(struct walk *walk, const struct object *object, const struct klass *klass);
    void (*primitives)(struct walk *walk, const struct object *object, const struct klass *klass);
    /* Passes on what has gathered, after each of the above. False once the output has failed. */
    bool (*spill)(void);
    void (*end)(void);
};

extern const struct dump_format text_dump, binary_dump;

#endif
