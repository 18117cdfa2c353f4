#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "files.h"
#include "system/system.h"

#define SUFFIX ".class"

/* By class name, the hash of each file that has stayed as it was when the JVM started. */
static struct agent_table originals;

/* FNV-1a. */
uint64_t hash_of(uint64_t hash, const void *bytes, size_t size)
{
    hash ^= UINT64_C(0xCBF29CE484222325);
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001B3);
    return hash;
}

static bool is_class_file(const char *name)
{
    size_t size = strlen(name);
    return size > strlen(SUFFIX) && strcmp(name + size - strlen(SUFFIX), SUFFIX) == 0;
}

static bool add_file(const struct file_info *info, void *files)
{
    if (!is_class_file(info->name))
        return true;
    char *name = agent_modified_utf8(info->name);
    struct class_file *file =
        name ? agent_table_put(files, name, strlen(name) - strlen(SUFFIX), sizeof *file) : NULL;
    free(name);
    return file && (file->path || (file->path = agent_strdup(info->path)));
}

bool list_class_files(struct agent_table *files, const char *root)
{
    return system_list_files(root, add_file, files);
}

void finish_class_files(struct agent_table *files)
{
    for (struct class_file *file = agent_table_first(files); file; file = agent_table_next(file)) {
        free(file->path);
        free(file->bytes);
    }
    agent_table_finish(files);
}

bool read_class_file(struct class_file *file)
{
    if (!file->bytes && (file->bytes = system_read_file(file->path, INT32_MAX, &file->size)))
        file->hash = (jlong)(hash_of(0, file->bytes, file->size) | 1); /* a tag of 0 is no tag */
    return file->bytes != NULL;
}

void remember_originals(const char *root)
{
    struct agent_table files = {0};
    list_class_files(&files, root);
    for (struct class_file *file = agent_table_first(&files); file; file = agent_table_next(file)) {
        const char *name = agent_table_key(file);
        jlong *hash = agent_table_put(&originals, name, strlen(name), sizeof *hash);
        if (hash && read_class_file(file))
            *hash = file->hash;
    }
    finish_class_files(&files);
}

/* Once a file has changed, its class may have been loaded from either version. The file then never
 * counts as original again. */
bool is_original(struct class_file *file)
{
    const char *name = agent_table_key(file);
    jlong *hash = agent_table_find(&originals, name, strlen(name));
    if (hash && read_class_file(file) && *hash == file->hash)
        return true;
    if (hash)
        agent_table_remove(&originals, hash);
    return false;
}

void forget_originals(void)
{
    agent_table_finish(&originals);
}

static bool pass_over(const struct file_info *info, void *unused)
{
    return true;
}

static bool has_parent(const char *path)
{
    size_t size = strlen(path);
    while (size > 0 && strchr("/\\", path[size - 1]))
        size--;
    while (size > 0 && !strchr("/\\", path[size - 1]))
        size--;
    struct agent_text parent = {0};
    agent_appendf(&parent, "%.*s.", (int)size, path);
    bool has = !parent.failed && system_exists(parent.bytes);
    agent_text_finish(&parent);
    return has;
}

bool check_directory(const char *root, bool may_come)
{
    if (system_list_files(root, pass_over, NULL))
        return true;
    int cause = errno;
    if (!may_come || cause != ENOENT || !has_parent(root))
        return agent_fail("Option dir: cannot list %s: %s", root, strerror(cause));
    agent_warn("there is no directory %s so far", root);
    return true;
}

/* A sum, since files are listed in no fixed order. */
static bool add_to_fingerprint(const struct file_info *info, void *sum)
{
    int64_t stamp[] = {info->size, info->changed};
    if (is_class_file(info->name))
        *(uint64_t *)sum +=
            hash_of(hash_of(0, info->name, strlen(info->name)), stamp, sizeof stamp);
    return true;
}

uint64_t fingerprint(const char *root)
{
    uint64_t sum = 0;
    return system_list_files(root, add_to_fingerprint, &sum) ? sum : 0;
}
