/* What a snapshot owns, and how that is freed. */
#include <stdlib.h>

#include "snapshot.h"

jthread thread_list_add(struct thread_list *list, JNIEnv *jni, jthread thread)
{
    bool has_room = agent_grow(&list->threads, &list->room, list->count + 1, sizeof(jthread));
    jthread kept = has_room ? (*jni)->NewGlobalRef(jni, thread) : NULL;
    if (kept)
        list->threads[list->count++] = kept;
    return kept;
}

void thread_list_finish(struct thread_list *list, JNIEnv *jni)
{
    for (size_t i = 0; i < list->count; i++)
        (*jni)->DeleteGlobalRef(jni, list->threads[i]);
    free(list->threads);
    *list = (struct thread_list){0};
}

void forget_held(struct thread *thread)
{
    while (thread->held_count > 0)
        free(thread->held[--thread->held_count]);
}

void snapshot_finish(struct snapshot *snapshot, JNIEnv *jni)
{
    for (struct lock *lock = agent_table_first(&snapshot->locks); lock;
         lock = agent_table_next(lock))
        (*jni)->DeleteGlobalRef(jni, lock->object);
    agent_table_finish(&snapshot->locks);
    agent_table_finish(&snapshot->entered);
    for (struct thread *t = snapshot->threads; t < snapshot->threads + snapshot->count; t++) {
        forget_held(t);
        free(t->held);
        free(t->awaited);
        free(t->name);
    }
    free(snapshot->threads);
    thread_list_finish(&snapshot->platform, jni);
}
