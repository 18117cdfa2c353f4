/* Runs the agents of a triage. */
#include <inttypes.h>

#include "../waiting.h"
#include "evidence.h"

/* With these options, no agent forces a collection or walks the heap. */
static const struct witness witnesses[WITNESSES] = {
    [BLOCKED] = {"waiters", "quiet", .subject = "Time blocked on monitors"},
    [ALLOCATED] = {"heapTracker", "live=n,sample=512k,depth=64", .subject = "Allocated bytes"},
    [PAUSES] = {"gctest", "quiet,format=json", .subject = "GC pauses"},
    [CPU] = {"cpuSampler", "interval=20ms", .subject = "CPU time"},
    [PARKED] = {"parkers", "", .subject = "Time parked"},
    [THREADS] = {"threadViewer", "virtual=n", .subject = "Deadlocks"},
};

/* parkers changes one class. When an attached agent first does that, an older JVM drops all its
 * compiled code, and the service has to warm up again. There cpuSampler stands in for parkers, in
 * the second half of the time. */
enum {
    FIRST_JDK_FOR_PARKERS = 25
};
static const struct witness sampled_parks = {"cpuSampler", "mode=wall,interval=20ms",
                                             .subject = "Time parked"};

struct watch {
    struct jvm *jvm;
    struct evidence *evidence;
    int64_t duration;
    struct visit visits[WITNESSES];
    int count; /* of the visits that have begun */
};

static bool writes_pprof(enum witness_kind kind)
{
    return kind != PAUSES && kind != THREADS;
}

/* No triage.pprof is ever written: a visit with an answer keeps the agent's file in memory. */
static bool begin_next(struct watch *watch)
{
    enum witness_kind kind = watch->count++;
    struct witness *witness = &watch->evidence->witnesses[kind];
    bool has_half = watch->evidence->samples_parks && (kind == CPU || kind == PARKED);
    int64_t milliseconds = watch->duration / (has_half ? 2 : 1) / 1000000;
    struct agent_text options = {0};
    agent_appendf(&options, "%s", witness->options);
    if (kind != THREADS)
        agent_appendf(&options, "%sduration=%" PRId64 "ms", options.size > 0 ? "," : "",
                      milliseconds);
    if (writes_pprof(kind))
        agent_appendf(&options, ",file=triage.pprof");

    struct visit *visit = &watch->visits[kind];
    *visit = (struct visit){watch->jvm, .answer = &witness->answer};
    bool ok = library_choose(&visit->library, watch->jvm, witness->agent) &&
              visit_begin(visit, string_of(&options));
    if (ok && visit->library.must_be_brought) /* a second use of the agent needs no second copy */
        jvm_note_file(watch->jvm, visit->library.path, true);
    agent_text_finish(&options);
    return ok;
}

/* Takes what each agent has said. Returns whether any visit is still under way. */
static bool poll_all(struct watch *watch)
{
    bool is_any_under_way = false;
    for (int i = 0; i < watch->count; i++)
        is_any_under_way |= visit_poll(&watch->visits[i]);
    return is_any_under_way;
}

/* The JVM loads one agent at a time, cpuSampler has one mode at a time, and a deadlock is best
 * looked for at the end. */
static bool may_begin_next(struct watch *watch)
{
    struct visit *latest = &watch->visits[watch->count - 1];
    bool is_loading = visit_is_loading(latest), is_any_under_way = poll_all(watch);
    if (watch->count == PARKED && watch->evidence->samples_parks)
        return latest->is_over;
    return watch->count >= THREADS ? !is_any_under_way : !is_loading;
}

static void end_visit(struct watch *watch, enum witness_kind kind)
{
    struct witness *witness = &watch->evidence->witnesses[kind];
    witness->has_reported = visit_end(&watch->visits[kind]) == DONE;
    if (witness->has_reported && writes_pprof(kind))
        witness->has_reported = samples_read(&witness->samples, &witness->answer.file);
    if (kind == PARKED && watch->evidence->samples_parks)
        keep_only_parks(&witness->samples);
}

bool watch_jvm(struct jvm *jvm, int64_t duration, struct evidence *evidence)
{
    memcpy(evidence->witnesses, witnesses, sizeof witnesses);
    evidence->samples_parks = strtol(jvm->version, NULL, 10) < FIRST_JDK_FOR_PARKERS;
    if (evidence->samples_parks)
        evidence->witnesses[PARKED] = sampled_parks;

    struct watch watch = {.jvm = jvm, .evidence = evidence, .duration = duration};
    bool ok = true;
    waiting_begin("triage", duration);
    while (ok && watch.count < WITNESSES && !waiting_is_interrupted()) {
        ok = begin_next(&watch);
        while (ok && !may_begin_next(&watch))
            ok = waiting_pause(jvm);
        ok = ok && !visit_got_no_answer(&watch.visits[watch.count - 1]);
    }
    if (!ok)
        waiting_interrupt(); /* stops the agents that did start */
    while (poll_all(&watch) && waiting_pause(jvm))
        ;
    for (int i = 0; i < watch.count; i++)
        end_visit(&watch, i);
    return ok;
}
