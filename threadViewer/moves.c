/* Which threads have not moved since the last report? */
#include "snapshot.h"

struct place {
    uint64_t stack;
    int64_t since, seen, cpu_time;
};

static struct agent_table places; /* where each thread was at the last report, by its id */

uint64_t hash_of_place(const jvmtiStackInfo *info)
{
    uint64_t hash = info->state;
    for (jint i = 0; i < info->frame_count; i++)
        hash = (hash * 31 + (uintptr_t)info->frame_buffer[i].method) * 31 +
               info->frame_buffer[i].location;
    return hash;
}

/* A thread has not moved if its stack and state are unchanged and it has used almost no CPU time.
 * The stack alone would not do: a pool's worker is back at the same stack after each task. */
void note_who_moved(struct snapshot *snapshot)
{
    struct agent_table before = places;
    int64_t now = agent_now();
    places = (struct agent_table){0};
    for (struct thread *t = snapshot->threads; t < snapshot->threads + snapshot->count; t++) {
        struct place here = {t->place, now, now, t->cpu_time};
        const struct place *old = agent_table_find(&before, &t->id, sizeof t->id);
        if (old && old->stack == here.stack &&
            here.cpu_time - old->cpu_time < (now - old->seen) / 100)
            here.since = old->since;
        t->unmoved = now - here.since;
        struct place *kept = agent_table_put(&places, &t->id, sizeof t->id, sizeof *kept);
        if (kept)
            *kept = here;
    }
    agent_table_finish(&before);
}

void forget_places(JNIEnv *jni)
{
    agent_table_finish(&places);
}
