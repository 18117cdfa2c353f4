/* heap=dump. */
#ifndef HPROF_DUMP_H
#define HPROF_DUMP_H

#include "classes.h"

/* For the owner of the output. False if there is no dump, or only part of one. `last` says that the
 * process is about to end, so that freeing the tags would be a waste of up to a third of the time.
 */
bool dump_write(JNIEnv *jni, bool last);

/* The rest is what dump.c shares with the two formats. */

struct dumped_thread {
    uint32_t id, serial, trace;
    uint32_t place; /* of its object, if it was known before the walk */
};

struct dump {
    struct walk walk;
    struct agent_table classes;
    struct agent_table threads; /* of struct dumped_thread, by tid */
    uint64_t *slots;            /* the fields of the instance at hand */
};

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
