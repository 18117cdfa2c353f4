#include <ctype.h>
#include <limits.h>

#include "jvm.h"

#define JVM_LIBRARY LIBRARY_PREFIX "jvm" LIBRARY_SUFFIX
#define DELETED " (deleted)"

void jvm_note_file(struct jvm *jvm, const char *path, bool is_deleted)
{
    struct mapped_file *file =
        needed(agent_table_put(&jvm->files, path, strlen(path), sizeof *file));
    file->is_deleted = is_deleted;
}

void jvm_note_files(struct jvm *jvm, const char *lines)
{
    char *copy = text_of("%s", lines);
    for (char *rest = copy; rest;) {
        char *line = strsep(&rest, "\n");
        char *path = strchr(line, '/') ? strchr(line, '/') : line;
        size_t size = strlen(path), mark = strlen(DELETED);
        bool is_deleted = size > mark && strcmp(path + size - mark, DELETED) == 0;
        if (is_deleted)
            path[size - mark] = '\0';
        if (agent_root_size(path) > 0)
            jvm_note_file(jvm, path, is_deleted);
    }
    free(copy);
}

const char *jvm_file_with(const struct jvm *jvm, const char *text)
{
    for (void *file = agent_table_first(&jvm->files); file; file = agent_table_next(file)) {
        if (strstr(agent_table_key(file), text))
            return agent_table_key(file);
    }
    return NULL;
}

const char *jvm_inner_path(const struct jvm *jvm, const char *path)
{
    char *root = text_of("/proc/%d/root/", jvm->process.pid);
    const char *inner = agent_starts_with(path, root) ? path + strlen(root) - 1 : NULL;
    free(root);
    return inner;
}

/* The process is open. False if it is no JVM. */
static bool examine(struct jvm *jvm)
{
    const char *lines = string_of(&jvm->process.mapped_files), *library = NULL;
    if (strstr(lines, JVM_LIBRARY))
        jvm_note_files(jvm, lines);
    for (void *file = agent_table_first(&jvm->files); file; file = agent_table_next(file)) {
        if (agent_same_word(file_name_of(agent_table_key(file)), JVM_LIBRARY))
            library = agent_table_key(file);
    }
    if (!library && !jvm->process.has_vm_thread)
        return false;
    jvm_identify(jvm, library, jvm_file_with(jvm, "hsperfdata_"));
    return true;
}

void jvm_close(struct jvm *jvm)
{
    process_close(&jvm->process);
    agent_table_finish(&jvm->files);
    free(jvm->version);
    free(jvm->main_class);
    *jvm = (struct jvm){0};
}

static bool contains_in_any_case(const char *text, const char *part)
{
    for (;; text++) {
        size_t same = 0;
        while (part[same] &&
               tolower((unsigned char)text[same]) == tolower((unsigned char)part[same]))
            same++;
        if (!part[same] || !*text)
            return !part[same];
    }
}

/* Adds a row for each JVM that has the text in its main class. Returns how many there are. */
static int list_matches(struct agent_text *out, const char *text, int *last_pid)
{
    struct agent_text pids = {0};
    system_list_processes(&pids);
    int count = 0;
    for (size_t i = 0; i < pids.size / sizeof(int); i++) {
        struct jvm jvm = {0};
        if (process_open(&jvm.process, ((int *)pids.bytes)[i]) && examine(&jvm) &&
            contains_in_any_case(jvm.main_class, text)) {
            if (count++ == 0)
                agent_line(out, "%8s  %-12s %-16s %s", "PID", "USER", "JDK", "MAIN CLASS OR JAR");
            agent_line(out, "%8d  %-12s %-16s %s", jvm.process.pid, jvm.process.user, jvm.version,
                       jvm.main_class);
            *last_pid = jvm.process.pid;
        }
        jvm_close(&jvm);
    }
    agent_text_finish(&pids);
    return count;
}

void jvm_list(struct agent_text *out)
{
    int unused;
    if (list_matches(out, "", &unused) == 0)
        agent_line(out, "No JVM is running.");
}

static bool find_by_text(const char *text, int *pid)
{
    struct agent_text table = {0};
    int count = *text ? list_matches(&table, text, pid) : 0;
    if (count == 0)
        fail("%s is not a process id, and no JVM has it in its main class or jar (jvmti-attach "
             "lists the JVMs)",
             text);
    if (count > 1) {
        fail("%d JVMs have %s in their main class or jar: give the process id", count, text);
        print(AGENT_STDERR, &table);
    }
    agent_text_finish(&table);
    return count == 1;
}

/* An attach begins with SIGQUIT, which would kill a process that is not ready for it. */
static bool open_for_attach(struct jvm *jvm, long long pid)
{
    const struct process *process = &jvm->process;
    if (pid < 1 || pid > INT_MAX || !process_open(&jvm->process, (int)pid))
        return fail("no process %lld", pid);
    if (!process->is_permitted)
        return fail("process %lld belongs to another user, %s: run this as that user or as root",
                    pid, process->user);
    if (!examine(jvm))
        return fail("process %lld is not a JVM%s", pid,
                    process->mapped_files.size > 0 ? "" : ", or only root can see that it is");
    if (process->is_hidden)
        return fail("JVM %lld has privileges and files of its own: run this as root", pid);
    if (process->is_stopped)
        return fail("JVM %lld is stopped, and cannot answer until it is continued", pid);
    if (process->is_unready)
        return fail("JVM %lld is still starting, or has attaching turned off", pid);
    return true;
}

enum exit_status jvm_find(struct jvm *jvm, const char *target)
{
    *jvm = (struct jvm){0};
    bool is_number = *target && !target[strspn(target, "0123456789")];
    int found = 0;
    if (!is_number && !find_by_text(target, &found))
        return BAD_USAGE;
    return open_for_attach(jvm, is_number ? strtoll(target, NULL, 10) : found) ? DONE : FAILED;
}
