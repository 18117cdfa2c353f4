#include "tool.h"
#include "waiting.h"

/* A JVM of JDK 8 takes the request to load a library only in a form that jcmd cannot send. */
static bool start_jcmd(struct child *tool, const struct jvm *jvm, char *pid, char *command)
{
    if (agent_starts_with(jvm->version, "1.8"))
        return fail("jattach is missing, and JDK 8 needs it (Debian: apt-get install jattach)");
    const char *home = getenv("JAVA_HOME");
    char *program = home && *home ? text_of("%s/bin/jcmd", home) : text_of("jcmd");
    bool ok = child_start(tool, (char *[]){program, pid, command, NULL}) ||
              fail("jattach is missing (Debian: apt-get install jattach), and %s cannot run: %s",
                   program, strerror(errno));
    free(program);
    return ok;
}

/* The arguments are jattach's, with a gap for the pid. The command says the same to jcmd. */
static bool start(struct child *tool, const struct jvm *jvm, char **arguments, char *command)
{
    *tool = (struct child){.output = agent_open_scratch(NULL)};
    if (!tool->output)
        return fail("cannot make a temporary file: %s", strerror(errno));
    char *pid = arguments[1] = text_of("%d", jvm->process.pid);
    bool ok = child_start(tool, arguments) || start_jcmd(tool, jvm, pid, command);
    free(pid);
    return ok;
}

/* jcmd cuts an argument at a space or '=' unless it is in quotes, and has no escapes. */
static void append_quoted(struct agent_text *command, const char *argument)
{
    char quote = strchr(argument, '\'') ? '"' : '\'';
    agent_appendf(command, " %c%s%c", quote, argument, quote);
}

bool tool_load(struct child *tool, const struct jvm *jvm, const char *library, const char *options)
{
    struct agent_text command = {0};
    agent_appendf(&command, "JVMTI.agent_load");
    append_quoted(&command, library);
    append_quoted(&command, options);
    char *arguments[] = {"jattach", NULL, "load", (char *)library, "true", (char *)options, NULL};
    bool ok = start(tool, jvm, arguments, needed(command.bytes));
    agent_text_finish(&command);
    return ok;
}

void tool_finish(struct child *tool, struct agent_text *answer)
{
    child_kill(tool);
    if (tool->output)
        rewind(tool->output);
    read_all(tool->output, answer);
    tool->output = NULL;
}

bool tool_ask(const struct jvm *jvm, const char *command, struct agent_text *answer)
{
    struct child tool;
    char *arguments[] = {"jattach", NULL, "jcmd", (char *)command, NULL};
    bool ok = start(&tool, jvm, arguments, (char *)command);
    while (ok && child_runs(&tool))
        ok = waiting_pause(jvm);
    tool_finish(&tool, answer);
    return ok;
}
