#include "running.h"
#include "visit.h"
#include "waiting.h"

/* Looks at one agent's answer, and may change the status. Returns whether the answer is shown. */
typedef bool answer_filter(const char *agent, struct answer *answer, enum exit_status *status);

/* Gives one option to each agent that the JVM has loaded. */
static enum exit_status visit_all(struct jvm *jvm, const char *option, answer_filter *is_shown)
{
    if (!library_list_loaded(jvm))
        return FAILED;
    enum exit_status worst = DONE;
    bool has_shown = false;
    for (void *file = agent_table_first(&jvm->files); file && !waiting_is_interrupted();
         file = agent_table_next(file)) {
        if (!library_is_agent(jvm, file))
            continue;
        struct answer answer = {0};
        struct visit visit = {jvm, .answer = &answer};
        library_at(&visit.library, agent_table_key(file));
        char *agent = text_of("%s", visit.library.agent);
        enum exit_status status = visit_run(&visit, option);
        if (is_shown(agent, &answer, &status)) {
            has_shown = true;
            print(AGENT_STDERR, &answer.err);
            status = print(AGENT_STDOUT, &answer.out) ? status : FAILED;
        }
        worst = status == DONE ? worst : status;
        answer_finish(&answer);
        free(agent);
    }
    struct agent_text none = {0};
    if (!has_shown && worst == DONE && !waiting_is_interrupted())
        agent_line(&none, "No agent runs in JVM %d.", jvm->process.pid);
    return print(AGENT_STDOUT, &none) ? worst : FAILED;
}

static bool is_at_work(const char *agent, struct answer *answer, enum exit_status *status)
{
    return !strstr(string_of(&answer->out), ": not running\n");
}

static bool has_stopped(const char *agent, struct answer *answer, enum exit_status *status)
{
    if (strstr(string_of(&answer->err), "ERROR: Not running")) {
        *status = DONE;
        return false;
    }
    if (*status == DONE)
        agent_line(&answer->err, "%s: stopped", agent);
    return true;
}

enum exit_status running_show(struct jvm *jvm)
{
    return visit_all(jvm, "status", is_at_work);
}

enum exit_status running_stop(struct jvm *jvm)
{
    return visit_all(jvm, "stop", has_stopped);
}
