/* A probe can run anywhere, even while a virtual thread is half mounted, so nothing here calls the
 * JVM. Each Java thread has a stack of its own calls, which makes walking the real one needless.
 * The counters belong to the carrier, so that a virtual thread takes little memory. */
#include <stdatomic.h>
#include <stdlib.h>

#include "clock.h"
#include "cpu.h"
#include "instrument.h"
#include "options.h"
#include "output/tally.h"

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
    struct counter *counter; /* belongs to the carrier that the thread last ran on */
    struct trace *trace;
    int64_t start;
    int32_t frame;
    bool folded; /* counted as part of its caller, whose counter and trace it shares */
};

/* A Java thread's. While it is a carrier's `calls`, that carrier's lock guards it. */
struct calls {
    jlong tid;
    int muted;
    int64_t clock; /* the time that the thread has used */
    struct trace *root;
    struct call *stack;
    size_t height, capacity;
    struct carrier *carrier; /* the carrier that the thread last ran on; NULL at first */
    uint64_t life;           /* that carrier's `life` at the time */
};

/* A thread of the operating system. These are used again but never freed. */
struct carrier {
    atomic_bool is_locked; /* contended only by a dump, or by a thread that moves away */
    struct clock clock;
    struct calls *calls;
    struct counter **buckets;
    size_t counters, bucket_count;
    uint64_t life; /* one more each time that its counters are freed */
    struct carrier *next, *next_spare;
};

static agent_key carrier_key;
static _Atomic bool running, has_folded;

/* Taken before any carrier's lock, and guards the rest. */
static struct agent_mutex lock = AGENT_MUTEX_INIT;
static struct agent_table threads; /* of struct calls, by tid */
static struct carrier *carriers, *spares;
static struct agent_table tally;

/* A spin lock. A mutex would take twice the atomic operations, and each call has two events. */
static void lock_carrier(struct carrier *carrier)
{
    while (atomic_exchange_explicit(&carrier->is_locked, true, memory_order_acquire))
        agent_sleep(0);
}

static void unlock_carrier(struct carrier *carrier)
{
    atomic_store_explicit(&carrier->is_locked, false, memory_order_release);
}

static struct counter **bucket_of(const struct carrier *carrier, const struct trace *caller,
                                  int32_t frame)
{
    uint64_t hash = ((uintptr_t)caller + ((uint64_t)frame << 20)) * UINT64_C(0x9E3779B97F4A7C15);
    return &carrier->buckets[(hash >> 32) & (carrier->bucket_count - 1)];
}

static void link_counter(struct carrier *carrier, struct counter *counter)
{
    struct counter **bucket = bucket_of(carrier, counter->caller, counter->frame);
    counter->next = *bucket;
    *bucket = counter;
}

static bool grow_buckets(struct carrier *carrier)
{
    size_t old_count = carrier->bucket_count, count = old_count ? 4 * old_count : 16;
    struct counter **old = carrier->buckets, **buckets = agent_calloc(count, sizeof(void *));
    if (!buckets)
        return false;
    carrier->buckets = buckets;
    carrier->bucket_count = count;
    for (size_t i = 0; i < old_count; i++) {
        for (struct counter *counter = old[i], *next; counter; counter = next) {
            next = counter->next;
            link_counter(carrier, counter);
        }
    }
    free(old);
    return true;
}

static struct counter *add_counter(struct carrier *carrier, struct trace *caller, int32_t frame)
{
    int depth = settings.old && settings.depth < 2 ? 2 : settings.depth;
    struct frame *known = frame_numbered(frame); /* not if an earlier run put the probe in */
    struct trace *trace = known ? trace_call(caller, known, depth) : NULL;
    if (!trace || (2 * carrier->counters >= carrier->bucket_count && !grow_buckets(carrier)))
        return NULL;
    struct counter *counter = agent_calloc(1, sizeof *counter);
    if (counter) {
        *counter = (struct counter){caller, frame, .row.trace = trace};
        link_counter(carrier, counter);
        carrier->counters++;
    }
    return counter;
}

/* Should a new call be counted as part of its caller? A flame graph wants whole stacks, and a large
 * program has many millions of those. So the more counters a carrier has, the more time a stack
 * must have taken before its callees get counters of their own. */
static bool should_fold(const struct calls *calls, const struct call *top)
{
    int64_t taken = top->counter->row.inclusive + calls->clock - top->start;
    bool fold = top->counter->row.trace->length >= settings.depth ||
                taken < (int64_t)(calls->carrier->counters / EXACT_COUNTERS) * FOLDING_NANOS;
    if (fold && !has_folded) {
        has_folded = true;
        agent_warn("the deepest and briefest calls are drawn as part of their callers");
    }
    return fold;
}

static struct counter *find_counter(const struct carrier *carrier, struct trace *caller,
                                    int32_t frame)
{
    struct counter *counter = carrier->bucket_count ? *bucket_of(carrier, caller, frame) : NULL;
    while (counter && (counter->caller != caller || counter->frame != frame))
        counter = counter->next;
    return counter;
}

static void enter(struct calls *calls, int32_t frame)
{
    if (calls->height == calls->capacity &&
        !agent_grow(&calls->stack, &calls->capacity, calls->height + 1, sizeof *calls->stack))
        return;
    bool has_top = calls->height > 0;
    const struct call *top = has_top ? &calls->stack[calls->height - 1] : NULL;
    struct trace *caller = has_top ? top->trace : calls->root;
    bool folded = has_top && top->folded;
    struct counter *counter = folded ? NULL : find_counter(calls->carrier, caller, frame);
    if (!counter) {
        folded = folded || (has_top && settings.flame && should_fold(calls, top));
        counter = folded ? top->counter : add_counter(calls->carrier, caller, frame);
    }
    if (counter)
        calls->stack[calls->height++] =
            (struct call){counter, counter->row.trace, calls->clock, frame, folded};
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

/* Leads each call to a counter of the carrier that the thread has come to. */
static void take_counters(struct calls *calls, struct carrier *carrier)
{
    for (size_t i = 0; i < calls->height; i++) {
        struct call *call = &calls->stack[i];
        struct trace *caller = i > 0 ? call[-1].trace : calls->root;
        call->counter =
            call->folded ? call[-1].counter : find_counter(carrier, caller, call->frame);
        if (!call->counter && !(call->counter = add_counter(carrier, caller, call->frame)))
            calls->height = i;
    }
}

/* Takes the calls from the carrier that had them. The main lock is held. */
static void dismount(struct calls *calls)
{
    if (!calls->carrier)
        return;
    lock_carrier(calls->carrier);
    if (calls->carrier->calls == calls)
        calls->carrier->calls = NULL;
    unlock_carrier(calls->carrier);
}

/* The carrier runs another thread than at its last event. */
static struct calls *switch_calls(struct carrier *carrier, jlong tid)
{
    unlock_carrier(carrier);
    agent_lock(&lock);
    struct calls *calls = agent_table_find(&threads, &tid, sizeof tid);
    bool moves = calls && (calls->carrier != carrier || calls->life != carrier->life);
    if (moves) {
        dismount(calls);
        calls->carrier = carrier;
        calls->life = carrier->life;
    }
    lock_carrier(carrier);
    agent_unlock(&lock);
    if (moves)
        take_counters(calls, carrier);
    return carrier->calls = calls;
}

/* Locks the carrier, and returns the calls of the thread that it runs, or NULL. */
static struct calls *lock_calls(struct carrier *carrier, jlong tid)
{
    lock_carrier(carrier);
    struct calls *calls = carrier->calls;
    return calls && calls->tid == tid ? calls : switch_calls(carrier, tid);
}

/* Moves a carrier's numbers to the tally. The main lock is held. */
static void collect(struct carrier *carrier, bool forget)
{
    lock_carrier(carrier);
    for (size_t i = 0; i < carrier->bucket_count; i++) {
        for (struct counter *counter = carrier->buckets[i], *next; counter; counter = next) {
            next = counter->next;
            if (counter->row.count || counter->row.weight)
                tally_add(&tally, &counter->row);
            counter->row = (struct row){.trace = counter->row.trace};
            if (forget)
                free(counter);
        }
    }
    if (forget) {
        free(carrier->buckets);
        carrier->buckets = NULL;
        carrier->calls = NULL;
        carrier->counters = carrier->bucket_count = 0;
        carrier->life++;
    }
    unlock_carrier(carrier);
}

static void on_carrier_end(void *ended)
{
    struct carrier *carrier = ended;
    agent_lock(&lock);
    collect(carrier, true);
    carrier->next_spare = spares;
    spares = carrier;
    agent_unlock(&lock);
}

static struct carrier *current_carrier(void)
{
    struct carrier *carrier = agent_key_get(carrier_key);
    if (carrier)
        return carrier;
    agent_lock(&lock);
    if ((carrier = spares)) {
        spares = carrier->next_spare;
    } else if ((carrier = agent_calloc(1, sizeof *carrier))) {
        carrier->next = carriers;
        carriers = carrier;
    }
    agent_unlock(&lock);
    if (carrier) {
        carrier->clock = (struct clock){0};
        clock_lap(&carrier->clock);
        agent_key_set(carrier_key, carrier);
    }
    return carrier;
}

static void JNICALL record(JNIEnv *jni, jclass hook, jlong tid, jint event)
{
    struct carrier *carrier = running && tid ? current_carrier() : NULL;
    if (!carrier)
        return;
    int64_t lap = clock_lap(&carrier->clock);
    struct calls *calls = lock_calls(carrier, tid);
    if (calls && !calls->muted) {
        calls->clock += lap;
        if (calls->height > 0)
            calls->stack[calls->height - 1].counter->row.weight += lap;
        if (event % CALL_EVENTS == CALL_ENTERED)
            enter(calls, event / CALL_EVENTS);
        else if (return_to(calls, event / CALL_EVENTS) && event % CALL_EVENTS == CALL_LEFT)
            pop(calls);
    }
    unlock_carrier(carrier);
}

static void JNICALL mute(JNIEnv *jni, jclass hook, jlong tid, jboolean muted)
{
    struct carrier *carrier = current_carrier();
    if (!carrier)
        return;
    struct calls *calls = lock_calls(carrier, tid);
    if (calls)
        calls->muted += muted ? 1 : -(calls->muted > 0);
    unlock_carrier(carrier);
}

/* The main lock is held. */
static void retire(struct calls *calls)
{
    dismount(calls);
    free(calls->stack);
    agent_table_remove(&threads, calls);
}

void calls_add_thread(jlong tid, uint32_t serial)
{
    agent_lock(&lock);
    struct calls *calls = agent_table_put(&threads, &tid, sizeof tid, sizeof *calls);
    if (calls && !calls->root)
        *calls = (struct calls){.tid = tid, .root = trace_empty(serial)};
    agent_unlock(&lock);
}

void calls_remove_thread(jlong tid)
{
    agent_lock(&lock);
    struct calls *calls = agent_table_find(&threads, &tid, sizeof tid);
    if (calls)
        retire(calls);
    agent_unlock(&lock);
}

struct agent_table calls_take(void)
{
    agent_lock(&lock);
    for (struct carrier *carrier = carriers; carrier; carrier = carrier->next)
        collect(carrier, false);
    struct agent_table taken = tally_take(&tally);
    agent_unlock(&lock);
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
        if (!agent_key_create(&carrier_key, on_carrier_end))
            return agent_fail("Cannot make a thread-local key");
        clock_calibrate();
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
    agent_lock(&lock);
    for (struct calls *first; (first = agent_table_first(&threads));)
        retire(first);
    for (struct carrier *carrier = carriers; carrier; carrier = carrier->next)
        collect(carrier, true);
    agent_table_finish(&tally);
    agent_unlock(&lock);
}
