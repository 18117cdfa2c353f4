/* Classes, and where their references lie. Types are never freed. Call these under the lock. */
#ifndef TYPES_H
#define TYPES_H

#include "instrument.h"
#include "recorder.h"
#include "trace/names.h"

/* A field that holds a reference. */
struct field {
    uint32_t id;
    jfieldID handle;
    const char *name, *descriptor;
    struct type *owner;
    bool is_collectors; /* the collector links references through it */
    jlong offset;       /* as Unsafe has it, or 0 until offsets.c has asked */
};

struct fields {
    struct field **slots;
    uint32_t count;
};

struct type {
    uint32_t id;
    struct names_members members; /* from the rewriting */
    bool was_offered;             /* the class was offered for rewriting, and has methods */

    /* Set by types_of. */
    jweak klass;
    char *descriptor; /* as in the trace */
    bool is_array, holds_references;

    /* Set once the class is prepared. */
    bool is_defined;
    struct type *super;
    struct agent_field *declared;    /* holds the names of its fields */
    struct fields instance, statics; /* `instance` begins with the superclass's fields */
    bool is_weak;                    /* a soft, weak or phantom reference */
    struct shadow *roots;            /* the static fields, as an object with the id 0 */

    jlong size; /* of an instance, or 0 until births.c has asked */
};

/* The type of the class that these bytes, which call it `name`, are to become. NULL if memory ran
 * out. Threads that race to load one class get the same type, so it does not matter which wins.
 * Takes the lock. */
struct type *types_expect(const struct instrument_load *load, const char *name);
/* The type that a class has been given, or else a new one, which has no more than its id. NULL if
 * memory ran out. Takes the lock. */
struct type *types_given(jclass klass);

/* A class's type. Defines it in the names file if that has become possible. NULL on failure. */
struct type *types_of(JNIEnv *jni, jclass klass);
/* NULL too for an archived object whose class is not loaded yet: the program cannot see it. */
struct type *types_of_object(JNIEnv *jni, jobject real);
/* Writes the definition again, with the members that a later rewriting has added. */
void types_redefine(JNIEnv *jni, jclass klass, struct type *type);

bool type_extends(const struct type *type, const struct type *ancestor);

#endif
