#include <jni.h>

#include "catalog.h"
#include "system/system.h"

const struct catalog_entry *catalog_entry(const char *typed)
{
    for (const struct catalog_entry *entry = catalog; entry->name; entry++) {
        if (agent_same_word(typed, entry->name))
            return entry;
    }
    return NULL;
}

void catalog_list(struct agent_text *out)
{
    for (const struct catalog_entry *entry = catalog; entry->name; entry++)
        agent_line(out, "  %-19s %s", entry->name, entry->question);
}

bool is_library_path(const char *typed)
{
    return agent_has_extension(typed, LIBRARY_SUFFIX);
}

/* The real path of DIRECTORY/MIDDLE/libNAME.so, or NULL if there is no such file. */
static char *library_in(const char *directory, const char *middle, const char *name)
{
    char *path = text_of("%s/%s/" LIBRARY_PREFIX "%s" LIBRARY_SUFFIX, directory, middle, name);
    char *real = agent_real_path(path);
    free(path);
    return real;
}

char *catalog_find(const char *typed)
{
    if (is_library_path(typed))
        return agent_real_path(typed);
    const char *name = catalog_entry(typed) ? catalog_entry(typed)->name : typed;
    char *program = needed(system_own_path());
    char *top = text_of("%.*s..", (int)(file_name_of(program) - program), program);
    const char *build = getenv("AGENTS_BUILD") ? getenv("AGENTS_BUILD") : top;
    /* A build, a release archive for Unix and one for Windows, and an installation. */
    const char *const places[][2] = {{build, name}, {top, "lib"}, {top, "bin"}, {LIBDIR, "."}};
    char *path = NULL;
    for (size_t i = 0; !path && i < sizeof places / sizeof *places; i++)
        path = library_in(places[i][0], places[i][1], name);
    free(top);
    free(program);
    return path;
}

bool catalog_fail(const char *typed)
{
    static const char *const commands[] = {"triage", "status", "stop"};
    if (is_library_path(typed))
        return fail("no agent named %s: there is no such file", typed);
    if (catalog_entry(typed))
        return fail("no agent named %s is built or installed", typed);
    char *nearest = NULL;
    for (const struct catalog_entry *entry = catalog; entry->name; entry++)
        agent_keep_nearest(&nearest, typed, entry->name);
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
        agent_keep_nearest(&nearest, typed, commands[i]);
    fail("no agent named %s (the nearest is %s)", typed, (char *)needed(nearest));
    free(nearest);
    return false;
}

bool is_our_agent(FILE *file)
{
    struct agent_text bytes = {0};
    bool is_ours = read_all(file, &bytes) &&
                   memmem(bytes.bytes, bytes.size, AGENT_NO_TERMINAL, strlen(AGENT_NO_TERMINAL));
    agent_text_finish(&bytes);
    return is_ours;
}

/* With the option help, agent_load prints the agent's table and exits, and never calls the JVM. */
enum exit_status catalog_help(const char *typed)
{
    char *path = catalog_find(typed);
    if (!path) {
        catalog_fail(typed);
        return FAILED;
    }
    jint(JNICALL * on_load)(JavaVM *, char *, void *) =
        is_our_agent(agent_open_file(path, "r")) ? system_find_function(path, "Agent_OnLoad")
                                                 : NULL;
    if (on_load)
        on_load(NULL, (char[]){"help"}, NULL);
    fail("%s is not an agent on agent_util, or is built for another system", path);
    free(path);
    return FAILED;
}
