#include <stdlib.h>
#include <string.h>

#include "files.h"

#define SUFFIX ".class"

/* FNV-1a. */
static uint64_t hash_of(uint64_t hash, const void *bytes, size_t size)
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

static bool add_file(const struct agent_file_info *info, void *files)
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
    return agent_list_files(root, add_file, files);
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
    if (!file->bytes && (file->bytes = agent_read_file(file->path, INT32_MAX, &file->size)))
        file->hash = (jlong)(hash_of(0, file->bytes, file->size) | 1); /* a tag of 0 is no tag */
    return file->bytes != NULL;
}

/* A sum, since files are listed in no fixed order. */
static bool add_to_fingerprint(const struct agent_file_info *info, void *sum)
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
    return agent_list_files(root, add_to_fingerprint, &sum) ? sum : 0;
}
