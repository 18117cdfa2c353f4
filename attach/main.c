/* jvmti-attach: starts an agent in a running JVM, shows what the agent says, and exits with the
 * agent's status. README.md has a map of the files. */
#include "catalog.h"
#include "running.h"
#include "triage/triage.h"
#include "visit.h"

static const char *program; /* as the user has typed it */

static const char usage[] =
    "Usage: jvmti-attach [TARGET AGENT [OPTIONS]]\n"
    "\n"
    "  jvmti-attach                             list the JVMs and the agents\n"
    "  jvmti-attach 1234 triage                 look for ten seconds, and say what stands out\n"
    "  jvmti-attach 1234 heapViewer max=10      one report\n"
    "  jvmti-attach 1234 mtrace duration=30s    wait, and show the report; Ctrl-C ends it early\n"
    "  jvmti-attach 1234 mtrace                 start, and leave it running\n"
    "  jvmti-attach 1234 mtrace stop            show its report, and stop it\n"
    "  jvmti-attach 1234 status                 name the agents that run there\n"
    "  jvmti-attach 1234 stop                   stop them all\n"
    "  jvmti-attach help mtrace                 the agent's options\n"
    "\n"
    "TARGET is a process id, or text that is in one JVM's main class or jar.\n"
    "AGENT is a name or the path of a library. Exit status: 0 done, 1 failed, 2 bad usage.\n";

static enum exit_status show_usage(enum exit_status status)
{
    agent_write(status == DONE ? AGENT_STDOUT : AGENT_STDERR, usage, strlen(usage));
    return status;
}

static enum exit_status list(void)
{
    struct agent_text out = {0};
    jvm_list(&out);
    agent_appendf(&out, "\nType jvmti-attach PID and one of these, or jvmti-attach help:\n");
    agent_line(&out, "  %-19s %s", "triage", "Why is it slow? Start here");
    catalog_list(&out);
    return print(AGENT_STDOUT, &out) ? DONE : FAILED;
}

static enum exit_status run_agent(struct jvm *jvm, const char *agent, const char *options)
{
    struct visit visit = {.jvm = jvm};
    if (!library_choose(&visit.library, jvm, agent)) {
        library_finish(&visit.library);
        return FAILED;
    }
    char *name = text_of("%s", visit.library.agent);
    agent_name = name; /* for agent_util's messages about the files that the courier writes */
    enum exit_status status = visit_run(&visit, options);
    agent_name = "attach";
    free(name);
    return status;
}

static enum exit_status run_in(struct jvm *jvm, const char *command, const char *options)
{
    bool is_status = agent_same_word(command, "status"), is_stop = agent_same_word(command, "stop");
    if ((is_status || is_stop) && options[strspn(options, ", \t\r\n")]) {
        fail("%s is for all agents, and takes nothing more. For one agent, put its name first",
             command);
        return BAD_USAGE;
    }
    if (is_status || is_stop)
        return is_status ? running_show(jvm) : running_stop(jvm);
    if (agent_same_word(command, "triage"))
        return triage_run(jvm, program, options);
    return run_agent(jvm, command, options);
}

/* The words are the command or agent, and then options. As in -agentlib:, the first options may
 * follow the agent after an '='. */
static enum exit_status run(const char *target, char **words)
{
    char *file = agent_real_path(words[0]), *first = file ? NULL : strchr(words[0], '=');
    free(file);
    struct agent_text options = {0};
    if (first) {
        *first = '\0';
        agent_appendf(&options, "%s", first + 1);
    }
    for (char **word = words + 1; *word; word++)
        agent_appendf(&options, "%s%s", options.size > 0 ? "," : "", *word);

    struct jvm jvm;
    enum exit_status status = jvm_find(&jvm, target);
    if (status == DONE)
        status = run_in(&jvm, agent_trim(words[0]), string_of(&options));
    jvm_close(&jvm);
    agent_text_finish(&options);
    return status;
}

int main(int argc, char **argv)
{
    agent_name = "attach";
    system_begin(argc, argv);
    program = argv[0];
    const char *first = argc > 1 ? agent_trim(argv[1]) : "list";
    bool is_help =
        agent_same_word(first, "help") || strcmp(first, "--help") == 0 || strcmp(first, "-h") == 0;
    if (argc <= 2 && agent_same_word(first, "list"))
        return list();
    if (is_help && argc == 3 && agent_same_word(argv[2], "triage"))
        return triage_help();
    if (is_help && argc == 3)
        return catalog_help(argv[2]);
    if (is_help || argc == 2)
        return show_usage(is_help ? DONE : BAD_USAGE);
    return run(first, argv + 2);
}
