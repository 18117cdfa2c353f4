/* Which objects are still alive? Each has a weak global reference, which the collector clears. That
 * takes a sixth of the time of a tag, and of the memory.
 *
 * The references are kept in arrays. When one is full, the thread that filled it sweeps out the
 * cleared ones and leaves room for as many again as survived. So memory follows the objects that
 * are not yet collected, and no thread can allocate faster than it is swept up after. */
#include <sched.h>
#include <stdlib.h>

#include "tracking.h"

enum {
    SHARDS = 64,
    RUN = 256 /* objects in a row that go to the same shard; also the least room in one */
};

#define PATIENCE INT64_C(5000000000)

struct batch {
    struct batch *next;
    size_t count, capacity;
    struct record {
        jweak object;
        struct site *site;
    } records[];
};

/* An allocating thread never waits for a shard: it takes the next that is free. */
static struct shard {
    _Alignas(64) atomic_bool is_taken;
    struct batch *batch; /* for the thread that took the shard */
} shards[SHARDS];
static atomic_uint turn;

static struct batch *set_aside; /* a list, which only reports touch */

/* If memory runs out, the batch stays as it was. */
static struct batch *resize(struct batch *batch, size_t capacity)
{
    struct batch *moved = realloc(batch, sizeof *batch + capacity * sizeof *batch->records);
    if (!moved)
        return batch;
    if (!batch)
        moved->count = 0;
    moved->capacity = capacity;
    return moved;
}

/* IsSameObject is the one test that never keeps an object from a concurrent collector. But with
 * -Xcheck:jni, JDK 8 searches all weak references for each one that JNI is given. */
static bool is_collected(JNIEnv *jni, jweak object)
{
    jvmtiEnv *jvmti = tracking_env;
    jlong size;
    return tracking_java_version > 8
               ? (*jni)->IsSameObject(jni, object, NULL)
               : (*jvmti)->GetObjectSize(jvmti, object, &size) == JVMTI_ERROR_INVALID_OBJECT;
}

static void sweep(JNIEnv *jni, struct batch *batch)
{
    size_t kept = 0;
    for (size_t i = 0; i < batch->count; i++) {
        if (is_collected(jni, batch->records[i].object))
            (*jni)->DeleteWeakGlobalRef(jni, batch->records[i].object);
        else
            batch->records[kept++] = batch->records[i];
    }
    batch->count = kept;
}

static bool try_take(struct shard *shard)
{
    return !atomic_exchange_explicit(&shard->is_taken, true, memory_order_acquire);
}

static void give_back(struct shard *shard)
{
    atomic_store_explicit(&shard->is_taken, false, memory_order_release);
}

static struct shard *take_a_shard(void)
{
    /* Threads may race over the turn, which only spreads the load. */
    unsigned now = atomic_load_explicit(&turn, memory_order_relaxed);
    atomic_store_explicit(&turn, now + 1, memory_order_relaxed);
    for (unsigned tries = 0;; tries++) {
        struct shard *shard = &shards[(now / RUN + tries) % SHARDS];
        if (try_take(shard))
            return shard;
        if (tries >= SHARDS)
            sched_yield();
    }
}

static bool store(JNIEnv *jni, struct record record)
{
    struct shard *shard = take_a_shard();
    struct batch *batch = shard->batch;
    if (!batch) {
        batch = resize(NULL, RUN);
    } else if (batch->count == batch->capacity) {
        sweep(jni, batch);
        batch = resize(batch, 2 * batch->count + RUN);
    }
    bool has_room = batch && batch->count < batch->capacity;
    if (has_room)
        batch->records[batch->count++] = record;
    shard->batch = batch;
    give_back(shard);
    return has_room;
}

void live_add(JNIEnv *jni, jobject object, struct site *site)
{
    jweak weak = (*jni)->NewWeakGlobalRef(jni, object);
    if (weak && store(jni, (struct record){weak, site}))
        return;
    if (weak)
        (*jni)->DeleteWeakGlobalRef(jni, weak);
    else
        (*jni)->ExceptionClear(jni); /* the OutOfMemoryError is ours, not the program's */
    agent_out_of_memory();
}

void live_cut(void)
{
    /* The wait has a limit because a debugger can suspend a thread in the middle of a sweep. */
    int64_t limit = agent_now() + PATIENCE;
    for (struct shard *shard = shards; shard < shards + SHARDS; shard++) {
        bool has_shard;
        while (!(has_shard = try_take(shard)) && agent_now() < limit)
            sched_yield();
        if (!has_shard) {
            agent_warn("a thread is held up in a sweep; this report lacks some objects' sites");
            continue;
        }
        if (shard->batch) {
            shard->batch->next = set_aside;
            set_aside = shard->batch;
            shard->batch = NULL;
        }
        give_back(shard);
    }
}

void live_visit(JNIEnv *jni, bool (*keep)(JNIEnv *, jweak, struct site *, void *), void *context)
{
    for (struct batch **link = &set_aside; *link;) {
        struct batch *batch = *link;
        size_t kept = 0;
        for (struct record *at = batch->records; at < batch->records + batch->count; at++) {
            if (!is_collected(jni, at->object) && keep(jni, at->object, at->site, context))
                batch->records[kept++] = *at;
            else
                (*jni)->DeleteWeakGlobalRef(jni, at->object);
        }
        batch->count = kept;
        if (kept > 0) {
            *link = resize(batch, kept);
            link = &(*link)->next;
        } else {
            *link = batch->next;
            free(batch);
        }
    }
}
