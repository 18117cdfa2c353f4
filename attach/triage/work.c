/* Work that one method causes: CPU time, garbage, and the collector's pauses. A busy service uses
 * much of each, so a method stands out only with a large amount that is also a large share. */
#include <inttypes.h>

#include "rules.h"

#define LEAST_CORES 0.25
#define LEAST_BYTES_A_SECOND 100e6
#define LEAST_SHARE (1.0 / 3)
/* A container may get only a part of a core. Less then counts too, if it is most of all. */
#define LEAST_CORES_IF_MOST 0.1
#define MOST (2.0 / 3)
#define LEAST_PAUSED 0.1

/* A field of gctest's summary in JSON. */
static int64_t json_number(const char *json, const char *key)
{
    const char *found = strstr(json, key);
    return found ? strtoll(found + strlen(key), NULL, 10) : 0;
}

struct pauses pauses_in(const struct evidence *evidence)
{
    const char *json = string_of(&evidence->witnesses[PAUSES].answer.out);
    int64_t total = json_number(json, "\"total_ns\":"),
            elapsed = json_number(json, "\"elapsed_ns\":");
    return (struct pauses){json_number(json, "\"pauses\":"), json_number(json, "\"longest_ns\":"),
                           elapsed > 0 ? (double)total / (double)elapsed : 0};
}

/* The kernel's work on sockets and on waking threads is what any busy server pays. */
static bool computes(const struct sample *sample)
{
    static const char *const in_the_kernel[] = {
        "sun.nio.ch.",
        "java.net.Socket",
        "io.netty.channel.epoll.",
        "io.netty.channel.unix.",
        "jdk.internal.misc.Unsafe.park",
        "jdk.internal.misc.Unsafe.unpark",
        "sun.misc.Unsafe.park",
        "sun.misc.Unsafe.unpark",
        NULL,
    };
    const char *method = sample->frames[0].method;
    return !starts_with_any(method, in_the_kernel) && !is_remark(method);
}

/* Removes the CPU time of the allocating method and of its caller, and returns that time. The JIT
 * often inlines the method, and in code from before the attach a sample then lands in the caller.
 */
static int64_t take_cpu_time(struct agent_table *hot, const struct place *garbage)
{
    int64_t time = 0;
    for (size_t i = garbage->own; i <= garbage->own + 1 && i < garbage->example->depth; i++) {
        const char *method = garbage->example->frames[i].method;
        struct place *place = agent_table_find(hot, method, strlen(method));
        if (place) {
            time += place->amount;
            agent_table_remove(hot, place);
        }
    }
    return time;
}

static void add_garbage(struct findings *findings, const struct evidence *evidence,
                        struct agent_table *hot)
{
    const struct samples *samples = &evidence->witnesses[ALLOCATED].samples;
    const struct samples *cpu = &evidence->witnesses[CPU].samples;
    double total = (double)samples_total(samples), paused = pauses_in(evidence).share;
    struct agent_table places = {0};
    places_gather(&places, samples, NULL);
    for (struct place *place = agent_table_first(&places); place; place = agent_table_next(place)) {
        double rate = samples_rate(samples, place->amount), share = (double)place->amount / total;
        if (rate < LEAST_BYTES_A_SECOND || share < LEAST_SHARE)
            continue;
        double cores = samples_threads(cpu, take_cpu_time(hot, place));
        char *next =
            command_under("heapTracker", "live=n,sample=512k,duration=30s,file=garbage.html",
                          agent_table_key(place));
        struct finding *finding =
            findings_add(findings, cores + paused, next, "its types and callers");
        agent_line(&finding->lines, "Garbage: %.0f MB/s such as %s, %.0f%% of all, and %.1f cores",
                   rate / 1e6, place->example->type, 100 * share, cores);
        finding_add_place(finding, place);
    }
    agent_table_finish(&places);
}

/* The JIT is busy after a start, and must not hide the method that uses most of the rest. */
static int64_t time_of_java_threads(const struct samples *samples)
{
    static const char *const of_the_jvm[] = {"[JIT compiler]", "[garbage collector]",
                                             "[other work of the JVM]", NULL};
    int64_t time = 0;
    for (size_t i = 0; i < samples->count; i++) {
        if (!starts_with_any(samples->items[i].frames[0].method, of_the_jvm))
            time += samples->items[i].amount;
    }
    return time;
}

static void add_hot_methods(struct findings *findings, const struct samples *samples,
                            const struct agent_table *hot, double least_share)
{
    double total = (double)time_of_java_threads(samples);
    for (struct place *place = agent_table_first(hot); place; place = agent_table_next(place)) {
        double cores = samples_threads(samples, place->amount);
        double share = (double)place->amount / total;
        if (cores < (share < MOST ? LEAST_CORES : LEAST_CORES_IF_MOST) || share < least_share)
            continue;
        char *next =
            command_under("cpuSampler", "duration=30s,file=cpu.html", agent_table_key(place));
        struct finding *finding =
            findings_add(findings, cores, next, "its callers and what it calls");
        agent_line(&finding->lines, "CPU: %.1f cores, %.0f%% of all that Java threads use", cores,
                   100 * share);
        finding_add_place(finding, place);
    }
}

static void add_pauses(struct findings *findings, struct pauses pauses)
{
    if (pauses.share < LEAST_PAUSED)
        return;
    struct finding *finding = findings_add(findings, pauses.share, text_of("heapViewer max=20"),
                                           "what fills the heap, at the cost of one more pause");
    agent_line(&finding->lines,
               "GC: the program stands still for %.0f%% of the time, in %" PRId64 " pauses",
               100 * pauses.share, pauses.count);
}

void find_work(struct findings *findings, const struct evidence *evidence)
{
    const struct samples *cpu = &evidence->witnesses[CPU].samples;
    size_t count_before = findings->count;
    struct agent_table hot = {0};
    places_gather(&hot, cpu, computes);
    add_garbage(findings, evidence, &hot);
    add_hot_methods(findings, cpu, &hot, LEAST_SHARE);
    agent_table_finish(&hot);
    if (findings->count == count_before) { /* a loop may spread its time over several methods */
        places_gather_callers(&hot, cpu, computes);
        add_hot_methods(findings, cpu, &hot, MOST);
        agent_table_finish(&hot);
    }
    add_pauses(findings, pauses_in(evidence));
}
