#include "library.h"
#include "catalog.h"
#include "tool.h"

/* The caller frees it. */
static char *agent_name_of(const char *path)
{
    const char *name = file_name_of(path);
    name += agent_starts_with(name, LIBRARY_PREFIX) ? strlen(LIBRARY_PREFIX) : 0;
    return text_of("%.*s", (int)(strlen(name) - strlen(LIBRARY_SUFFIX)), name);
}

void library_at(struct library *library, const char *path)
{
    *library = (struct library){.agent = agent_name_of(path), .path = text_of("%s", path)};
}

void library_finish(struct library *library)
{
    free(library->agent);
    free(library->path);
    *library = (struct library){0};
}

/* Linux hides the memory of a process that has a capability, but the JVM itself can tell. */
bool library_list_loaded(struct jvm *jvm)
{
    if (agent_table_count(&jvm->files) > 0)
        return true;
    struct agent_text answer = {0};
    bool ok = tool_ask(jvm, "VM.dynlibs", &answer);
    jvm_note_files(jvm, string_of(&answer));
    agent_text_finish(&answer);
    return ok;
}

bool library_is_agent(const struct jvm *jvm, const struct mapped_file *file)
{
    const char *path = agent_table_key(file);
    if (!is_library_path(path))
        return false;
    if (!file->is_deleted)
        return is_our_agent(process_open_file(&jvm->process, path));
    char *name = agent_name_of(path);
    bool is_known =
        catalog_entry(name) || agent_starts_with(path, "/tmp/attach."); /* it was brought */
    free(name);
    return is_known;
}

/* A second copy of a library would be a second agent, which knows nothing of the first one's run.
 * The file need not exist any more: glibc's loader first looks among the paths that it has loaded.
 */
static const char *find_loaded(const struct jvm *jvm, const char *file_name)
{
    for (void *file = agent_table_first(&jvm->files); file; file = agent_table_next(file)) {
        if (agent_same_word(file_name_of(agent_table_key(file)), file_name) &&
            library_is_agent(jvm, file))
            return agent_table_key(file);
    }
    return NULL;
}

static bool choose_by_path(struct library *library, struct jvm *jvm, const char *typed)
{
    const char *inner = jvm_inner_path(jvm, typed);
    char *ours = inner ? NULL : catalog_find(typed);
    if (!inner && !ours && jvm->process.has_own_files && agent_root_size(typed) > 0)
        inner = typed; /* as after docker cp */
    if (!inner && !ours)
        return catalog_fail(typed);
    bool is_there = inner || process_can_reach(&jvm->process, ours, false);
    bool ok = is_there || library_list_loaded(jvm);
    const char *loaded = is_there ? NULL : find_loaded(jvm, file_name_of(ours));
    library_at(library, inner ? inner : loaded ? loaded : ours);
    library->must_be_brought = !is_there && !loaded;
    free(ours);
    return ok;
}

bool library_choose(struct library *library, struct jvm *jvm, const char *typed)
{
    *library = (struct library){0};
    if (is_library_path(typed))
        return choose_by_path(library, jvm, typed);
    if (!library_list_loaded(jvm))
        return false;
    char *file_name = text_of(LIBRARY_PREFIX "%s" LIBRARY_SUFFIX, typed);
    const char *loaded = find_loaded(jvm, file_name);
    char *ours = loaded ? NULL : catalog_find(typed);
    if (loaded || ours)
        library_at(library, loaded ? loaded : ours);
    library->must_be_brought = ours && !process_can_reach(&jvm->process, ours, false);
    free(ours);
    free(file_name);
    return library->path || catalog_fail(typed);
}

bool library_explain_musl(const struct library *library, const struct jvm *jvm)
{
    if (!jvm_file_with(jvm, "/ld-musl-"))
        return false;
    fail("JVM %d runs on musl, as on Alpine, and needs an agent that is built for musl. Copy lib/ "
         "of the release archive for musl into the container, as docker cp does, and name the "
         "library there, as in /proc/%d/root/opt/lib/%s",
         jvm->process.pid, jvm->process.pid, file_name_of(library->path));
    return true;
}

/* musl's loader would not find the copy again once the copy is removed, so none is brought. */
bool library_bring(struct library *library, const struct jvm *jvm,
                   const struct directory *directory)
{
    const char *name = file_name_of(library->path);
    if (library_explain_musl(library, jvm))
        return false;
    if (!directory_allows_libraries(directory))
        return fail("JVM %d cannot read %s, and its /tmp is mounted noexec. Copy the library to "
                    "another directory of the JVM's, as docker cp does, and name it there, as in "
                    "/proc/%d/root/opt/%s",
                    jvm->process.pid, library->path, jvm->process.pid, name);
    struct agent_text bytes = {0};
    int fd = read_all(agent_open_file(library->path, "r"), &bytes)
                 ? directory_add_file(directory, name)
                 : -1;
    bool ok = (fd >= 0 && agent_write(fd, bytes.bytes, bytes.size) == bytes.size) ||
              fail("cannot copy %s to the /tmp of JVM %d: %s", library->path, jvm->process.pid,
                   strerror(errno));
    agent_close(fd);
    agent_text_finish(&bytes);
    char *copy = text_of("%s/%s", directory->path, name);
    free(library->path);
    library->path = copy;
    return ok;
}
