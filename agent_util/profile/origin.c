/* Where a profile came from: the run in force, and its JVM. */
#include <stdlib.h>
#include <string.h>

#include "jvm/internal.h"
#include "profile/internal.h"

/* Adds a property up to the first of the characters `ends`. JVMTI sees only the properties that the
 * JVM and its launcher set, so not java.version. */
static void append_property(struct agent_text *out, const char *name, const char *ends)
{
    jvmtiEnv *jvmti = agent_own_env;
    char *value = NULL;
    if ((*jvmti)->GetSystemProperty(jvmti, name, &value) == JVMTI_ERROR_NONE)
        agent_append(out, value, strcspn(value, ends));
    agent_release(jvmti, value);
}

void agent_origin_init(struct agent_origin *origin)
{
    int64_t length = agent_report_since() ? agent_now() - agent_report_since() : 0;
    struct agent_text main_class = {0}, jdk = {0};
    if (agent_own_env) {
        /* The rest of the command is the program's arguments, which may hold secrets. */
        append_property(&main_class, "sun.java.command", " ");
        agent_appendf(&jdk, "%d (", agent_java_version(agent_own_env));
        append_property(&jdk, "java.vm.name", "");
        agent_appendf(&jdk, " ");
        append_property(&jdk, "java.vm.version", "");
        agent_appendf(&jdk, ")");
    }
    *origin = (struct agent_origin){
        .agent = agent_name,
        .options = agent_typed_options(),
        .pid = agent_pid(),
        .main_class = main_class.bytes,
        .jdk = jdk.bytes,
        .time = agent_wall_time() - length,
        .length = length,
    };
}

void agent_origin_finish(struct agent_origin *origin)
{
    free((void *)origin->main_class);
    free((void *)origin->jdk);
}
