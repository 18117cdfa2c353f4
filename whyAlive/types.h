/* The loaded classes, and which of them the user asks about. */
#ifndef TYPES_H
#define TYPES_H

#include "agent.h"

/* How firmly a reference holds. A search follows the references of each rank only when those of
 * all earlier ranks lead to nothing new. */
enum rank {
    BY_STATIC,
    BY_OTHER_ROOT,
    IN_PASSING, /* by a call that is about to return: see locals.c */
    SOFTLY,
    BY_FINALIZER,
    WEAKLY,
    UNKNOWN, /* no reference is known */
};

enum {
    NO_FIELD = -1
};

/* A class's number is its place in `types.all`, and in every walk the tag of its Class object. The
 * number 0 stands for any class that was loaded after the list was made. */
struct type {
    jweak klass;
    char *name;
    bool is_loader, is_primitive_array, is_filler;
    bool is_leaf;                /* a String or an array of primitives */
    bool is_plumbing;            /* of the JDK, or of any collection */
    bool is_permanent;           /* the JVM never unloads the class */
    bool is_target;              /* named by class= or loaders */
    struct agent_amount in_heap; /* garbage too; only after count_heap */
    const char *hidden_field;    /* an instance field that a walk leaves out, or NULL */

    /* The indexes of two fields of java.lang.ref.Reference, or NO_FIELD in any other class. */
    jint referent, discovered;
    enum rank referent_rank;
};

struct types {
    jvmtiEnv *jvmti; /* for questions about classes; it has no tags */
    struct type *all;
    uint32_t count;
    uint32_t of_classes, of_virtual_threads; /* the numbers of Class and VirtualThread */
    struct agent_table collections; /* the names of the classes that are a Map or a Collection */
    bool has_targets;
    bool of_loaders; /* a target is a class loader, so a chain does not begin at any class */
};

/* The number of the class that has this tag. Never index `types.all` with a tag directly: the
 * Class object of a newer class is tagged like any other object. */
static inline uint32_t type_of(const struct types *types, jlong class_tag)
{
    return class_tag > 0 && class_tag < types->count ? (uint32_t)class_tag : 0;
}

/* A walk follows a Reference's referent like any other field. Only the index tells them apart. */
static inline enum rank rank_of_field(const struct type *type, jint index)
{
    return index == type->referent     ? type->referent_rank
           : index == type->discovered ? WEAKLY
                                       : BY_STATIC;
}

/* types.c. The list keeps no class alive. */
bool types_list(struct types *types, jvmtiEnv *jvmti, JNIEnv *jni);
void types_finish(struct types *types, JNIEnv *jni);
bool is_jdk_class(const char *name);
/* Is the class a Map or a Collection, or nested in one? */
bool is_of_collection(const struct types *types, const char *name);

#endif
