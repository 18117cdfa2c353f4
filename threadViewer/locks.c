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
    /* A text has room to grow, which would add up over a million threads. */
    char *name = text.bytes ? agent_strdup(text.bytes) : NULL;
    agent_text_finish(&text);
    return name;
}

char *lock_name(jvmtiEnv *jvmti, JNIEnv *jni, jobject object)
{
    jint hash;
    if (!object || !AGENT_OK((*jvmti)->GetObjectHashCode(jvmti, object, &hash)))
        return NULL;
    jclass klass = (*jni)->GetObjectClass(jni, object);
    char *name = join_lock_name(agent_class_type_name(jvmti, klass), hash,
                                agent_locked_class(jvmti, jni, object));
    (*jni)->DeleteLocalRef(jni, klass);
    return name;
}

struct lock *lock_of(struct snapshot *snapshot, jvmtiEnv *jvmti, JNIEnv *jni, jobject object)
{
    struct {
        jint hash;
        jint twin; /* counts the objects that have the same hash */
    } key = {0};
    if (!AGENT_OK((*jvmti)->GetObjectHashCode(jvmti, object, &key.hash)))
        return NULL;
    for (;; key.twin++) {
        struct lock *lock = agent_table_put(&snapshot->locks, &key, sizeof key, sizeof *lock);
        if (!lock || (!lock->object && !(lock->object = (*jni)->NewGlobalRef(jni, object))))
            return NULL;
        if ((*jni)->IsSameObject(jni, lock->object, object))
            return lock;
    }
}

void add_held(struct thread *thread, char *lock)
{
    size_t count = thread->held_count;
    if (lock && !(count > 0 && strcmp(thread->held[count - 1], lock) == 0) &&
        agent_grow(&thread->held, &thread->held_room, count + 1, sizeof lock))
        thread->held[thread->held_count++] = lock;
    else
        free(lock);
}

static void drop_repeated_locks(struct thread *thread)
{
    struct agent_table seen = {0};
    size_t kept = 0;
    for (size_t i = 0; i < thread->held_count; i++) {
        char *name = thread->held[i];
        if (agent_table_find(&seen, name, strlen(name))) {
            free(name);
        } else {
            agent_table_put(&seen, name, strlen(name), 0);
            thread->held[kept++] = name;
        }
    }
    thread->held_count = kept;
    agent_table_finish(&seen);
}

/* Few threads own what another waits for, so the table has only those. */
void find_owners(struct snapshot *snapshot)
{
    struct agent_table owners = {0}; /* pointers to threads, by id */
    struct thread *first = snapshot->threads, *end = first + snapshot->count;
    for (struct thread *t = first; t < end; t++) {
        if (t->awaited && t->owner_id && t->owner_id != t->id)
            agent_table_put(&owners, &t->owner_id, sizeof t->owner_id, sizeof(void *));
    }
    for (struct thread *t = first; t < end; t++) {
        struct thread **entry = agent_table_find(&owners, &t->id, sizeof t->id);
        if (entry)
            *entry = t;
    }
    for (struct thread *t = first; t < end; t++) {
        struct thread **owner = agent_table_find(&owners, &t->owner_id, sizeof t->owner_id);
        t->owner = t->awaited && owner && *owner != t ? *owner : NULL;
        if (t->owner)
            add_held(t->owner, agent_strdup(t->awaited));
    }
    for (struct thread *t = first; t < end; t++) {
        if (t->held_count > 1)
            drop_repeated_locks(t);
    }
    agent_table_finish(&owners);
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

/* One thread's part in a deadlock. The two snapshots share their table of stacks. */
struct link {
    jlong id, owner_id;
    const struct agent_stack *stack;
};

void keep_lasting_deadlocks(struct snapshot *first, struct snapshot *second)
{
    struct agent_table links = {0};
    find_deadlocks(second);
    for (const struct thread *t = second->threads; t < second->threads + second->count; t++) {
        struct link link = {t->id, t->owner_id, t->stack};
        if (t->in_deadlock)
            agent_table_put(&links, &link, sizeof link, 0);
    }
    for (struct thread *t = first->threads; t < first->threads + first->count; t++) {
        struct link link = {t->id, t->owner_id, t->stack};
        if (t->in_deadlock && !agent_table_find(&links, &link, sizeof link))
            t->owner = NULL;
    }
    agent_table_finish(&links);
    find_deadlocks(first);
}
