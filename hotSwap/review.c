/* Puts the loaded and the new version of each class side by side, for hazards.c to compare. A class
 * and its nested classes are compared together, since a compiler numbers them together. */
#include "loaded.h"
#include "outline.h"
#include "patches.h"
#include "swap.h"

struct review {
    jvmtiEnv *jvmti;
    JNIEnv *jni;
    struct swap *swap;
    jobject loader;
    struct family family;
    size_t relative_capacity;
};

static bool refuse(struct swap *swap, const struct class_file *culprit, jvmtiError error)
{
    swap->refusal.culprit = culprit;
    swap->refusal.error = error;
    return false;
}

/* Checks a file whose class is not loaded yet. The JVM sees such a file only when the program needs
 * the class, and a bad file would then throw an error in the program. */
static bool check_for_later(jvmtiEnv *jvmti, struct swap *swap, struct class_file *file)
{
    static const char misplaced[] = "is passed over, since its path below dir= is not its name";
    const char *name = agent_table_key(file);
    struct outline *outline = outline_create(file->bytes, file->size);
    bool ok = outline || refuse(swap, file, JVMTI_ERROR_INVALID_CLASS_FORMAT);
    if (outline && strcmp(outline->name, name) != 0) {
        file->is_for_later = false;
        swap->not_loaded--;
        if (!strstr(name, "META-INF/") && agent_first_time(misplaced))
            agent_warn("%s, with the class %s, %s", file->path, outline->name, misplaced);
    } else if (outline && outline->java_version > agent_java_version(jvmti) &&
               strcmp(name, "module-info") != 0) {
        ok = refuse(swap, file, JVMTI_ERROR_UNSUPPORTED_VERSION);
    }
    outline_destroy(outline);
    return ok;
}

/* The length of the top-level class's name within a name such as com/acme/Order$1. */
static size_t family_name_size(const char *name)
{
    const char *slash = strrchr(name, '/'), *simple = slash ? slash + 1 : name;
    return (size_t)(simple - name) + strcspn(simple, "$");
}

static struct pair *pair_in_loader(const struct review *review, const struct class_file *file)
{
    JNIEnv *jni = review->jni;
    for (struct pair *pair = file->pairs; pair; pair = pair->next_of_file) {
        jobject loader = NULL;
        AGENT_OK((*review->jvmti)->GetClassLoader(review->jvmti, pair->klass, &loader));
        bool is_same = (*jni)->IsSameObject(jni, loader, review->loader);
        (*jni)->DeleteLocalRef(jni, loader);
        if (is_same)
            return pair;
    }
    return NULL;
}

static bool read_loaded_version(struct review *review, struct relative *relative, struct pair *pair)
{
    jint status = 0, size = (jint)pair->file->size;
    AGENT_OK((*review->jvmti)->GetClassStatus(review->jvmti, pair->klass, &status));
    relative->is_in_use = status & JVMTI_CLASS_STATUS_PREPARED;
    jvmtiError error = JVMTI_ERROR_NONE;
    if (pair->is_changed)
        error = loaded_read(review->jni, pair->klass, agent_table_key(pair->file),
                            &relative->old_bytes, &size);
    if (error != JVMTI_ERROR_NONE)
        return refuse(review->swap, pair->file, error);
    relative->before =
        outline_create(pair->is_changed ? relative->old_bytes : pair->file->bytes, size);
    if (!relative->before) {
        agent_appendf(&review->swap->refusal.hazard, "the loaded class cannot be read");
        return refuse(review->swap, pair->file, JVMTI_ERROR_NONE);
    }
    const struct member *old = outline_member(relative->before, "<clinit>", "()V");
    const struct member *new = outline_member(relative->after, "<clinit>", "()V");
    pair->has_new_initialiser =
        (status & JVMTI_CLASS_STATUS_INITIALIZED) && new && (!old || old->body != new->body);
    pair->old_code = relative->before->body;
    pair->is_reviewed = true;
    return true;
}

static bool add_relative(struct review *review, struct class_file *file)
{
    struct family *family = &review->family;
    struct pair *pair = pair_in_loader(review, file);
    if (!agent_grow(&family->relatives, &review->relative_capacity, family->count + 1,
                    sizeof *family->relatives))
        return refuse(review->swap, NULL, JVMTI_ERROR_OUT_OF_MEMORY);
    struct outline *after = read_class_file(file) ? outline_create(file->bytes, file->size) : NULL;
    if (!after || strcmp(after->name, agent_table_key(file)) != 0) {
        jvmtiError error = after ? JVMTI_ERROR_NAMES_DONT_MATCH : JVMTI_ERROR_INVALID_CLASS_FORMAT;
        outline_destroy(after);
        return !pair || !pair->is_changed || refuse(review->swap, file, error);
    }
    struct relative *relative = &family->relatives[family->count++];
    *relative = (struct relative){.after = after, .file = file};
    return !pair || read_loaded_version(review, relative, pair);
}

static bool names_class(const struct outline *outline, const char *name)
{
    for (uint32_t index = 1; outline && index < outline->pool.count; index++) {
        const char *other = cf_pool_class(&outline->pool, index);
        if (other && strcmp(other, name) == 0)
            return true;
    }
    return false;
}

/* Asks the loader for the class's file and not for the class, because loading the class would fix
 * which version the program gets. */
static bool loader_has_file(const struct review *review, const char *name)
{
    JNIEnv *jni = review->jni;
    struct agent_text path = {0};
    agent_appendf(&path, "%s.class", name);
    jstring text = path.failed ? NULL : (*jni)->NewStringUTF(jni, path.bytes);
    agent_text_finish(&path);
    if (!agent_check_jni(jni, "make a string") || !text)
        return false;
    const char *descriptor = "(Ljava/lang/String;)Ljava/net/URL;";
    jobject url = agent_call(jni, NULL, review->loader, "getResource", descriptor, text).l;
    (*jni)->DeleteLocalRef(jni, text);
    (*jni)->DeleteLocalRef(jni, url);
    return url != NULL;
}

/* Can the loader find each new class that this class uses? A patch can replace a class as the class
 * loads, but the loader must find some file for the class first. A loader that does not even show
 * the file of its own class `known` gives no useful answers, and is not checked. */
static bool finds_new_classes(const struct review *review, const struct relative *one,
                              const char *known)
{
    for (uint32_t index = 1; review->loader && index < one->after->pool.count; index++) {
        const char *name = cf_pool_class(&one->after->pool, index);
        const struct class_file *file =
            name ? agent_table_find(review->swap->files, name, strlen(name)) : NULL;
        if (!file || file->pairs || file == one->file || names_class(one->before, name) ||
            loader_has_file(review, name) || !loader_has_file(review, known))
            continue;
        agent_appendf(&review->swap->refusal.hazard,
                      "it uses the new class %s, which its loader cannot find. Put that class on "
                      "the class path too",
                      name);
        return refuse(review->swap, one->file, JVMTI_ERROR_NONE);
    }
    return true;
}

static bool review_family(struct review *review, const char *name)
{
    struct swap *swap = review->swap;
    size_t size = family_name_size(name);
    for (struct class_file *file = agent_table_first(swap->files); file;
         file = agent_table_next(file)) {
        const char *other = agent_table_key(file);
        if (strncmp(other, name, size) == 0 && family_name_size(other) == size &&
            !add_relative(review, file))
            return false;
    }
    const struct relative *culprit = find_hazard(&review->family, &swap->refusal.hazard);
    if (culprit)
        return refuse(swap, culprit->file, JVMTI_ERROR_NONE);
    for (size_t i = 0; i < review->family.count; i++)
        if (!finds_new_classes(review, &review->family.relatives[i], name))
            return false;
    return true;
}

static void finish_review(struct review *review)
{
    for (size_t i = 0; i < review->family.count; i++) {
        outline_destroy(review->family.relatives[i].before);
        outline_destroy(review->family.relatives[i].after);
        agent_release(review->jvmti, review->family.relatives[i].old_bytes);
    }
    free(review->family.relatives);
    (*review->jni)->DeleteLocalRef(review->jni, review->loader);
}

bool review_swap(jvmtiEnv *jvmti, JNIEnv *jni, struct swap *swap)
{
    bool ok = true;
    for (struct class_file *file = agent_table_first(swap->files); ok && file;
         file = agent_table_next(file))
        ok = !file->is_for_later || patches_has(file) || check_for_later(jvmti, swap, file);
    for (jint i = 0; ok && i < swap->count; i++) {
        const struct pair *pair = swap->changed[i];
        if (pair->is_reviewed)
            continue;
        struct review review = {jvmti, jni, swap,
                                .family.may_lose_methods = agent_java_version(jvmti) <= 12};
        jvmtiError error = (*jvmti)->GetClassLoader(jvmti, pair->klass, &review.loader);
        ok = error == JVMTI_ERROR_NONE ? review_family(&review, agent_table_key(pair->file))
                                       : refuse(swap, pair->file, error);
        finish_review(&review);
    }
    return ok;
}
