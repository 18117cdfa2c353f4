#include <stdlib.h>

#include "calls.h"
#include "pauses.h"

/* A stack's values, and those that a call keeps for the stack until the call turns out slow. */
enum {
    ELAPSED, /* outside the collector's pauses */
    PAUSED,
    VALUES
};

struct sample {
    struct agent_stack *stack; /* held */
    int64_t values[VALUES];
};

/* A call that is under way, and has been sampled. */
struct call {
    int slot;
    int64_t began, watch_id;
    int64_t charged_until;
    struct agent_table samples; /* by stack */
    struct sample *latest;
    char *thread;
};

struct settings settings;
struct slots *slots;
struct agent_stack_table *call_stacks;

/* Guards what follows, and keeps a sweep apart from a report. Its holder never calls the JVM. */
static struct agent_mutex lock = AGENT_MUTEX_INIT;
static struct agent_table calls; /* by slot */
static int64_t slow[WATCH_MAX_POINTS];
static struct listed_call *slowest; /* the longest first, with room for one more than max= */
static size_t slowest_count;

static void remove_call(struct call *call)
{
    for (struct sample *s = agent_table_first(&call->samples); s; s = agent_table_next(s))
        agent_stack_release(s->stack);
    agent_table_finish(&call->samples);
    free(call->thread);
    agent_table_remove(&calls, call);
}

/* NULL if the slot has no samples, or only those of an earlier call. */
static struct call *find_call(int slot, int64_t began)
{
    struct call *call = agent_table_find(&calls, &slot, sizeof slot);
    if (!call || call->began == began)
        return call;
    remove_call(call);
    return NULL;
}

static struct call *find_or_add_call(int slot, int64_t began)
{
    struct call *call = find_call(slot, began);
    if (!call && (call = agent_table_put(&calls, &slot, sizeof slot, sizeof *call)))
        *call = (struct call){slot, began, slots->watch[slot], .charged_until = began};
    return call;
}

/* The time since the sample before is shared between the two. A pause does not delay a thread that
 * is waiting both before and after the pause, so such a pause counts as waiting. */
static void charge(struct call *call, struct sample *sample, int64_t now, bool is_still_waiting)
{
    if (now <= call->charged_until)
        return;
    struct sample *earlier = call->latest ? call->latest : sample;
    int64_t paused = is_still_waiting ? 0 : pauses_between(call->charged_until, now);
    int64_t elapsed = now - call->charged_until - paused;
    earlier->values[PAUSED] += paused;
    earlier->values[ELAPSED] += elapsed / 2;
    sample->values[ELAPSED] += elapsed - elapsed / 2;
    call->charged_until = now;
}

static struct sample *sample_of(struct call *call, struct agent_stack *stack)
{
    struct sample *sample = agent_table_put(&call->samples, &stack, sizeof(void *), sizeof *sample);
    if (sample && !sample->stack)
        sample->stack = agent_stack_share(stack);
    return sample;
}

void calls_add_sample(int slot, int64_t began, int64_t now, struct agent_stack *stack, char *thread)
{
    agent_lock(&lock);
    struct call *call = stack && slots->began[slot] == began ? find_or_add_call(slot, began) : NULL;
    struct sample *sample = call ? sample_of(call, stack) : NULL;
    if (sample) {
        charge(call, sample, now, sample == call->latest && strcmp(stack->label, "RUNNABLE") != 0);
        call->latest = sample;
    }
    if (call && !call->thread)
        call->thread = thread;
    else
        free(thread);
    agent_unlock(&lock);
    agent_stack_release(stack);
}

void calls_drop_fast(void)
{
    agent_lock(&lock);
    for (struct call *call = agent_table_first(&calls), *next; call; call = next) {
        next = agent_table_next(call);
        if (slots->began[call->slot] != call->began)
            remove_call(call);
    }
    agent_unlock(&lock);
}

void calls_sweep(void)
{
    agent_lock(&lock);
    agent_stack_table_sweep(call_stacks);
    agent_unlock(&lock);
}

void calls_keep(int slot, int64_t began, int64_t ended, struct agent_stack *unsampled)
{
    agent_lock(&lock);
    struct call *call = slot == NO_ROOM ? NULL : find_call(slot, began);
    if (call && call->latest) {
        charge(call, call->latest, ended, false);
        /* A sample can come after the hook has read the time of the end, and so charge too much. */
        call->latest->values[ELAPSED] -= call->charged_until - ended;
        for (struct sample *s = agent_table_first(&call->samples); s; s = agent_table_next(s)) {
            agent_stack_count(s->stack, ELAPSED, s->values[ELAPSED]);
            agent_stack_count(s->stack, PAUSED, s->values[PAUSED]);
        }
        remove_call(call);
    } else {
        int64_t paused = pauses_between(began, ended);
        agent_stack_count(unsampled, ELAPSED, ended - began - paused);
        agent_stack_count(unsampled, PAUSED, paused);
    }
    if (slot != NO_ROOM) /* so that a sample which is being taken finds the call ended */
        slots->began[slot] = 0;
    agent_unlock(&lock);
}

void calls_count(struct listed_call call, int point)
{
    agent_lock(&lock);
    slow[point]++;
    if (call.thread) {
        size_t place = slowest_count++;
        for (; place > 0 && slowest[place - 1].duration < call.duration; place--)
            slowest[place] = slowest[place - 1];
        slowest[place] = call;
    }
    if (slowest_count > (size_t)settings.max)
        free(slowest[--slowest_count].thread);
    agent_unlock(&lock);
}

static void add_shares(struct findings *findings, struct agent_stack *stack,
                       const int64_t values[VALUES], bool is_unfinished)
{
    for (int i = 0; i < VALUES; i++) {
        if (values[i] <= 0 || !agent_grow(&findings->shares, &findings->share_room,
                                          findings->share_count + 1, sizeof *findings->shares))
            continue;
        const char *state = i == PAUSED ? "[garbage collection]" : stack->label;
        findings->shares[findings->share_count++] =
            (struct share){agent_stack_share(stack), state, values[i], is_unfinished};
    }
}

/* A call that has taken long enough is slow, however it goes on. */
static void add_running(struct findings *findings, struct call *call, int64_t now)
{
    const struct watch *watch = watch_of((int32_t)call->watch_id);
    int64_t duration = now - call->began;
    if (!watch || !call->latest || duration < settings.slower ||
        slots->began[call->slot] != call->began ||
        !agent_grow(&findings->running, &findings->running_room, findings->running_count + 1,
                    sizeof *findings->running))
        return;
    findings->running[findings->running_count++] = (struct listed_call){
        watch->point, agent_strdup(call->thread ? call->thread : ""), agent_wall_time() - duration,
        duration, agent_stack_share(call->latest->stack)};
    charge(call, call->latest, now, false);
    for (struct sample *s = agent_table_first(&call->samples); s; s = agent_table_next(s)) {
        add_shares(findings, s->stack, s->values, true);
        if (agent_is_delta())
            s->values[ELAPSED] = s->values[PAUSED] = 0;
    }
}

static void forget_slow_calls(void)
{
    memset(slow, 0, sizeof slow);
    while (slowest_count > 0)
        free(slowest[--slowest_count].thread);
}

static int longest_first(const void *left, const void *right)
{
    const struct listed_call *a = left, *b = right;
    return AGENT_DESCENDING(a->duration, b->duration);
}

struct findings calls_take(int64_t now)
{
    struct findings findings = {.slowest = agent_calloc(settings.max + 1, sizeof *slowest)};
    agent_lock(&lock);
    memcpy(findings.slow, slow, sizeof slow);
    for (size_t i = 0; findings.slowest && i < slowest_count; i++) {
        findings.slowest[findings.slowest_count++] = slowest[i];
        findings.slowest[i].thread = agent_strdup(slowest[i].thread);
    }
    for (struct agent_stack *s = NULL; (s = agent_stack_next(call_stacks, s));)
        add_shares(&findings, s,
                   (int64_t[]){agent_stack_take(s, ELAPSED), agent_stack_take(s, PAUSED)}, false);
    for (struct call *call = agent_table_first(&calls); call; call = agent_table_next(call))
        add_running(&findings, call, now);
    if (agent_is_delta())
        forget_slow_calls();
    agent_unlock(&lock);
    if (findings.running)
        qsort(findings.running, findings.running_count, sizeof *findings.running, longest_first);
    return findings;
}

static void free_list(struct listed_call *list, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        free(list[i].thread);
        agent_stack_release(list[i].stack);
    }
    free(list);
}

void findings_finish(struct findings *findings)
{
    free_list(findings->slowest, findings->slowest_count);
    free_list(findings->running, findings->running_count);
    for (size_t i = 0; i < findings->share_count; i++)
        agent_stack_release(findings->shares[i].stack);
    free(findings->shares);
}

/* A probe can outlast the run, so the slots' memory is never given back. */
bool calls_start(void)
{
    if (slots)
        agent_clear_reserved(slots, sizeof *slots);
    else if (!(slots = agent_reserve(sizeof *slots)))
        return agent_fail("No address space for the table of calls");
    slowest = agent_calloc(settings.max + 1, sizeof *slowest);
    call_stacks = agent_stack_table_create(50000);
    return slowest && call_stacks;
}

void calls_stop(void)
{
    for (struct call *call; (call = agent_table_first(&calls));)
        remove_call(call);
    forget_slow_calls();
    free(slowest);
    agent_stack_table_destroy(call_stacks);
    slowest = NULL;
    call_stacks = NULL;
}
