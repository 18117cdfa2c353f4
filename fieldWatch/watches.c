/* A program can load any number of copies of one class. So that an event need not search them, each
 * class's tag is the address of its own watches. */
#include <stdlib.h>

#include "watches.h"

/* Guards these three, and the setting of tags. An event takes no lock: a watch does not change once
 * a tag leads to it. */
static struct agent_mutex lock = AGENT_MUTEX_INIT;
static struct watch *all;
static size_t count, count_after_sweep;

const struct watch *watches_of(jvmtiEnv *jvmti, jclass klass)
{
    jlong tag = 0;
    AGENT_OK((*jvmti)->GetTag(jvmti, klass, &tag));
    return (const struct watch *)(intptr_t)tag; /* NOLINT(performance-no-int-to-ptr) */
}

static void remove_watch(JNIEnv *jni, struct watch **link)
{
    struct watch *watch = *link;
    *link = watch->next;
    count--;
    (*jni)->DeleteWeakGlobalRef(jni, watch->klass);
    free(watch);
}

/* Frees the watches of unloaded classes. No event can be about such a class any more. */
static void sweep(JNIEnv *jni)
{
    for (struct watch **link = &all; *link;) {
        if ((*jni)->IsSameObject(jni, (*link)->klass, NULL))
            remove_watch(jni, link);
        else
            link = &(*link)->next;
    }
    count_after_sweep = count;
}

static bool add_under_lock(jvmtiEnv *jvmti, JNIEnv *jni, jclass klass, struct watch wanted)
{
    wanted.next_in_class = watches_of(jvmti, klass);
    for (const struct watch *known = wanted.next_in_class; known; known = known->next_in_class) {
        if (known->point == wanted.point && known->field == wanted.field)
            return true;
    }
    struct watch *watch = agent_calloc(1, sizeof *watch);
    wanted.klass = watch ? (*jni)->NewWeakGlobalRef(jni, klass) : NULL;
    if (!agent_check_jni(jni, "remember a class") || !wanted.klass) {
        free(watch);
        return false;
    }
    wanted.next = all;
    *watch = wanted;
    all = watch;
    if (++count > 2 * count_after_sweep) /* so all the sweeps together take linear time */
        sweep(jni);
    return AGENT_OK((*jvmti)->SetTag(jvmti, klass, (jlong)(intptr_t)watch));
}

bool add_watch(jvmtiEnv *jvmti, JNIEnv *jni, jclass klass, struct watch watch)
{
    agent_lock(&lock);
    bool ok = add_under_lock(jvmti, jni, klass, watch);
    agent_unlock(&lock);
    return ok;
}

void finish_watches(jvmtiEnv *jvmti, JNIEnv *jni, void (*clear)(jclass declaring, jfieldID field))
{
    while (all) {
        jclass klass = (*jni)->NewLocalRef(jni, all->klass); /* NULL if it is unloaded */
        if (klass && all->is_declared)
            clear(klass, all->field);
        if (klass)
            AGENT_OK((*jvmti)->SetTag(jvmti, klass, 0));
        (*jni)->DeleteLocalRef(jni, klass);
        remove_watch(jni, &all);
    }
    count_after_sweep = 0;
}
