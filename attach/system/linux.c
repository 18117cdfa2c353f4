/* Processes, as Linux shows them in /proc. */
#include "system.h"

#ifdef __linux__
#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

char *system_own_path(void)
{
    return agent_real_path("/proc/self/exe");
}

static bool read_proc(int pid, const char *name, struct agent_text *out)
{
    char *path = text_of("/proc/%d/%s", pid, name);
    bool ok = read_all(agent_open_file(path, "r"), out);
    free(path);
    return ok;
}

/* Adds the names in a directory that are numbers, as ints. */
static void list_numbers(const char *path, struct agent_text *numbers)
{
    DIR *directory = opendir(path);
    for (struct dirent *entry; directory && (entry = readdir(directory));) {
        int number = (int)strtol(entry->d_name, NULL, 10);
        if (number > 0)
            agent_append(numbers, &number, sizeof number);
    }
    if (directory)
        closedir(directory);
}

void system_list_processes(struct agent_text *pids)
{
    list_numbers("/proc", pids);
}

/* What follows a label in the file `status`, or "". */
static char *field(const struct agent_text *status, const char *label)
{
    char *found = strstr(status->bytes, label);
    return found ? found + strlen(label) : status->bytes + status->size;
}

/* The lines Uid and Gid have the real id, and then the effective one. */
static unsigned effective_id(char *ids)
{
    strtoul(ids, &ids, 10);
    return strtoul(ids, NULL, 10);
}

static void read_user(struct process *process, const struct agent_text *status)
{
    process->user_id = effective_id(field(status, "\nUid:"));
    process->group_id = effective_id(field(status, "\nGid:"));
    size_t capacity = 0;
    char *rest = field(status, "\nGroups:");
    for (char *start = NULL; rest != start;) { /* until the next line's label */
        unsigned group = strtoul(start = rest, &rest, 10);
        if (rest != start &&
            agent_grow(&process->groups, &capacity, process->group_count + 1, sizeof group))
            process->groups[process->group_count++] = group;
    }
    process_look_up_user(process);
}

/* No two mount namespaces have the same table, and a chroot changes the table too. Anyone may read
 * the table, while `root` is closed if the process has a capability that this one lacks. */
static void find_root(struct process *process)
{
    struct agent_text ours = {0}, theirs = {0};
    read_all(agent_open_file("/proc/self/mountinfo", "r"), &ours);
    read_proc(process->pid, "mountinfo", &theirs);
    process->has_own_files = strcmp(string_of(&ours), string_of(&theirs)) != 0;
    process->is_stranger = process->has_own_files || process->user_id != geteuid();
    char *root = text_of("/proc/%d/root", process->pid);
    process->root = process->has_own_files ? open(root, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;
    process->is_hidden = process->has_own_files && process->root < 0;
    free(root);
    agent_text_finish(&ours);
    agent_text_finish(&theirs);
}

/* With -Xrs a JVM never handles SIGQUIT, and listens on its socket from the start. */
static bool has_attach_socket(const struct process *process, const struct agent_text *status)
{
    long inner_pid = process->pid; /* in a container, the last of the line NSpid */
    for (char *rest = field(status, "\nNSpid:"); *rest == '\t';)
        inner_pid = strtol(rest, &rest, 10);
    char *path = text_of("%s/.java_pid%ld", process->has_own_files ? "tmp" : "/tmp", inner_pid);
    struct stat socket;
    bool exists = fstatat(process->root, path, &socket, 0) == 0 && S_ISSOCK(socket.st_mode);
    free(path);
    return exists;
}

static bool has_vm_thread(int pid)
{
    char *directory = text_of("/proc/%d/task", pid);
    struct agent_text threads = {0};
    list_numbers(directory, &threads);
    bool found = false;
    for (size_t i = 0; !found && i < threads.size / sizeof(int); i++) {
        struct agent_text name = {0};
        found = read_proc(((int *)threads.bytes)[i], "comm", &name) &&
                strcmp(name.bytes, "VM Thread\n") == 0;
        agent_text_finish(&name);
    }
    agent_text_finish(&threads);
    free(directory);
    return found;
}

bool process_open(struct process *process, int pid)
{
    *process = (struct process){.pid = pid};
    struct agent_text status = {0};
    if (!read_proc(pid, "status", &status))
        return false;
    read_user(process, &status);
    find_root(process);
    char state = *field(&status, "\nState:\t");
    process->is_stopped = state == 'T' || state == 't';
    bool handles_quit = strtoull(field(&status, "\nSigCgt:"), NULL, 16) & 1 << (SIGQUIT - 1);
    process->is_unready = !handles_quit && !has_attach_socket(process, &status);
    if (!read_proc(pid, "maps", &process->mapped_files))
        process->has_vm_thread = has_vm_thread(pid);
    read_proc(pid, "cmdline", &process->arguments);
    agent_text_finish(&status);
    return true;
}

int64_t process_cpu_time(const struct process *process)
{
    enum {
        USER_TIME = 14, /* the fields of the file `stat`, as proc(5) numbers them */
        SYSTEM_TIME = 15,
        MEMORY = 23
    };
    int64_t values[MEMORY + 1] = {0};
    struct agent_text stat = {0};
    char *rest = read_proc(process->pid, "stat", &stat) ? strrchr(stat.bytes, ')') : NULL;
    for (int i = 2; rest && i <= MEMORY; i++) /* field 2 is the name, which may hold spaces */
        values[i] = strtoll(strsep(&rest, " "), NULL, 10);
    agent_text_finish(&stat);
    /* A process that is ending loses its memory before it closes its files. */
    return values[MEMORY] ? values[USER_TIME] + values[SYSTEM_TIME] : -1;
}
#endif
