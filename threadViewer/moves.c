/* Which threads have not moved since the last report? */
#include <stdlib.h>

#include "snapshot.h"

struct place {
    jlong id;
    uint64_t stack;
    int64_t since, cpu_time;
};

/* Where each thread was at the last report, sorted by id. */
static struct place *places;
static size_t place_count;
static int64_t last_report;

static int by_id(const void *left, const void *right)
{
    return AGENT_DESCENDING(((const struct place *)right)->id, ((const struct place *)left)->id);
}

uint64_t hash_of_place(const jvmtiStackInfo *info, jint most_frames)
{
    uint64_t hash = info->state;
    for (jint i = 0; i < info->frame_count && i < most_frames; i++)
        hash = (hash * 31 + (uintptr_t)info->frame_buffer[i].method) * 31 +
               info->frame_buffer[i].location;
    return hash;
}

/* A thread has not moved if its stack and state are unchanged and it has used almost no CPU time.
 * The stack alone would not do: a pool's worker is back at the same stack after each task. */
void note_who_moved(struct snapshot *snapshot)
{
    struct place *found = agent_calloc(snapshot->count + 1, sizeof *found);
    int64_t now = agent_now();
    if (!found)
        return;
    for (size_t i = 0; i < snapshot->count; i++) {
        struct thread *thread = &snapshot->threads[i];
        struct place here = {thread->id, thread->place, now, thread->cpu_time};
        const struct place *old =
            places ? bsearch(&here, places, place_count, sizeof here, by_id) : NULL;
        if (old && old->stack == here.stack &&
            here.cpu_time - old->cpu_time < (now - last_report) / 100)
            here.since = old->since;
        thread->unmoved = now - here.since;
        found[i] = here;
    }
    qsort(found, snapshot->count, sizeof *found, by_id);
    free(places);
    places = found;
    place_count = snapshot->count;
    last_report = now;
}

void forget_places(JNIEnv *jni)
{
    free(places);
    places = NULL;
}
