/* One walk of the heap, and the way to read back what it found.
 *
 * The JVM stands still during the walk, and the callbacks may not ask it anything. So they only
 * number the objects and note what they are told: a little about each object in memory, and its
 * contents in a scratch file. Names and layouts are looked up afterwards, while the program runs
 * again. That way a slow output never holds the JVM, and no class can load too late. */
#ifndef HPROF_WALK_H
#define HPROF_WALK_H

#include <stdio.h>

#include "agent.h"

/* An object's tag is its place in walk.objects, followed by 32 bits of its id. */
struct object {
    uint32_t id;
    uint32_t words;  /* its size, in WORD_SIZE; 0 unless the walk reached it */
    uint32_t length; /* of an array */
    uint32_t trace : 30;
    bool is_class : 1; /* an instance of java.lang.Class */
    bool has_instances : 1;
};

#define WORD_SIZE UINT64_C(8) /* HotSpot aligns every object to at least that */

struct root {
    jvmtiHeapReferenceKind kind;
    uint32_t object; /* its place */
    uint32_t thread; /* on a stack: the id of the thread's object, and later the thread's serial */
    jint frame;
    jlong tid;
};

/* What a class refers to, or the value of a static field. */
struct fact {
    uint32_t klass; /* its place */
    jvmtiHeapReferenceKind kind;
    jint index;
    uint64_t value;
};

struct walk {
    jvmtiEnv *env; /* its own, so that disposing of it frees all the tags */
    struct object *objects;
    struct root *roots;
    struct fact *facts;
    size_t object_count, root_count, fact_count;
    jlong class_tag;     /* of java.lang.Class */
    const char *failure; /* why the walk is of no use */

    /* Private to walk.c. */
    size_t object_capacity, root_capacity, fact_capacity;
    FILE *scratch;
    jlong current;
};

/* These two log their failure. After walk_init, walk_finish is due in any case. */
bool walk_init(struct walk *walk, JNIEnv *jni);
bool walk_heap(struct walk *walk);
void walk_finish(struct walk *walk);

/* Tags an object before or after the walk, with a new id if that is 0. NULL if it failed. The
 * pointer lasts until the next call. */
struct object *walk_mark(struct walk *walk, jobject handle, uint32_t id);
/* NULL unless the object has a tag. */
struct object *walk_find(const struct walk *walk, jobject handle);

/* Reading back. After an object, which is no class, come its values: the fields or elements that
 * are not null, with references as ids. A primitive array has its bytes instead, if the format
 * needs them. Each of these is false when there are no more, and the caller reads them all. */
bool walk_next_object(struct walk *walk, const struct object **object, uint32_t *klass);
bool walk_next_value(struct walk *walk, uint32_t *index, uint64_t *value);
bool walk_next_bytes(struct walk *walk, void *bytes, size_t size);

#endif
