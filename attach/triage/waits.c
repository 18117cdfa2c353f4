/* Threads that are held up: blocked on a monitor, or parked. Most parked threads only have nothing
 * to do. parkers leaves out those of the pools that it knows, and the tests here the rest. */
#include "rules.h"

/* How many threads must wait at one method, on average. One thread that waits for a future or a
 * latch is usual: many a main method does. */
#define LEAST_AT_A_LOCK 0.5
#define LEAST_AT_A_RESOURCE 1.5
/* When a fault takes all the cores, a thread can lose its core while it holds a lock. The locks
 * inside a server then have waiters too, which are an effect and not the cause. */
#define WEIGHT_INSIDE_A_LIBRARY 0.25

enum {
    CALLS_IN_A_TASK = 3
};

static bool waits_for_lock(const struct sample *sample)
{
    return strstr(sample->type, "Lock") && !strstr(sample->type, "Condition");
}

static bool has_any(const char *text, const char *const *parts)
{
    while (*parts && !strstr(text, *parts))
        parts++;
    return *parts != NULL;
}

static bool has_frame(const struct sample *sample, const char *const *parts)
{
    for (size_t i = 0; i < sample->depth; i++) {
        if (has_any(sample->frames[i].method, parts))
            return true;
    }
    return false;
}

/* A permit, a result, room in a queue or something from a pool, but not the next task. */
static bool waits_for_resource(const struct sample *sample)
{
    static const char *const types[] = {"Semaphore", "Future", "CountDownLatch", NULL};
    static const char *const calls[] = {"Queue.put",   "Deque.put",   "Queue.offer",
                                        "Deque.offer", "Pool.borrow", ".getConnection",
                                        NULL};
    return !waits_for_lock(sample) && (has_any(sample->type, types) || has_frame(sample, calls));
}

bool is_held_up(const struct sample *sample)
{
    return waits_for_lock(sample) || waits_for_resource(sample);
}

/* Is the thread at work on a task or a request of the program's, and not in a loop of its own? */
static bool is_in_a_task(const struct sample *sample)
{
    static const char *const runners[] = {".runWorker", "VirtualThread.run", NULL};
    int calls = 0;
    for (size_t i = 0; i < sample->depth; i++)
        calls += is_outside_jdk(&sample->frames[i]);
    return is_programs_own(&sample->frames[own_frame(sample->frames, sample->depth)]) &&
           (calls >= CALLS_IN_A_TASK || has_frame(sample, runners));
}

/* Workers whose own loop sleeps on a semaphore or a latch until they are needed. Such a wait has a
 * time limit, or else lasts through the triage. */
static bool is_standing_by(const struct place *place, const struct samples *samples)
{
    static const char *const signals[] = {"Semaphore", "CountDownLatch", NULL};
    static const char *const timed[] = {"LockSupport.parkNanos", NULL};
    bool lasts = place->count <= place->amount / (samples->length / 2 + 1);
    return has_any(place->example->type, signals) && !is_in_a_task(place->example) &&
           (lasts || has_frame(place->example, timed));
}

/* "a Semaphore" for java.util.concurrent.Semaphore$NonfairSync. Another class keeps its name. */
static char *short_name(const char *type)
{
    if (!agent_starts_with(type, "java.util.concurrent."))
        return text_of("%s", type);
    const char *name = strrchr(type, '.') + 1;
    if (strstr(name, "Condition") || strstr(name, "Queue"))
        return text_of("a queue or a pool");
    return text_of("a %.*s", (int)strcspn(name, "$"), name);
}

static void describe(struct finding *finding, const char *heading, double threads,
                     const struct place *place)
{
    char *name = short_name(place->example->type);
    agent_line(&finding->lines, "%s: %.1f threads at a time wait for %s", heading, threads, name);
    finding_add_place(finding, place);
    free(name);
}

static void add_locks(struct findings *findings, const struct samples *samples,
                      bool (*test)(const struct sample *sample), const char *heading)
{
    struct agent_table places = {0};
    places_gather(&places, samples, test);
    for (struct place *place = agent_table_first(&places); place; place = agent_table_next(place)) {
        const char *method = agent_table_key(place);
        double threads = samples_threads(samples, place->amount);
        bool is_own = is_programs_own(&place->example->frames[place->own]);
        double weight = is_own ? threads : threads * WEIGHT_INSIDE_A_LIBRARY;
        if (weight < LEAST_AT_A_LOCK ||
            agent_table_find(&findings->deadlocked, method, strlen(method)))
            continue;
        struct finding *finding =
            findings_add(findings, weight, text_of("threadViewer"), "the thread that holds it");
        describe(finding, heading, threads, place);
    }
    agent_table_finish(&places);
}

static void add_resources(struct findings *findings, const struct samples *samples)
{
    struct agent_table places = {0};
    places_gather(&places, samples, waits_for_resource);
    for (struct place *place = agent_table_first(&places); place; place = agent_table_next(place)) {
        double threads = samples_threads(samples, place->amount);
        if (threads < LEAST_AT_A_RESOURCE || is_standing_by(place, samples))
            continue;
        char *next = text_of("cpuSampler mode=wall,duration=10s,file=wall.html");
        struct finding *finding =
            findings_add(findings, threads, next, "what the others do meanwhile");
        describe(finding, "Waiting", threads, place);
    }
    agent_table_finish(&places);
}

void find_waits(struct findings *findings, const struct evidence *evidence)
{
    add_locks(findings, &evidence->witnesses[BLOCKED].samples, NULL, "Monitor");
    add_locks(findings, &evidence->witnesses[PARKED].samples, waits_for_lock, "Lock");
    add_resources(findings, &evidence->witnesses[PARKED].samples);
}

double threads_at_locks(const struct evidence *evidence)
{
    const struct samples *blocked = &evidence->witnesses[BLOCKED].samples;
    const struct samples *parked = &evidence->witnesses[PARKED].samples;
    double threads = samples_threads(blocked, samples_total(blocked));
    for (size_t i = 0; i < parked->count; i++) {
        if (waits_for_lock(&parked->items[i]))
            threads += samples_threads(parked, parked->items[i].amount);
    }
    return threads;
}
