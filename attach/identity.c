/* A JVM's version and main class. HotSpot keeps both among the counters that jps reads, in a file
 * under hsperfdata_USER. With -XX:+PerfDisableSharedMem there is no such file, and the JDK's file
 * `release` and the command line must do. */
#include "jvm.h"

enum {
    HOME_DEPTH = 5 /* HOME/jre/lib/amd64/server/libjvm.so on JDK 8, and less deep later */
};

/* A counter's text follows its name and a zero byte. NULL if there is no such text. */
static const char *counter(const struct agent_text *counters, const char *name)
{
    const char *found = memmem(string_of(counters), counters->size, name, strlen(name) + 1);
    return found && found[strlen(name) + 1] ? found + strlen(name) + 1 : NULL;
}

/* Leaves out the program's arguments, which may hold secrets. A jar's path may have spaces. */
static char *main_class_in(const char *command)
{
    const char *jar = agent_root_size(command) > 0 ? strstr(command, ".jar") : NULL;
    size_t size = jar ? jar - command + strlen(".jar") : strcspn(command, " ");
    return text_of("%.*s", (int)size, command);
}

/* Does this option of the launcher take the next argument, and is that not what to run? */
static bool takes_a_value(const char *option)
{
    static const char *const options[] = {
        "-cp",           "-classpath",      "--class-path",           "-p",
        "--module-path", "--add-modules",   "--upgrade-module-path",  "--add-opens",
        "--add-exports", "--add-reads",     "--enable-native-access", "--patch-module",
        "--source",      "--limit-modules",
    };
    for (size_t i = 0; i < sizeof options / sizeof *options; i++) {
        if (strcmp(option, options[i]) == 0)
            return true;
    }
    return false;
}

static char *main_class_among(const struct agent_text *arguments)
{
    const char *previous = string_of(arguments), *end = previous + arguments->size;
    for (const char *at; (at = previous + strlen(previous) + 1) < end; previous = at) {
        if (agent_starts_with(at, "--module="))
            return text_of("%s", strchr(at, '=') + 1);
        if (*at != '-' && !takes_a_value(previous)) /* an @file too: it may hide the main class */
            return text_of("%s", at);
    }
    return text_of("?");
}

static char *version_beside(const struct jvm *jvm, const char *library)
{
    static const char label[] = "JAVA_VERSION=\"";
    char *version = NULL, *home = text_of("%s", library ? library : "");
    for (int depth = 0; !version && depth < HOME_DEPTH && file_name_of(home) > home; depth++) {
        home[file_name_of(home) - home - 1] = '\0';
        char *path = text_of("%s/release", home);
        struct agent_text release = {0};
        read_all(process_open_file(&jvm->process, path), &release);
        const char *line = strstr(string_of(&release), label);
        if (line)
            version =
                text_of("%.*s", (int)strcspn(line + strlen(label), "\""), line + strlen(label));
        agent_text_finish(&release);
        free(path);
    }
    free(home);
    bool has_old_layout = library && strstr(library, "/jre/lib/");
    return version ? version : text_of("%s", has_old_layout ? "1.8" : "?");
}

void jvm_identify(struct jvm *jvm, const char *library_path, const char *counters_path)
{
    struct agent_text counters = {0};
    if (counters_path)
        read_all(process_open_file(&jvm->process, counters_path), &counters);
    const char *version = counter(&counters, "java.property.java.version");
    const char *command = counter(&counters, "sun.rt.javaCommand");
    jvm->version = version ? text_of("%s", version) : version_beside(jvm, library_path);
    /* The command line tells best where a name with spaces ends, but an @file may hide it. */
    jvm->main_class = main_class_among(&jvm->process.arguments);
    if (command && !agent_starts_with(command, jvm->main_class)) {
        free(jvm->main_class);
        jvm->main_class = main_class_in(command);
    }
    agent_text_finish(&counters);
}
