/* Ties real objects to their shadows. Call these under the lock. A NULL thread is "no thread". */
#ifndef OBJECTS_H
#define OBJECTS_H

#include "types.h"

/* The shadow of an object that has one, or NULL. */
struct shadow *objects_find(JNIEnv *jni, jobject real, jint hash);
/* The rare half of objects_meet_as. */
struct shadow *objects_meet_new(JNIEnv *jni, struct thread *thread, jobject real, jint hash,
                                char letter);

/* The shadow of any object; NULL for null. One that is new gets a record with this letter, and
 * the references that it already holds get theirs. */
static inline struct shadow *objects_meet_as(JNIEnv *jni, struct thread *thread, jobject real,
                                             jint hash, char letter)
{
    struct shadow *object = real ? objects_find(jni, real, hash) : NULL;
    return object || !real ? object : objects_meet_new(jni, thread, real, hash, letter);
}

struct shadow *objects_meet(JNIEnv *jni, struct thread *thread, jobject real);

/* Records an object before there is a real one that the agent may touch. */
struct shadow *objects_add_unborn(struct thread *thread, struct type *type, char letter,
                                  uint32_t site);
void objects_bind(JNIEnv *jni, struct shadow *object, jobject real, jint hash);
/* Records a new object whose slots are not to be read. Pass a NULL type if it is not known. */
struct shadow *objects_add(JNIEnv *jni, struct thread *thread, jobject real, jint hash,
                           struct type *type, char letter, uint32_t site);

/* Records a store. */
void objects_store(struct thread *thread, struct shadow *holder, uint32_t slot,
                   struct shadow *target);
/* Does the real slot hold that target now? */
bool objects_slot_holds(JNIEnv *jni, const struct shadow *holder, uint32_t slot,
                        const struct shadow *target);
/* Records a store for each slot that differs from the real one, and returns how many did. */
uint64_t objects_refresh(JNIEnv *jni, struct thread *thread, struct shadow *object);

/* Marks the objects that are gone, and refreshes the others. */
uint64_t objects_refresh_all(JNIEnv *jni);
/* Records the deaths of those that are gone. False if memory ran out. */
bool objects_collect(JNIEnv *jni);

/* initial.c: global references to all that is on the heap, or NULL. Not under the lock. */
jobject *initial_list(JNIEnv *jni, jint *count);
/* Records those objects, with what they and the static fields refer to, and frees the list. */
void initial_record(JNIEnv *jni, jobject *objects, jint count);

#endif
