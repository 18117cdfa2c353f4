/* parkers names the class of what a thread waits for, and counts the waits. A sample of elapsed
 * time has only its stack, from which both must be guessed. */
#include "rules.h"

static bool is_parked(const struct sample *sample)
{
    return strstr(sample->frames[0].method, ".Unsafe.park");
}

/* The innermost frame of one of these classes tells what the thread waits for. A queue or a pool
 * waits on a Condition, or else has Queue in its name. */
static const char *type_of(const struct sample *sample)
{
    static const char *const types[] = {
        "java.util.concurrent.locks.AbstractQueuedSynchronizer$ConditionObject",
        "java.util.concurrent.locks.ReentrantLock",
        "java.util.concurrent.locks.ReentrantReadWriteLock",
        "java.util.concurrent.locks.StampedLock",
        "java.util.concurrent.Semaphore",
        "java.util.concurrent.CountDownLatch",
        "java.util.concurrent.FutureTask",
        "java.util.concurrent.CompletableFuture",
        "java.util.concurrent.SynchronousQueue",
    };
    for (size_t at = 0; at < sample->depth && !is_outside_jdk(&sample->frames[at]); at++) {
        for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
            if (agent_starts_with(sample->frames[at].method, types[i]))
                return types[i];
        }
    }
    return "";
}

/* Notes each method in which some thread did anything but park. */
static void find_busy_methods(struct agent_table *busy, const struct samples *samples)
{
    for (size_t i = 0; i < samples->count; i++) {
        const struct sample *sample = &samples->items[i];
        for (size_t at = 0; at < sample->depth && !is_parked(sample); at++) {
            const char *method = sample->frames[at].method;
            agent_table_put(busy, method, strlen(method), sizeof(bool));
        }
    }
}

void keep_only_parks(struct samples *samples)
{
    struct agent_table busy = {0};
    find_busy_methods(&busy, samples);
    size_t kept = 0;
    for (size_t i = 0; i < samples->count; i++) {
        struct sample sample = samples->items[i];
        sample.type = type_of(&sample);
        /* Waits end where others are at work in the same method. Each sample then counts as one. */
        const char *method = sample.frames[own_frame(sample.frames, sample.depth)].method;
        if (!agent_table_find(&busy, method, strlen(method)))
            sample.count = 0;
        if (is_parked(&sample) && is_held_up(&sample))
            samples->items[kept++] = sample;
        else
            free(sample.frames);
    }
    samples->count = kept;
    agent_table_finish(&busy);
}
