#include <inttypes.h>

#include "waiting.h"

#define FIRST_PAUSE (SECOND / 100) /* most attaches end within a second */
#define LATER_PAUSE (SECOND / 25)
#define PATIENCE (3 * SECOND)

static char work_name[40];
static int64_t start, expected_length, shown_seconds;
static bool is_interrupted, has_given_up;

void waiting_begin(const char *work, int64_t length)
{
    snprintf(work_name, sizeof work_name, "%s", work);
    start = agent_now();
    expected_length = length;
    shown_seconds = 0;
}

bool waiting_is_interrupted(void)
{
    return is_interrupted || system_interruptions() > 0;
}

void waiting_interrupt(void)
{
    is_interrupted = true;
}

static void update_progress(void)
{
    int64_t seconds = (agent_now() - start) / SECOND;
    if (seconds == shown_seconds || !system_shows_progress())
        return;
    shown_seconds = seconds;
    struct agent_text line = {0};
    agent_appendf(&line, "%s: %" PRId64 " s", work_name, seconds);
    if (seconds * SECOND <= expected_length)
        agent_appendf(&line, " of %" PRId64 " s", expected_length / SECOND);
    agent_appendf(&line, "%s", waiting_is_interrupted() ? ", stopping" : " (Ctrl-C ends it early)");
    show_progress(string_of(&line));
    agent_text_finish(&line);
}

/* Once interrupted, the command waits only for a JVM that still gets processor time. */
static bool is_frozen(const struct jvm *jvm)
{
    static int64_t last_cpu_time, last_progress;
    int64_t cpu_time = process_cpu_time(&jvm->process);
    if (!last_progress || cpu_time != last_cpu_time)
        last_progress = agent_now();
    last_cpu_time = cpu_time;
    return agent_now() - last_progress > PATIENCE;
}

bool waiting_pause(const struct jvm *jvm)
{
    if (has_given_up)
        return false;
    agent_sleep(agent_now() - start < SECOND ? FIRST_PAUSE : LATER_PAUSE);
    update_progress();
    if (system_interruptions() > 1)
        has_given_up =
            !fail("interrupted twice: the agent may still run in JVM %d", jvm->process.pid);
    else if (waiting_is_interrupted() && is_frozen(jvm))
        has_given_up =
            !fail("interrupted, and JVM %d is stopped or does not answer", jvm->process.pid);
    return !has_given_up;
}
