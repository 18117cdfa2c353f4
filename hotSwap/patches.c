#include "patches.h"
#include "outline.h"

struct patch {
    struct class_file file;
    uint64_t replaced; /* the hash of the code that the patch stands in for; 0 until that is seen */
    bool is_retired;   /* kept only for the classes that run it already */
};

static struct agent_mutex lock = AGENT_MUTEX_INIT; /* guards `patches` */
static struct agent_table patches;                 /* by class name */

static struct patch *find(const char *name)
{
    return agent_table_find(&patches, name, strlen(name));
}

void patches_keep(const struct class_file *file, uint64_t replaced)
{
    const char *name = agent_table_key(file);
    struct class_file copy = *file;
    copy.path = agent_strdup(file->path);
    copy.bytes = agent_calloc(file->size, 1);
    agent_lock(&lock);
    struct patch *patch = copy.path && copy.bytes
                              ? agent_table_put(&patches, name, strlen(name), sizeof *patch)
                              : NULL;
    struct class_file unused = patch ? patch->file : copy;
    if (patch) {
        memcpy(copy.bytes, file->bytes, file->size);
        patch->file = copy;
        if (!patch->replaced)
            patch->replaced = replaced;
        patch->is_retired = false;
    }
    agent_unlock(&lock);
    free(unused.path);
    free(unused.bytes);
}

void patches_retire(const struct agent_table *files, const char *root)
{
    agent_lock(&lock);
    for (struct patch *patch = agent_table_first(&patches); patch;
         patch = agent_table_next(patch)) {
        const char *name = agent_table_key(patch);
        size_t size = strlen(root);
        if (strncmp(patch->file.path, root, size) == 0 &&
            (patch->file.path[size] == '/' || root[size - 1] == '/') &&
            !agent_table_find(files, name, strlen(name)))
            patch->is_retired = true;
    }
    agent_unlock(&lock);
}

bool patches_has(const struct class_file *file)
{
    agent_lock(&lock);
    const struct patch *patch = find(agent_table_key(file));
    bool has = patch && !patch->is_retired && patch->file.hash == file->hash;
    agent_unlock(&lock);
    return has;
}

static unsigned char *copy_of(jvmtiEnv *jvmti, const struct patch *patch, jint *size)
{
    unsigned char *copy;
    if (!AGENT_OK((*jvmti)->Allocate(jvmti, (jlong)patch->file.size, &copy)))
        return NULL;
    *size = (jint)patch->file.size;
    return memcpy(copy, patch->file.bytes, patch->file.size);
}

unsigned char *patches_copy(jvmtiEnv *jvmti, const char *name, jlong hash, jint *size)
{
    agent_lock(&lock);
    const struct patch *patch = find(name);
    unsigned char *copy = patch && patch->file.hash == hash ? copy_of(jvmti, patch, size) : NULL;
    agent_unlock(&lock);
    return copy;
}

static bool is_content(const struct class_file *file, const unsigned char *data, jint size)
{
    return file->size == (size_t)size && memcmp(file->bytes, data, file->size) == 0;
}

/* Is the loading class newer than the patch? It is if the directory is on the class path and was
 * compiled again, or if the application was deployed again with other code. */
static bool is_outdated(struct patch *patch, const unsigned char *data, jint size)
{
    struct class_file now = {.path = patch->file.path};
    bool is_recompiled = read_class_file(&now) && is_content(&now, data, size);
    free(now.bytes);
    struct outline *loading = outline_create(data, size);
    bool is_other = !loading || (patch->replaced && patch->replaced != loading->body);
    if (loading)
        patch->replaced = loading->body; /* for a later swap too, which revives the patch */
    outline_destroy(loading);
    return is_recompiled || is_other;
}

unsigned char *patches_for_load(jvmtiEnv *jvmti, const char *name, const unsigned char *data,
                                jint data_size, jint *size)
{
    /* A loader need not give a name to defineClass. */
    struct outline *unnamed = name ? NULL : outline_create(data, data_size);
    name = unnamed ? unnamed->name : name;
    unsigned char *copy = NULL;
    agent_lock(&lock);
    struct patch *patch = name ? find(name) : NULL;
    bool differs = patch && !patch->is_retired && !is_content(&patch->file, data, data_size);
    bool is_left = differs && is_outdated(patch, data, data_size);
    if (is_left)
        patch->is_retired = true;
    else if (differs)
        copy = copy_of(jvmti, patch, size);
    agent_unlock(&lock);
    if (is_left)
        agent_warn("%s loads in another version than the one that a swap replaced, and keeps it",
                   name);
    outline_destroy(unnamed);
    return copy;
}
