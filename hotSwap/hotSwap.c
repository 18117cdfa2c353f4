/* hotSwap: can I change this method without a restart? Teaches RedefineClasses.
 *
 * A swap pairs the loaded classes with the class files of a directory, and redefines in one call
 * those that have changed. A class's tag is the hash of the bytes that it was last given.
 * files.c reads the directory, and report.c puts the outcome in words. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "report.h"

#define POLL INT64_C(250000000)

static jvmtiEnv *jvmti;
static struct agent_worker *watcher;

/* One swap at a time: the watcher's or a report's. Guards `originals`. */
static struct agent_mutex lock = AGENT_MUTEX_INIT;
/* By class name, the hash of each file that has stayed as it was when the JVM started. */
static struct agent_table originals;

static const char *dir;
static bool watch;

static const struct agent_option options[] = {
    {"dir", NULL, "take class files from here, the root of a class path", .text = &dir},
    {"watch", NULL, "keep running, and swap whenever the files change", .flag = &watch,
     .stays = true},
    {0},
};

static void remember_originals(const char *root)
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

/* Once a file has changed, its class may be loaded from either version, so it is forgotten. */
static bool is_original(struct class_file *file)
{
    const char *name = agent_table_key(file);
    jlong *hash = agent_table_find(&originals, name, strlen(name));
    if (hash && read_class_file(file) && *hash == file->hash)
        return true;
    if (hash)
        agent_table_remove(&originals, hash);
    return false;
}

/* JVMTI does not keep the file that a class came from. One that is not known counts as changed. */
static bool has_changed(jclass klass, struct class_file *file)
{
    jlong tag = 0;
    AGENT_OK((*jvmti)->GetTag(jvmti, klass, &tag));
    return tag ? tag != file->hash : !is_original(file);
}

/* FindClass would ask one loader, and load what is missing. This sees every loader's classes. */
static bool gather(struct swap *swap, JNIEnv *jni, struct agent_table *files)
{
    jint count;
    jclass *classes = agent_loaded_classes(jvmti, jni, &count);
    swap->definitions = agent_calloc(count + 1, sizeof *swap->definitions);
    swap->files = agent_calloc(count + 1, sizeof(struct class_file *));
    bool ok = classes && swap->definitions && swap->files;
    for (jint i = 0; ok && i < count; i++) {
        char *name = agent_class_name(jvmti, classes[i]);
        struct class_file *file = name ? agent_table_find(files, name, strlen(name)) : NULL;
        free(name);
        if (!file)
            continue;
        file->is_loaded = true;
        ok = read_class_file(file) ||
             agent_fail("Cannot read %s: %s. No class was changed", file->path, strerror(errno));
        if (ok && has_changed(classes[i], file)) {
            swap->files[swap->count] = file;
            swap->definitions[swap->count++] =
                (jvmtiClassDefinition){classes[i], (jint)file->size, file->bytes};
        }
    }
    agent_release(jvmti, classes);
    for (struct class_file *file = agent_table_first(files); file; file = agent_table_next(file))
        swap->not_loaded += !file->is_loaded && !is_original(file);
    return ok;
}

/* The error does not say which class is at fault, and to try each alone would change the good ones.
 * So each is tried with a partner that is sure to be refused: HotSpot gives the first error. */
static const struct class_file *find_culprit(const struct swap *swap, jvmtiError error)
{
    static const unsigned char too_new[] = {0xCA, 0xFE, 0xBA, 0xBE, 0, 0, 0x7F, 0xFF, 0, 0, 0, 0};
    static const unsigned char damaged[] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0};
    const unsigned char *bad = error == JVMTI_ERROR_INVALID_CLASS_FORMAT ? too_new : damaged;
    if (swap->count == 1)
        return swap->files[0];
    for (jint i = 0; i < swap->count; i++) {
        jclass partner = swap->definitions[(i + 1) % swap->count].klass;
        jboolean is_modifiable = JNI_TRUE;
        AGENT_OK((*jvmti)->IsModifiableClass(jvmti, swap->definitions[i].klass, &is_modifiable));
        jvmtiClassDefinition pair[] = {swap->definitions[i], {partner, sizeof damaged, bad}};
        if (error == JVMTI_ERROR_UNMODIFIABLE_CLASS
                ? !is_modifiable
                : (*jvmti)->RedefineClasses(jvmti, 2, pair) == error)
            return swap->files[i];
    }
    return NULL;
}

/* One call changes all the classes or none, so no thread sees half of a change. */
static void redefine(struct agent_text *out, const struct swap *swap, bool is_asked)
{
    jvmtiError error = JVMTI_ERROR_NONE;
    if (swap->count > 0)
        error = (*jvmti)->RedefineClasses(jvmti, swap->count, swap->definitions);
    if (error != JVMTI_ERROR_NONE) {
        write_refusal(out, find_culprit(swap, error), error, is_asked);
        return;
    }
    for (jint i = 0; i < swap->count; i++)
        AGENT_OK((*jvmti)->SetTag(jvmti, swap->definitions[i].klass, swap->files[i]->hash));
    if (is_asked || swap->count || swap->not_loaded)
        write_swap(out, swap);
}

/* If the user has asked for it, a refusal is an error, and even an empty swap is told. */
static void swap_classes(struct agent_text *out, JNIEnv *jni, const char *root, bool is_asked)
{
    struct agent_table files = {0};
    struct swap swap = {0};
    agent_lock(&lock);
    if (!list_class_files(&files, root)) {
        if (is_asked || errno != ENOENT) /* a build may remove the directory for a while */
            agent_fail("Cannot list %s: %s", root, strerror(errno));
    } else if ((*jni)->PushLocalFrame(jni, 16) == JNI_OK) { /* so that no class is kept alive */
        if (gather(&swap, jni, &files))
            redefine(out, &swap, is_asked);
        (*jni)->PopLocalFrame(jni, NULL);
    }
    agent_unlock(&lock);
    free(swap.definitions);
    free(swap.files);
    finish_class_files(&files);
}

/* A compiler writes one file after another, so a swap waits until two looks find the same. */
static void keep_watch(struct agent_worker *worker, JNIEnv *jni, void *root)
{
    uint64_t tried = 0, before = 0;
    while (agent_worker_sleep_until(worker, agent_now() + POLL)) {
        uint64_t now = fingerprint(root);
        if (now == before && now != tried && agent_enter()) {
            struct agent_text out = {0};
            if (!agent_worker_cancelled(worker))
                swap_classes(&out, jni, root, false);
            agent_emit(&out);
            agent_leave();
            tried = now;
        }
        before = now;
    }
    free(root);
}

/* dir=, from the directory of the user who gave it. The caller frees it. */
static char *root_path(void)
{
    struct agent_text path = {0};
    const char *base = agent_root_size(dir) ? "" : agent_user_directory();
    agent_appendf(&path, "%s%s%s", base, *base ? "/" : "", dir);
    if (path.failed) {
        agent_out_of_memory();
        agent_text_finish(&path);
    }
    return path.bytes;
}

static bool setup(JavaVM *vm)
{
    if (!jvmti && (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK)
        return agent_fail("This JVM has no JVMTI 1.2");
    jvmtiCapabilities capabilities = {.can_redefine_classes = 1, .can_tag_objects = 1};
    return agent_add_capabilities(jvmti, &capabilities);
}

static bool check(void)
{
    if (watcher)
        return agent_fail("Already running: attach with report or stop");
    return dir || agent_fail("Name a directory of class files, as in dir=target/classes");
}

static bool start(JNIEnv *jni)
{
    char *root = root_path(), *real = root ? agent_real_path(root) : NULL;
    if (!root)
        return false;
    if (!real)
        agent_warn("there is no directory %s so far", root);
    free(real);
    if (agent_starting_up())
        remember_originals(root);
    if (watch)
        watcher = agent_worker_start(jvmti, agent_new_thread(jni, "watcher"),
                                     JVMTI_THREAD_NORM_PRIORITY, keep_watch, root);
    if (!watcher) /* or else it is the watcher's */
        free(root);
    return watcher || !watch;
}

/* To ask for a report is to ask for a swap. So an attach without `watch` makes one. */
static void report(JNIEnv *jni, enum agent_cause cause, struct agent_text *out)
{
    char *root = cause == AGENT_EXIT || cause == AGENT_STOP ? NULL : root_path();
    if (root)
        swap_classes(out, jni, root, true);
    free(root);
}

/* The classes stay as they are, and so do their tags, for the next attach. */
static void stop(JNIEnv *jni)
{
    agent_worker_cancel(&watcher);
    agent_table_finish(&originals);
}

static const struct agent agent = {
    .name = "hotSwap",
    .purpose = "redefines loaded classes from a directory of class files",
    .options = options,
    .formats = AGENT_JSON,
    .one_shot = true,
    .setup = setup,
    .check = check,
    .start = start,
    .report = report,
    .stop = stop,
};

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    return agent_load(&agent, vm, args);
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *args, void *reserved)
{
    return agent_attach(&agent, vm, args);
}
