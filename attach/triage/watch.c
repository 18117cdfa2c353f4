/* Runs the agents of a triage. */
#include <inttypes.h>

#include "../waiting.h"
#include "evidence.h"

#define MILLISECOND (SECOND / 1000)
#define LONGEST_INTERVAL (50 * MILLISECOND)
#define LEAST_SAMPLES 50

/* With these options, no agent forces a collection or walks the heap. */
static const struct witness witnesses[WITNESSES] = {
    [THREADS] = {"threadViewer", "virtual=n", .subject = "Deadlocks"},
    [BLOCKED] = {"waiters", "quiet", .subject = "Time blocked on monitors"},
    [ALLOCATED] = {"heapTracker", "live=n,sample=512k,depth=64", .subject = "Allocated bytes"},
    [PAUSES] = {"gctest", "quiet,format=json", .subject = "GC pauses"},
    [CPU] = {"cpuSampler", "", .subject = "CPU time"},
    [PARKED] = {"parkers", "", .subject = "Time parked"},
};

/* Stands in for parkers. */
static const struct witness sampled_parks = {"cpuSampler", "mode=wall", .subject = "Time parked"};

struct watch {
    struct jvm *jvm;
    struct evidence *evidence;
    int64_t duration;
    struct visit visits[WITNESSES];
    int count;          /* of the visits that have begun */
    bool samples_parks; /* with cpuSampler, in place of parkers */
};

/* Only parkers sees a virtual thread that is parked. But parkers takes a stack at every park, which
 * a busy server notices, and before JDK 25 its start makes the JVM drop all compiled code. The
 * JDK starts the thread named here along with the program's first virtual thread. */
static bool needs_parkers(const struct evidence *evidence)
{
    const char *threads = string_of(&evidence->witnesses[THREADS].answer.out);
    return strtol(evidence->jvm->version, NULL, 10) >= FIRST_JDK_FOR_PARKERS &&
           (!*threads || strstr(threads, "\"VirtualThread-unblocker\""));
}

static bool writes_pprof(enum witness_kind kind)
{
    return kind != PAUSES && kind != THREADS;
}

/* Each sample of elapsed time stops the JVM for a moment, which a busy service notices. */
static int64_t sampling_interval(int64_t duration)
{
    return duration / LEAST_SAMPLES < LONGEST_INTERVAL ? duration / LEAST_SAMPLES
                                                       : LONGEST_INTERVAL;
}

/* The witness's own options, and those that depend on the triage's length. */
static char *options_for(const struct watch *watch, enum witness_kind kind)
{
    const struct witness *witness = &watch->evidence->witnesses[kind];
    int64_t duration = watch->duration / (kind == CPU || kind == PARKED ? 2 : 1);
    struct agent_text out = {0};
    agent_appendf(&out, "%s", witness->options);
    if (kind != THREADS)
        agent_appendf(&out, "%sduration=%" PRId64 "ms", out.size > 0 ? "," : "",
                      duration / MILLISECOND);
    if (kind == PARKED && watch->samples_parks)
        agent_appendf(&out, ",interval=%" PRId64 "ms", sampling_interval(duration) / MILLISECOND);
    return needed(out.bytes);
}

/* No triage.pprof is ever written: a visit with an answer keeps the agent's file in memory. */
static bool begin_next(struct watch *watch)
{
    enum witness_kind kind = watch->count++;
    if (kind == PARKED && !needs_parkers(watch->evidence)) {
        watch->samples_parks = true;
        watch->evidence->witnesses[PARKED] = sampled_parks;
    }
    struct witness *witness = &watch->evidence->witnesses[kind];
    witness->all_options = options_for(watch, kind);
    char *options =
        text_of("%s%s", witness->all_options, writes_pprof(kind) ? ",file=triage.pprof" : "");
    struct visit *visit = &watch->visits[kind];
    *visit = (struct visit){watch->jvm, .answer = &witness->answer};
    bool ok =
        library_choose(&visit->library, watch->jvm, witness->agent) && visit_begin(visit, options);
    if (ok && visit->library.must_be_brought) /* a second use of the agent needs no second copy */
        jvm_note_file(watch->jvm, visit->library.path, true);
    free(options);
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

/* The JVM loads one agent at a time. threadViewer must have ended, so that its pause is in no
 * measurement. CPU time has the first half of the triage, and parked time the second. */
static bool may_begin_next(struct watch *watch)
{
    enum witness_kind kind = watch->count - 1;
    struct visit *latest = &watch->visits[kind];
    bool is_loading = visit_is_loading(latest);
    poll_all(watch);
    return kind == THREADS || kind == CPU ? latest->is_over : !is_loading;
}

static void end_visit(struct watch *watch, enum witness_kind kind)
{
    struct witness *witness = &watch->evidence->witnesses[kind];
    witness->has_reported = visit_end(&watch->visits[kind]) == DONE;
    if (witness->has_reported && writes_pprof(kind))
        witness->has_reported = samples_read(&witness->samples, &witness->answer.file);
    if (kind == PARKED && watch->samples_parks)
        keep_only_parks(&witness->samples);
}

bool watch_jvm(struct jvm *jvm, int64_t duration, struct evidence *evidence)
{
    memcpy(evidence->witnesses, witnesses, sizeof witnesses);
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
