/* Which objects are still alive? Each has a weak global reference, which the collector clears. A
 * weak reference takes a sixth of the time and memory that a tag does.
 *
 * The references are kept in batches. A thread that needs an empty batch takes the earliest one
 * that a collection has passed over, and sweeps out the cleared references. So most references are
 * looked at once, memory grows only with the objects that are not yet collected, and a thread that
 * allocates fast also does its share of the sweeping. Batches of survivors are kept apart, and
 * swept as more join them. */
#include <stdlib.h>

#include "tracking.h"

enum {
    SHARD_BITS = 6,
    SHARDS = 1 << SHARD_BITS,
    CAPACITY = 256,
    CROWDED = CAPACITY * 3 / 4
};

#define PATIENCE INT64_C(5000000000)

struct batch {
    struct batch *next;
    unsigned count;
    unsigned pauses; /* when it joined its queue */
    struct record {
        jweak object;
        struct site *site;
    } records[CAPACITY];
};

struct queue {
    struct batch *first, *last;
};

/* An allocating thread never waits for a shard: it takes the next that is free. */
static struct shard {
    _Alignas(64) atomic_bool is_taken;
    struct batch *batch; /* for the thread that took the shard */
} shards[SHARDS];

static atomic_uint pauses;

/* Guards the rest. Its holder never calls the JVM. */
static struct agent_mutex lock = AGENT_MUTEX_INIT;
static struct queue young, old, set_aside;
static int cuts_under_way;

void JNICALL live_on_pause(jvmtiEnv *env)
{
    pauses++;
}

static void append(struct queue *queue, struct batch *first, struct batch *last)
{
    if (!first)
        return;
    last->next = NULL;
    *(queue->first ? &queue->last->next : &queue->first) = first;
    queue->last = last;
}

static void put(struct queue *queue, struct batch *batch)
{
    batch->pauses = pauses;
    agent_lock(&lock);
    append(queue, batch, batch);
    agent_unlock(&lock);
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

static void sweep(JNIEnv *jni, struct batch *batch, allocation_visitor *keep, void *context)
{
    unsigned kept = 0;
    for (struct record *at = batch->records; at < batch->records + batch->count; at++) {
        if (!is_collected(jni, at->object) &&
            (!keep || keep(jni, at->object, &at->site->shown, context))) {
            batch->records[kept++] = *at;
        } else {
            (*jni)->DeleteWeakGlobalRef(jni, at->object);
            sites_release(at->site);
        }
    }
    batch->count = kept;
}

/* The first batch, swept. NULL if there is none that a collection may have changed. */
static struct batch *take_swept(JNIEnv *jni, struct queue *queue)
{
    agent_lock(&lock);
    struct batch *batch = queue->first;
    if (batch && batch->pauses != pauses && !cuts_under_way)
        queue->first = batch->next;
    else
        batch = NULL;
    agent_unlock(&lock);
    if (batch)
        sweep(jni, batch, NULL, NULL);
    return batch;
}

/* Sweeps a young batch to make room in it. If that batch stays crowded with survivors, it joins the
 * old batches, and up to two old batches are swept instead. NULL if memory ran out. */
static struct batch *batch_with_room(JNIEnv *jni)
{
    struct batch *batch = take_swept(jni, &young);
    for (int tries = 0; batch && batch->count > CROWDED; tries++) {
        put(&old, batch);
        batch = tries < 2 ? take_swept(jni, &old) : NULL;
    }
    if (!batch && (batch = malloc(sizeof *batch)))
        batch->count = 0;
    return batch;
}

static bool try_take(struct shard *shard)
{
    return !atomic_exchange_explicit(&shard->is_taken, true, memory_order_acquire);
}

static void give_back(struct shard *shard)
{
    atomic_store_explicit(&shard->is_taken, false, memory_order_release);
}

/* A thread comes back to the same shard, which is then in its processor's cache. */
static struct shard *take_a_shard(JNIEnv *jni)
{
    uint64_t own = (uintptr_t)jni * SPREAD >> (64 - SHARD_BITS);
    for (unsigned tries = 0;; tries++) {
        struct shard *shard = &shards[(own + tries) % SHARDS];
        if (try_take(shard))
            return shard;
        if (tries >= SHARDS)
            agent_sleep(0);
    }
}

static bool store(JNIEnv *jni, struct record record)
{
    struct shard *shard = take_a_shard(jni);
    struct batch *batch = shard->batch ? shard->batch : batch_with_room(jni);
    shard->batch = batch;
    if (batch)
        batch->records[batch->count++] = record;
    if (batch && batch->count == CAPACITY) {
        put(&young, batch);
        shard->batch = NULL;
    }
    give_back(shard);
    return batch != NULL;
}

void live_add(JNIEnv *jni, jobject object, struct site *site)
{
    if (tracking.counts_only) {
        sites_release(site);
        return;
    }
    jweak weak = (*jni)->NewWeakGlobalRef(jni, object);
    if (weak && store(jni, (struct record){weak, site}))
        return;
    if (weak)
        (*jni)->DeleteWeakGlobalRef(jni, weak);
    else
        (*jni)->ExceptionClear(jni); /* the OutOfMemoryError is ours, not the program's */
    agent_out_of_memory();
}

/* The wait has a limit because a debugger can suspend a thread in the middle of a sweep. */
static void cut_shards(struct queue *taken)
{
    int64_t limit = agent_now() + PATIENCE;
    for (struct shard *shard = shards; shard < shards + SHARDS; shard++) {
        bool has_shard;
        while (!(has_shard = try_take(shard)) && agent_now() < limit)
            agent_sleep(0);
        if (!has_shard) {
            agent_warn("a thread is held up in a sweep; this report lacks some objects' sites");
            continue;
        }
        append(taken, shard->batch, shard->batch);
        shard->batch = NULL;
        give_back(shard);
    }
}

/* Takes every batch that is not set aside. */
static struct queue cut(void)
{
    struct queue taken = {0};
    agent_lock(&lock);
    /* While this is set, no batch may move from a queue to a shard that has already been cut. */
    cuts_under_way++;
    agent_unlock(&lock);
    cut_shards(&taken);
    agent_lock(&lock);
    append(&taken, young.first, young.last);
    append(&taken, old.first, old.last);
    young = old = (struct queue){0};
    cuts_under_way--;
    agent_unlock(&lock);
    return taken;
}

static void put_all(struct queue *queue, struct queue batches)
{
    agent_lock(&lock);
    append(queue, batches.first, batches.last);
    agent_unlock(&lock);
}

void live_cut(void)
{
    put_all(&set_aside, cut());
}

/* Returns the batches that are left, packed. */
static struct queue sweep_all(JNIEnv *jni, struct queue batches, allocation_visitor *keep,
                              void *context)
{
    struct queue kept = {0};
    for (struct batch *batch = batches.first, *next; batch; batch = next) {
        next = batch->next;
        sweep(jni, batch, keep, context);
        while (kept.first && kept.last->count < CAPACITY && batch->count > 0)
            kept.last->records[kept.last->count++] = batch->records[--batch->count];
        if (batch->count > 0)
            append(&kept, batch, batch);
        else
            free(batch);
    }
    return kept;
}

void live_visit(JNIEnv *jni, allocation_visitor *keep, void *context)
{
    agent_lock(&lock);
    struct queue batches = set_aside;
    set_aside = (struct queue){0};
    agent_unlock(&lock);
    put_all(&set_aside, sweep_all(jni, batches, keep, context));
}

void allocations_visit(JNIEnv *jni, allocation_visitor *keep, void *context)
{
    put_all(&young, sweep_all(jni, cut(), keep, context));
    live_visit(jni, keep, context);
}

void live_count_and_add(JNIEnv *jni, struct site *site, jobject object, jlong size)
{
    if (!site)
        return;
    if (!tracking.weight && sites_is_usual(site, size)) {
        site->usual++;
    } else {
        double weight = tracking.weight ? tracking.weight(size) : 1;
        site->parts += (int64_t)(weight * WHOLE);
        site->bytes += (int64_t)(weight * (double)size);
    }
    live_add(jni, object, site);
}
