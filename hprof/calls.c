/* A probe can run anywhere, even while a virtual thread is half mounted, so nothing here calls the
 * JVM. Each Java thread has a stack of its own calls, which makes walking the real one needless. */
#include <pthread.h>
#include <stdlib.h>

#include "calls.h"
#include "clock.h"
#include "hprof.h"
#include "instrument.h"
#include "tally.h"

enum {
    EXACT_COUNTERS = 50000,
    FOLDING_NANOS = 100000
};

/* The calls of one method from one trace. */
struct counter {
    const struct trace *caller;
    int32_t frame;
    struct row row;
    struct counter *next; /* in its bucket */
};

struct call {
    struct counter *counter;
    int64_t start;
    int32_t frame;
    bool folded; /* into its caller, whose counter it has */
};

/* A probe may hold a pointer to one whose thread or run has ended. So they are used again but
 * never freed, and a probe checks the tid once it has the lock. */
struct calls {
    pthread_mutex_t lock; /* contended only by a dump */
    jlong tid;
    int muted;
    int64_t clock; /* the time that the thread has used */
    struct trace *root;
    struct call *stack;
    size_t height, capacity;
    struct counter **buckets;
    size_t counters, bucket_count;
    struct calls *next_spare;
};

/* What a thread of the operating system remembers. Virtual threads share their carrier's. */
struct carrier {
    struct clock clock;
    struct calls *calls;
};

static pthread_key_t carrier_key;
static _Atomic bool running, has_folded;

/* Taken before any struct calls' lock. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct agent_table threads; /* of struct calls *, by tid; guarded by lock */
static struct calls *spares;       /* guarded by lock */
static struct agent_table tally;   /* guarded by lock */

static struct counter **bucket_of(const struct calls *calls, const struct trace *caller,
                                  int32_t frame)
{
    uint64_t hash = ((uintptr_t)caller + ((uint64_t)frame << 20)) * UINT64_C(0x9E3779B97F4A7C15);
    return &calls->buckets[(hash >> 32) & (calls->bucket_count - 1)];
}

static void link_counter(struct calls *calls, struct counter *counter)
{
    struct counter **bucket = bucket_of(calls, counter->caller, counter->frame);
    counter->next = *bucket;
    *bucket = counter;
}

static bool grow_buckets(struct calls *calls)
{
    size_t old_count = calls->bucket_count, count = old_count ? 4 * old_count : 16;
    struct counter **old = calls->buckets, **buckets = agent_calloc(count, sizeof(void *));
    if (!buckets)
        return false;
    calls->buckets = buckets;
    calls->bucket_count = count;
    for (size_t i = 0; i < old_count; i++) {
        for (struct counter *counter = old[i], *next; counter; counter = next) {
            next = counter->next;
            link_counter(calls, counter);
        }
    }
    free(old);
    return true;
}

static struct counter *add_counter(struct calls *calls, struct trace *caller, int32_t frame)
{
    int depth = settings.old && settings.depth < 2 ? 2 : settings.depth;
    struct frame *known = frame_numbered(frame); /* not if an earlier run put the probe in */
    struct trace *trace = known ? trace_call(caller, known, depth) : NULL;
    if (!trace || (2 * calls->counters >= calls->bucket_count && !grow_buckets(calls)))
        return NULL;
    struct counter *counter = agent_calloc(1, sizeof *counter);
    if (counter) {
        *counter = (struct counter){caller, frame, .row.trace = trace};
        link_counter(calls, counter);
        calls->counters++;
    }
    return counter;
}

static bool grow_stack(struct calls *calls)
{
    size_t capacity = calls->capacity ? 2 * calls->capacity : 16;
    struct call *stack = reallocarray(calls->stack, capacity, sizeof *stack);
    if (!stack) {
        agent_out_of_memory();
        return false;
    }
    calls->stack = stack;
    calls->capacity = capacity;
    return true;
}

/* A flame graph wants whole stacks, of which a large program has many millions. So the more a
 * thread has, the more time a stack must have taken before it gets new callees. */
static bool should_fold(const struct calls *calls, const struct call *top)
{
    int64_t taken = top->counter->row.inclusive + calls->clock - top->start;
    bool fold = top->counter->row.trace->length >= settings.depth ||
                taken < (int64_t)(calls->counters / EXACT_COUNTERS) * FOLDING_NANOS;
    if (fold && !has_folded) {
        has_folded = true;
        agent_warn("the deepest and briefest calls are drawn as part of their callers");
    }
    return fold;
}

static struct counter *find_counter(const struct calls *calls, struct trace *caller, int32_t frame)
{
    struct counter *counter = calls->bucket_count ? *bucket_of(calls, caller, frame) : NULL;
    while (counter && (counter->caller != caller || counter->frame != frame))
        counter = counter->next;
    return counter;
}

static void enter(struct calls *calls, int32_t frame)
{
    if (calls->height == calls->capacity && !grow_stack(calls))
        return;
    const struct call *top = calls->height ? &calls->stack[calls->height - 1] : NULL;
    struct trace *caller = top ? top->counter->row.trace : calls->root;
    bool folded = top && top->folded;
    struct counter *counter = folded ? NULL : find_counter(calls, caller, frame);
    if (!counter) {
        folded = folded || (top && settings.flame && should_fold(calls, top));
        counter = folded ? top->counter : add_counter(calls, caller, frame);
    }
    if (counter)
        calls->stack[calls->height++] = (struct call){counter, calls->clock, frame, folded};
}

static void pop(struct calls *calls)
{
    const struct call *call = &calls->stack[--calls->height];
    if (!call->folded) {
        call->counter->row.count++;
        call->counter->row.inclusive += calls->clock - call->start;
    }
}

/* The calls above this one have ended unseen: no probe sees an exception leave a constructor's
 * super() call, or runs once the stack has overflowed. False if the frame has no call. */
static bool return_to(struct calls *calls, int32_t frame)
{
    size_t height = calls->height;
    while (height > 0 && calls->stack[height - 1].frame != frame)
        height--;
    while (height > 0 && calls->height > height)
        pop(calls);
    return height > 0;
}

static struct calls *find(jlong tid)
{
    pthread_mutex_lock(&lock);
    struct calls **entry = agent_table_find(&threads, &tid, sizeof tid);
    struct calls *calls = entry ? *entry : NULL;
    pthread_mutex_unlock(&lock);
    return calls;
}

static bool lock_if_owned(struct calls *calls, jlong tid)
{
    if (!calls)
        return false;
    pthread_mutex_lock(&calls->lock);
    if (calls->tid == tid)
        return true;
    pthread_mutex_unlock(&calls->lock);
    return false;
}

static struct carrier *current_carrier(void)
{
    struct carrier *carrier = pthread_getspecific(carrier_key);
    if (!carrier && (carrier = agent_calloc(1, sizeof *carrier))) {
        clock_lap(&carrier->clock);
        pthread_setspecific(carrier_key, carrier);
    }
    return carrier;
}

static void JNICALL record(JNIEnv *jni, jclass hook, jlong tid, jint event)
{
    struct carrier *carrier = running && tid ? current_carrier() : NULL;
    if (!carrier)
        return;
    int64_t lap = clock_lap(&carrier->clock);
    if (!lock_if_owned(carrier->calls, tid) && !lock_if_owned(carrier->calls = find(tid), tid))
        return;
    struct calls *calls = carrier->calls;
    if (!calls->muted) {
        calls->clock += lap;
        if (calls->height > 0)
            calls->stack[calls->height - 1].counter->row.weight += lap;
        if (event % CALL_EVENTS == CALL_ENTERED)
            enter(calls, event / CALL_EVENTS);
        else if (return_to(calls, event / CALL_EVENTS) && event % CALL_EVENTS == CALL_LEFT)
            pop(calls);
    }
    pthread_mutex_unlock(&calls->lock);
}

static void JNICALL mute(JNIEnv *jni, jclass hook, jlong tid, jboolean muted)
{
    struct calls *calls = find(tid);
    if (lock_if_owned(calls, tid)) {
        calls->muted += muted ? 1 : -(calls->muted > 0);
        pthread_mutex_unlock(&calls->lock);
    }
}

/* Moves a thread's numbers to the tally. Both locks are held. */
static void collect(struct calls *calls, bool forget)
{
    for (size_t i = 0; i < calls->bucket_count; i++) {
        for (struct counter *counter = calls->buckets[i], *next; counter; counter = next) {
            next = counter->next;
            if (counter->row.count || counter->row.weight)
                tally_add(&tally, &counter->row);
            counter->row = (struct row){.trace = counter->row.trace};
            if (forget)
                free(counter);
        }
    }
}

static void retire(struct calls **entry)
{
    struct calls *calls = *entry;
    agent_table_remove(&threads, entry);
    pthread_mutex_lock(&calls->lock);
    collect(calls, true);
    free(calls->buckets);
    free(calls->stack);
    calls->buckets = NULL;
    calls->stack = NULL;
    calls->height = calls->capacity = calls->counters = calls->bucket_count = 0;
    calls->tid = calls->muted = 0;
    pthread_mutex_unlock(&calls->lock);
    calls->next_spare = spares;
    spares = calls;
}

void calls_add_thread(jlong tid, uint32_t serial)
{
    pthread_mutex_lock(&lock);
    if (!spares && (spares = agent_calloc(1, sizeof *spares)))
        pthread_mutex_init(&spares->lock, NULL);
    struct calls **entry = spares ? agent_table_put(&threads, &tid, sizeof tid, sizeof(void *)) : 0;
    if (entry && !*entry) {
        struct calls *calls = *entry = spares;
        spares = calls->next_spare;
        pthread_mutex_lock(&calls->lock);
        calls->tid = tid;
        calls->root = trace_empty(serial);
        pthread_mutex_unlock(&calls->lock);
    }
    pthread_mutex_unlock(&lock);
}

void calls_remove_thread(jlong tid)
{
    pthread_mutex_lock(&lock);
    struct calls **entry = agent_table_find(&threads, &tid, sizeof tid);
    if (entry)
        retire(entry);
    pthread_mutex_unlock(&lock);
}

struct agent_table calls_take(void)
{
    pthread_mutex_lock(&lock);
    for (struct calls **at = agent_table_first(&threads); at; at = agent_table_next(at)) {
        pthread_mutex_lock(&(*at)->lock);
        collect(*at, false);
        pthread_mutex_unlock(&(*at)->lock);
    }
    struct agent_table taken = tally_take(&tally);
    pthread_mutex_unlock(&lock);
    return taken;
}

bool calls_start(JNIEnv *jni, jclass hook)
{
    static const JNINativeMethod natives[] = {
        {"record", "(JI)V", (void *)record},
        {"mute", "(JZ)V", (void *)mute},
    };
    static bool bound;
    if (!bound) {
        if (pthread_key_create(&carrier_key, free) != 0)
            return agent_fail("Cannot make a thread-local key");
        bound = instrument_register_natives(jni, hook, natives, sizeof natives / sizeof *natives);
    }
    jfieldID timed = bound ? (*jni)->GetStaticFieldID(jni, hook, "timed", "Z") : NULL;
    if (timed)
        (*jni)->SetStaticBooleanField(jni, hook, timed, JNI_TRUE);
    running = agent_check_jni(jni, "switch the hook class on") && timed;
    return running;
}

void calls_stop(void)
{
    running = has_folded = false;
    pthread_mutex_lock(&lock);
    for (struct calls **first; (first = agent_table_first(&threads));)
        retire(first);
    agent_table_finish(&tally);
    pthread_mutex_unlock(&lock);
}
