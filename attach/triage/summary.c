#include "rules.h"

#define BUSY_CORES 0.5

enum {
    MOST_LINES_OF_FINDINGS = 16 /* so that the summary fits a screen of 24 */
};

static void write_totals(struct agent_text *out, const struct evidence *evidence)
{
    const struct witness *witnesses = evidence->witnesses;
    const struct samples *cpu = &witnesses[CPU].samples, *allocated = &witnesses[ALLOCATED].samples;
    struct pauses pauses = pauses_in(evidence);
    if (witnesses[CPU].has_reported)
        agent_appendf(out, "CPU %.1f cores. ", samples_threads(cpu, samples_total(cpu)));
    if (witnesses[BLOCKED].has_reported && witnesses[PARKED].has_reported)
        agent_appendf(out, "At locks %.1f threads. ", threads_at_locks(evidence));
    if (witnesses[ALLOCATED].has_reported)
        agent_appendf(out, "Allocation %.0f MB/s. ",
                      samples_rate(allocated, samples_total(allocated)) / 1e6);
    if (witnesses[PAUSES].has_reported)
        agent_appendf(out, "GC %.1f%%, longest %.0f ms.", 100 * pauses.share,
                      (double)pauses.longest / 1e6);
    agent_appendf(out, "\n\n");
}

static size_t count_lines(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

static void write_command(struct agent_text *out, const struct evidence *evidence, const char *rest)
{
    agent_line(out, "     %s %d %s", evidence->program, evidence->jvm->process.pid, rest);
}

static void write_findings(struct agent_text *out, const struct evidence *evidence,
                           const struct findings *findings)
{
    size_t shown = 0;
    for (size_t lines = 0; shown < findings->count; shown++) {
        const struct finding *finding = &findings->items[shown];
        lines += count_lines(string_of(&finding->lines)) + 2;
        if (lines > MOST_LINES_OF_FINDINGS)
            break;
        agent_appendf(out, "%zu. %s", shown + 1, string_of(&finding->lines));
        agent_line(out, "   To see %s:", finding->next_shows);
        write_command(out, evidence, finding->next);
    }
    if (shown < findings->count)
        agent_line(out, "And %zu more of less weight.", findings->count - shown);
}

static void write_all_clear(struct agent_text *out, const struct evidence *evidence,
                            bool has_seen_all)
{
    const struct samples *cpu = &evidence->witnesses[CPU].samples;
    agent_line(out, "Nothing stands out%s.", has_seen_all ? "" : " in what could be seen");
    if (samples_threads(cpu, samples_total(cpu)) >= BUSY_CORES) {
        agent_line(out, "   To see how the CPU time is spread:");
        write_command(out, evidence, "cpuSampler duration=30s,file=cpu.html");
    }
    long version = strtol(evidence->jvm->version, NULL, 10);
    if (version >= FIRST_JDK_WITH_VIRTUAL_THREADS && version < FIRST_JDK_FOR_PARKERS) {
        agent_line(out, "   To see parked virtual threads too, at the cost of a new warm-up:");
        write_command(out, evidence, "parkers duration=10s");
    }
    agent_line(out, "   To see where threads sleep, or wait for input and output:");
    write_command(out, evidence, "cpuSampler mode=wall,duration=10s,file=wall.html");
}

/* The method of the program's own that has used the most CPU time, or NULL. */
static const char *busiest_method(const struct evidence *evidence)
{
    const char *method = NULL;
    int64_t most = 0;
    struct agent_table places = {0};
    places_gather(&places, &evidence->witnesses[CPU].samples, NULL);
    for (struct place *place = agent_table_first(&places); place; place = agent_table_next(place)) {
        const struct frame *own = &place->example->frames[place->own];
        if (place->amount > most && is_programs_own(own)) {
            most = place->amount;
            method = own->method;
        }
    }
    agent_table_finish(&places);
    return method;
}

/* A triage adds up all calls, and so cannot see a fault that only a few of them have. */
static void write_single_calls(struct agent_text *out, const struct evidence *evidence,
                               const struct findings *findings)
{
    const char *method = findings->count > 0 ? findings->items[0].method : NULL;
    method = method ? method : busiest_method(evidence);
    char *commands[] = {command_at("slowCalls", "duration=30s", method),
                        command_at("callWatch", "max=10", method)};
    agent_line(out, "If only some calls of a method are slow, or give a wrong result:");
    for (int i = 0; i < 2; i++) {
        write_command(out, evidence, commands[i]);
        free(commands[i]);
    }
}

/* With the first error that each agent gave. */
void summary_write_unseen(struct agent_text *out, const struct evidence *evidence)
{
    for (int i = 0; i < WITNESSES; i++) {
        const struct witness *witness = &evidence->witnesses[i];
        const char *error = strstr(string_of(&witness->answer.err), "ERROR: ");
        const char *reason = error ? error + strlen("ERROR: ") : "No report came.";
        if (witness->has_reported)
            continue;
        if (agent_starts_with(reason, "Already running"))
            agent_line(out, "Not seen: %s. %s is running already.", witness->subject,
                       witness->agent);
        else
            agent_line(out, "Not seen: %s. %.*s", witness->subject, (int)strcspn(reason, "\n"),
                       reason);
    }
}

void summary_write(struct agent_text *out, const struct evidence *evidence)
{
    const struct jvm *jvm = evidence->jvm;
    const struct witness *witnesses = evidence->witnesses;
    int64_t length = 0;
    bool has_seen_all = true;
    for (int i = 0; i < WITNESSES; i++) {
        length = witnesses[i].samples.length > length ? witnesses[i].samples.length : length;
        has_seen_all &= witnesses[i].has_reported;
    }
    agent_line(out, "JVM %d, %s, JDK %s, for %.0f s", jvm->process.pid, jvm->main_class,
               jvm->version, (double)length / SECOND);
    write_totals(out, evidence);

    struct findings findings = {0};
    find_deadlocks(&findings, evidence);
    find_waits(&findings, evidence);
    find_work(&findings, evidence);
    findings_sort(&findings);
    write_findings(out, evidence, &findings);
    if (findings.count == 0)
        write_all_clear(out, evidence, has_seen_all);
    write_single_calls(out, evidence, &findings);
    findings_finish(&findings);
    summary_write_unseen(out, evidence);
}
