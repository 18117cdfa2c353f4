/* The names of locks, their owners, and the cycles of threads that wait for each other. */
#include <stdlib.h>
#include <string.h>

#include "snapshot.h"

char *join_lock_name(char *type, jint hash, char *locked_class)
{
    struct agent_text text = {0};
    if (type)
        agent_appendf(&text, "%s@%x", type, (unsigned)hash);
    if (type && locked_class)
        agent_appendf(&text, " (class %s)", locked_class);
    free(type);
    free(locked_class);
    return text.bytes;
}

char *lock_name(jvmtiEnv *jvmti, JNIEnv *jni, jobject object)
{
    jint hash;
    if (!object || !AGENT_OK((*jvmti)->GetObjectHashCode(jvmti, object, &hash)))
        return NULL;
    jclass klass = (*jni)->GetObjectClass(jni, object);
    char *signature = agent_class_signature(jvmti, klass);
    char *name = join_lock_name(signature ? agent_type_name(signature) : NULL, hash,
                                agent_locked_class(jvmti, jni, object));
    free(signature);
    (*jni)->DeleteLocalRef(jni, klass);
    return name;
}

void add_held(struct thread *thread, char *lock)
{
    bool is_new = lock != NULL;
    for (size_t i = 0; is_new && i < thread->held_count; i++)
        is_new = strcmp(thread->held[i], lock) != 0;
    if (is_new &&
        agent_grow(&thread->held, &thread->held_room, thread->held_count + 1, sizeof lock))
        thread->held[thread->held_count++] = lock;
    else
        free(lock);
}

void find_owners(struct snapshot *snapshot)
{
    struct agent_table by_id = {0};
    struct thread *first = snapshot->threads, *end = first + snapshot->count;
    for (struct thread *t = first; t < end; t++) {
        struct thread **entry = agent_table_put(&by_id, &t->id, sizeof t->id, sizeof(void *));
        if (entry)
            *entry = t;
    }
    for (struct thread *t = first; t < end; t++) {
        struct thread **owner = agent_table_find(&by_id, &t->owner_id, sizeof t->owner_id);
        t->owner = t->awaited && t->owner_id && owner && *owner != t ? *owner : NULL;
        if (t->owner)
            add_held(t->owner, agent_strdup(t->awaited));
    }
    agent_table_finish(&by_id);
}

/* The thread that must act before this thread can go on, or NULL. Object.wait and a wait with a
 * timeout can end without the lock's owner, and so are no part of a deadlock. */
static struct thread *blocked_by(const struct thread *thread)
{
    jint parked = JVMTI_THREAD_STATE_PARKED | JVMTI_THREAD_STATE_WAITING_INDEFINITELY;
    bool is_blocked = thread->state & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER ||
                      (thread->state & parked) == parked || thread->is_signalled;
    return is_blocked ? thread->owner : NULL;
}

bool find_deadlocks(struct snapshot *snapshot)
{
    bool found = false;
    struct thread *first = snapshot->threads, *end = first + snapshot->count;
    for (struct thread *t = first; t < end; t++) {
        t->seen_from = NULL;
        t->in_deadlock = t->starts_deadlock = false;
    }
    for (struct thread *start = first; start < end; start++) {
        struct thread *t = start;
        for (; t && !t->seen_from; t = blocked_by(t))
            t->seen_from = start;
        if (!t || t->seen_from != start)
            continue;
        found = t->starts_deadlock = true;
        for (; !t->in_deadlock; t = t->owner)
            t->in_deadlock = true;
    }
    return found;
}

void snapshot_finish(struct snapshot *snapshot)
{
    for (struct thread *t = snapshot->threads; t < snapshot->threads + snapshot->count; t++) {
        while (t->held_count > 0)
            free(t->held[--t->held_count]);
        free(t->held);
        free(t->awaited);
        free(t->name);
    }
    free(snapshot->threads);
}
