/* A condition may be tested millions of times a second, and JVMTI is far too slow for that. So each
 * step of a path remembers the classes that it has met. A jfieldID is valid only for its class, and
 * checking an object's class takes two JNI calls. The check is left out where the declared type of
 * the field that held the object has settled the matter. */
#include <stdlib.h>

#include "values/internal.h"

enum {
    MOST_CLASSES = 64 /* in a cache; to search more would be no faster than to ask JVMTI */
};

/* `*klass` starts as NULL, and gets a local reference to the object's class if that was needed. */
static struct known_class *look_up(const struct reader *reader, jobject object, jclass *klass)
{
    JNIEnv *jni = reader->jni;
    for (struct known_class *known = reader->cache->newest; known; known = known->next) {
        if (!known->is_final && !*klass)
            *klass = (*jni)->GetObjectClass(jni, object);
        /* IsInstanceOf would crash on a weak reference whose class has been unloaded. */
        if (known->is_final ? (*jni)->IsInstanceOf(jni, object, known->klass)
                            : (*jni)->IsSameObject(jni, *klass, known->klass))
            return known;
    }
    return NULL;
}

/* What is shown as a Throwable's message is its field detailMessage. */
static bool is_field_of_step(const char *field, const char *step)
{
    return strcmp(field, step) == 0 ||
           (strcmp(step, "message") == 0 && strcmp(field, "detailMessage") == 0);
}

/* The caller frees the descriptor. */
static void describe(const struct reader *reader, jclass klass, struct known_class *known)
{
    const char *name = reader->cache->field_name;
    *known = (struct known_class){.layout = agent_class_layout(reader, klass)};
    struct field_walk walk = {.klass = klass};
    while (name && !known->field && agent_next_field(reader, &walk)) {
        if (is_field_of_step(walk.field->name, name)) {
            known->field = walk.field->id;
            known->type = walk.field->descriptor[0];
            known->descriptor = agent_strdup(walk.field->descriptor);
        }
    }
    agent_field_walk_finish(reader, &walk);
}

/* Moves a description to the cache. NULL if the cache is full, or memory ran out. */
static struct known_class *keep(const struct reader *reader, jclass klass,
                                struct known_class *found)
{
    JNIEnv *jni = reader->jni;
    struct class_cache *cache = reader->cache;
    bool has_room = cache->count < MOST_CLASSES && ++cache->count <= MOST_CLASSES;
    struct known_class *known = has_room ? agent_calloc(1, sizeof *known) : NULL;
    if (known) {
        *known = *found;
        known->is_final = known->layout->shape == STRING || known->layout->shape == BOX;
        known->klass = known->is_final ? (*jni)->NewGlobalRef(jni, klass)
                                       : (*jni)->NewWeakGlobalRef(jni, klass);
    }
    if (!known || !agent_check_jni(jni, "remember a class") || !known->klass) {
        free(found->descriptor);
        found->descriptor = NULL;
        free(known);
        return NULL;
    }
    while (!atomic_compare_exchange_strong(&cache->newest, &known->next, known))
        continue;
    return known;
}

/* Is `klass` sure to stay loaded for as long as the holder's class does? */
static bool outlives(const struct reader *reader, jclass klass, const struct known_class *holder)
{
    jvmtiEnv *jvmti = reader->jvmti;
    JNIEnv *jni = reader->jni;
    jobject loader, holders_loader;
    jclass holders = (*jni)->NewLocalRef(jni, holder->klass);
    return holders && AGENT_OK((*jvmti)->GetClassLoader(jvmti, klass, &loader)) &&
           AGENT_OK((*jvmti)->GetClassLoader(jvmti, holders, &holders_loader)) &&
           (!loader || (*jni)->IsSameObject(jni, loader, holders_loader));
}

/* Finds the declared type of the holder's field among the object's class and its superclasses. NULL
 * if that type is an interface. */
static jclass declared_class(const struct reader *reader, jobject object,
                             const struct known_class *holder)
{
    JNIEnv *jni = reader->jni;
    for (jclass klass = (*jni)->GetObjectClass(jni, object), super; klass; klass = super) {
        char *signature = agent_class_signature(reader->jvmti, klass);
        bool is_it = signature && strcmp(signature, holder->descriptor) == 0;
        free(signature);
        if (is_it)
            return klass;
        super = (*jni)->GetSuperclass(jni, klass);
        (*jni)->DeleteLocalRef(jni, klass);
    }
    return NULL;
}

/* If the declared type tells all that the step needs, the holder gets a link to that knowledge. */
static struct known_class *learn_declared(const struct reader *reader, jobject object,
                                          struct known_class *holder)
{
    jclass klass = holder && holder->descriptor ? declared_class(reader, object, holder) : NULL;
    if (!klass || !outlives(reader, klass, holder))
        return NULL;
    struct known_class found;
    describe(reader, klass, &found);
    enum shape shape = found.layout->shape;
    if (reader->cache->field_name ? !found.field : shape < STRING || shape > ARRAY) {
        free(found.descriptor);
        return NULL;
    }
    struct known_class *known = keep(reader, klass, &found);
    if (known)
        holder->content = known;
    return known;
}

static struct known_class *learn(const struct reader *reader, jobject object,
                                 struct known_class *holder, struct known_class *spare)
{
    JNIEnv *jni = reader->jni;
    bool has_frame = (*jni)->PushLocalFrame(jni, 16) == JNI_OK;
    struct known_class *known = learn_declared(reader, object, holder);
    if (!known) {
        jclass klass = (*jni)->GetObjectClass(jni, object);
        describe(reader, klass, spare);
        known = keep(reader, klass, spare);
    }
    if (has_frame)
        (*jni)->PopLocalFrame(jni, NULL);
    return known ? known : spare;
}

struct known_class *agent_know_class(const struct reader *reader, jobject object,
                                     struct known_class *holder, struct known_class *spare)
{
    jclass klass = NULL;
    struct known_class *known = holder ? holder->content : NULL;
    if (!known)
        known = look_up(reader, object, &klass);
    return known ? known : learn(reader, object, holder, spare);
}

const struct layout *agent_layout_of(const struct reader *reader, jobject object)
{
    JNIEnv *jni = reader->jni;
    jclass klass = (*jni)->GetObjectClass(jni, object);
    struct known_class spare, *known = reader->cache ? look_up(reader, object, &klass) : NULL;
    if (reader->cache && !known)
        known = learn(reader, object, NULL, &spare);
    const struct layout *layout = known ? known->layout : agent_class_layout(reader, klass);
    (*jni)->DeleteLocalRef(jni, klass);
    return layout;
}

void agent_class_cache_finish(struct class_cache *cache, JNIEnv *jni)
{
    for (struct known_class *known; (known = cache->newest);) {
        cache->newest = known->next;
        if (jni && known->is_final)
            (*jni)->DeleteGlobalRef(jni, known->klass);
        else if (jni)
            (*jni)->DeleteWeakGlobalRef(jni, known->klass);
        free(known->descriptor);
        free(known);
    }
}
