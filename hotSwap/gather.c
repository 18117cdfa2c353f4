/* Pairs the loaded classes with the files of a swap, and finds out which have changed. */
#include <errno.h>

#include "loaded.h"
#include "outline.h"
#include "patches.h"
#include "swap.h"

/* False also if the class cannot be read. */
static bool has_code_of(jvmtiEnv *jvmti, JNIEnv *jni, jclass klass, const struct class_file *file)
{
    unsigned char *bytes;
    jint size;
    if (loaded_read(jni, klass, agent_table_key(file), &bytes, &size) != JVMTI_ERROR_NONE)
        return false;
    struct outline *before = outline_create(bytes, size);
    struct outline *after = outline_create(file->bytes, file->size);
    bool is_same = before && after && before->body == after->body;
    outline_destroy(before);
    outline_destroy(after);
    agent_release(jvmti, bytes);
    return is_same;
}

/* JVMTI does not keep the file that a class came from. A class whose file is not known counts as
 * changed. */
static bool has_changed(jvmtiEnv *jvmti, JNIEnv *jni, jclass klass, struct class_file *file)
{
    jlong tag = 0;
    AGENT_OK((*jvmti)->GetTag(jvmti, klass, &tag));
    if (!tag && patches_has(file) &&
        has_code_of(jvmti, jni, klass, file)) /* it loaded after a swap */
        AGENT_OK((*jvmti)->SetTag(jvmti, klass, tag = file->hash));
    return tag ? tag != file->hash : !is_original(file);
}

static bool read_or_fail(struct class_file *file)
{
    return read_class_file(file) ||
           agent_fail("Cannot read %s: %s. No class was changed", file->path, strerror(errno));
}

/* FindClass would ask one loader, and load what is missing. This sees every loader's classes. */
bool gather(jvmtiEnv *jvmti, JNIEnv *jni, struct swap *swap)
{
    jint count;
    jclass *classes = agent_loaded_classes(jvmti, jni, &count);
    swap->pairs = agent_calloc(count + 1, sizeof *swap->pairs);
    swap->definitions = agent_calloc(count + 1, sizeof *swap->definitions);
    swap->changed = agent_calloc(count + 1, sizeof(struct pair *));
    bool ok = classes && swap->pairs && swap->definitions && swap->changed;
    for (jint i = 0; ok && i < count; i++) {
        char *name = agent_class_name(jvmti, classes[i]);
        struct class_file *file = name ? agent_table_find(swap->files, name, strlen(name)) : NULL;
        free(name);
        if (!file || !(ok = read_or_fail(file)))
            continue;
        struct pair *pair = &swap->pairs[swap->pair_count++];
        *pair = (struct pair){classes[i], file, file->pairs,
                              .is_changed = has_changed(jvmti, jni, classes[i], file)};
        file->pairs = pair;
        if (pair->is_changed) {
            swap->changed[swap->count] = pair;
            swap->definitions[swap->count++] =
                (jvmtiClassDefinition){classes[i], (jint)file->size, file->bytes};
        }
    }
    agent_release(jvmti, classes);
    for (struct class_file *file = agent_table_first(swap->files); ok && file;
         file = agent_table_next(file)) {
        file->is_for_later = !file->pairs && (ok = read_or_fail(file)) && !is_original(file);
        swap->not_loaded += file->is_for_later;
    }
    return ok;
}
