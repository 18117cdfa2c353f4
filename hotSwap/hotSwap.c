/* hotSwap: can I change this method without a restart?
 *
 * A swap pairs the loaded classes with the class files of a directory, and redefines in one call
 * those that have changed. A class's tag is the hash of the bytes that it was last given. files.c
 * reads the directory, gather.c makes the pairs, review.c refuses what the running program would
 * not survive, loaded.c makes a swap last, and report.c puts the outcome in words. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "loaded.h"
#include "patches.h"
#include "swap.h"

#define POLL INT64_C(250000000)

static jvmtiEnv *jvmti;
static struct agent_worker *watcher;
static JNIEnv *_Atomic attaching_thread;

static const char *dir;
static bool watch;

static const struct agent_option options[] = {
    {"dir", NULL, "take class files from here, the root of a class path", .text = &dir},
    {"watch", NULL, "keep running, and swap whenever the files change", .flag = &watch,
     .stays = true},
    {0},
};

/* The JVM's error does not say which class is at fault, and trying each class alone would redefine
 * the good ones. So each class is tried together with bytes that the JVM is sure to refuse. HotSpot
 * returns the first error that it meets, which shows whether the class itself was refused. */
static const struct class_file *find_culprit(const struct swap *swap, jvmtiError error)
{
    static const unsigned char too_new[] = {0xCA, 0xFE, 0xBA, 0xBE, 0, 0, 0x7F, 0xFF, 0, 0, 0, 0};
    static const unsigned char damaged[] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0};
    const unsigned char *bad = error == JVMTI_ERROR_INVALID_CLASS_FORMAT ? too_new : damaged;
    if (swap->count == 1)
        return swap->changed[0]->file;
    for (jint i = 0; i < swap->count; i++) {
        jclass partner = swap->definitions[(i + 1) % swap->count].klass;
        jboolean is_modifiable = JNI_TRUE;
        AGENT_OK((*jvmti)->IsModifiableClass(jvmti, swap->definitions[i].klass, &is_modifiable));
        jvmtiClassDefinition pair[] = {swap->definitions[i], {partner, sizeof damaged, bad}};
        if (error == JVMTI_ERROR_UNMODIFIABLE_CLASS
                ? !is_modifiable
                : (*jvmti)->RedefineClasses(jvmti, 2, pair) == error)
            return swap->changed[i]->file;
    }
    return NULL;
}

/* One call changes all the classes or none, so no thread sees half of a change. */
static bool redefine(struct swap *swap)
{
    jvmtiError error = JVMTI_ERROR_NONE;
    if (swap->count > 0)
        error = (*jvmti)->RedefineClasses(jvmti, swap->count, swap->definitions);
    if (error != JVMTI_ERROR_NONE) {
        swap->refusal = (struct refusal){.culprit = find_culprit(swap, error), .error = error};
        return false;
    }
    for (jint i = 0; i < swap->count; i++) {
        const struct pair *pair = swap->changed[i];
        patches_keep(pair->file, pair->old_code);
        AGENT_OK((*jvmti)->SetTag(jvmti, pair->klass, pair->file->hash));
    }
    for (struct class_file *file = agent_table_first(swap->files); file;
         file = agent_table_next(file))
        if (file->is_for_later && !patches_has(file))
            patches_keep(file, 0);
    return true;
}

static bool try_swap(struct agent_text *out, JNIEnv *jni, struct swap swap)
{
    (*jni)->PushLocalFrame(jni, 16); /* so that no class is kept alive */
    if (!agent_check_jni(jni, "make local references"))
        return false;
    bool is_ready =
        gather(jvmti, jni, &swap) && (!(swap.count || swap.not_loaded) || loaded_guard(jni));
    bool is_done = is_ready && review_swap(jvmti, jni, &swap) && redefine(&swap);
    if (is_done)
        write_swap(out, &swap);
    else if (is_ready)
        write_refusal(out, &swap, agent_jvm_flags(jvmti, jni));
    (*jni)->PopLocalFrame(jni, NULL);
    for (size_t i = 0; i < swap.pair_count; i++)
        swap.pairs[i].file->pairs = NULL;
    free(swap.pairs);
    free(swap.definitions);
    free(swap.changed);
    agent_text_finish(&swap.refusal.hazard);
    return is_done;
}

/* A class that loads in the middle of a swap gets the old code, so there is a second round. */
static void swap_classes(struct agent_text *out, JNIEnv *jni, const char *root, bool is_asked)
{
    struct agent_table files = {0};
    loaded_lock(jni);
    if (!list_class_files(&files, root)) {
        if (is_asked || errno != ENOENT) /* a build may remove the directory for a while */
            agent_fail("Cannot list %s: %s", root, strerror(errno));
    } else if (try_swap(out, jni, (struct swap){&files, .is_asked = is_asked})) {
        try_swap(out, jni, (struct swap){&files, is_asked, .is_second = true});
        patches_retire(&files, root);
    }
    loaded_unlock();
    finish_class_files(&files);
}

/* A compiler writes one file after another, so a swap waits until two looks in a row find the same
 * files. */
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

/* The path of dir=. A relative path starts at the directory of the user who gave the option. The
 * caller frees the result. */
static char *root_path(void)
{
    struct agent_text path = {0};
    const char *base = agent_root_size(dir) ? "" : agent_user_directory();
    agent_appendf(&path, "%s%s%s", base, *base ? "/" : "", dir);
    if (path.failed)
        agent_text_finish(&path);
    return path.bytes;
}

static bool setup(JavaVM *vm)
{
    jvmtiCapabilities capabilities = {.can_redefine_classes = 1, .can_tag_objects = 1};
    return agent_set_up_env(vm, &jvmti, &capabilities, NULL) && loaded_setup(vm, jvmti);
}

static bool check(void)
{
    if (watcher)
        return agent_fail("Already running: attach with report or stop");
    if (!dir || !*dir)
        return agent_fail("Name a directory of class files, as in dir=target/classes");
    char *root = root_path();
    bool ok = root && check_directory(root, watch);
    free(root);
    return ok;
}

static bool start(JNIEnv *jni)
{
    char *root = root_path();
    if (!root)
        return false;
    if (agent_starting_up())
        remember_originals(root);
    if (watch)
        watcher = agent_worker_start(jvmti, agent_new_thread(jni, "watcher"),
                                     JVMTI_THREAD_NORM_PRIORITY, keep_watch, root);
    if (!watcher) /* otherwise the watcher frees root */
        free(root);
    return watcher || !watch;
}

/* A report that an attach asks for makes a swap, and an attach without `watch` always asks for a
 * report. `kill -QUIT` asks for a report too, on another thread, but whoever sends that signal
 * wants only a thread dump, and gets no swap. */
static void report(JNIEnv *jni, enum agent_cause cause, struct agent_text *out)
{
    static const char no_period[] = "period= swaps nothing; the option for that is watch";
    if (cause == AGENT_PERIOD && agent_first_time(no_period))
        agent_warn(no_period);
    char *root = cause == AGENT_REQUEST && jni == attaching_thread ? root_path() : NULL;
    if (root)
        swap_classes(out, jni, root, true);
    free(root);
}

/* The classes stay as they are, and so do their tags, for the next attach. */
static void stop(JNIEnv *jni)
{
    agent_worker_cancel(&watcher);
    forget_originals();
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
    JNIEnv *jni = NULL;
    (*vm)->GetEnv(vm, (void **)&jni, JNI_VERSION_1_8);
    attaching_thread = jni;
    jint result = agent_attach(&agent, vm, args);
    attaching_thread = NULL;
    return result;
}
