#include "destination.h"

/* The other patterns are left for agent_file_open. The caller frees the result. */
static char *with_pid(const struct jvm *jvm, const char *pattern)
{
    struct agent_text path = {0};
    agent_append(&path, "", 0);
    for (const char *at = pattern; *at;) {
        size_t size = *at == '%' && (at[1] == 'p' || at[1] == '%') ? 2 : 1;
        if (agent_starts_with(at, "%p"))
            agent_appendf(&path, "%d", jvm->process.pid);
        else
            agent_append(&path, at, size);
        at += size;
    }
    return needed(path.bytes);
}

/* Ends with "/.", and so names nothing unless it is a directory. The caller frees it. */
static char *directory_of(const char *path)
{
    return text_of("%.*s.", (int)(file_name_of(path) - path), path);
}

/* Such a path names a device or a descriptor of the JVM's, as /dev/stderr does. */
static bool is_special(const char *path)
{
    return agent_starts_with(path, "/proc/") ||
           (agent_starts_with(path, "/dev/") && !agent_starts_with(path, "/dev/shm/"));
}

bool destination_is_ours(const struct jvm *jvm, const char *typed)
{
    if (!jvm->process.is_stranger || (typed && is_special(typed)))
        return false;
    char *here = agent_real_path("."), *file = with_pid(jvm, typed ? typed : ".");
    char *path =
        agent_root_size(file) > 0 ? text_of("%s", file) : text_of("%s/%s", here ? here : ".", file);
    char *directory = directory_of(path), *existing = agent_real_path(directory);
    bool is_ours = !process_can_reach(&jvm->process, directory, true) &&
                   !process_can_reach(&jvm->process, path, true);
    if (!existing && typed && agent_root_size(typed) > 0) {
        is_ours = false;
        if (jvm->process.has_own_files)
            fail("only the JVM could have the directory of %s, so look for the file under "
                 "/proc/%d/root",
                 typed, jvm->process.pid);
    }
    free(existing);
    free(directory);
    free(path);
    free(file);
    free(here);
    return is_ours;
}

char *destination_enter(const struct jvm *jvm, const char *typed)
{
    char *path = with_pid(jvm, typed), *directory = directory_of(path), *name = NULL;
    bool follows_links = !jvm->process.is_stranger;
    if (system_enter(directory, follows_links))
        name = text_of("%s", file_name_of(path));
    else if (errno == ENOTDIR && !follows_links)
        fail("cannot write %s: the path has a link or a file in place of a directory. The JVM's "
             "user could have put a link there, so give the real path",
             typed);
    else
        fail("cannot write %s: %s", typed, strerror(errno));
    free(directory);
    free(path);
    return name;
}

/* Unless the file is the user's choice, it must be a plain file of this user's, and no link. */
bool destination_open(const struct jvm *jvm, struct agent_file *file, const char *name)
{
    show_progress("");
    file->users_choice = !jvm->process.is_stranger;
    return agent_file_open(file, name, NULL);
}

void destination_announce(const struct agent_file *file)
{
    char *path = agent_real_path(file->path);
    agent_warn("writing %s", path ? path : file->path);
    free(path);
}
