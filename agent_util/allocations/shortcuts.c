/* From a calling context straight to its site, with no walk of the stack.
 *
 * The first objects in a context take the walk. If each walk shows exactly the frames that the
 * context names, later objects go to the same site with no walk. If not, every object in that
 * context gets a walk. The table takes no lock. */
#include <stdlib.h>

#include "tracking.h"

enum {
    BUCKET_BITS = 18,
    LONGEST_CHAIN = 8,
    /* Further walks before a shortcut is trusted, since the JVM makes objects of its own at a site
     * when it first links the site. */
    PROBATION = 2
};

struct key {
    struct context context;
    int32_t probe, thread;
};

struct shortcut {
    struct shortcut *next;
    struct key key;
    jweak klass; /* NULL if the probe knows it */
    struct site *site;
    atomic_bool is_trusted;
    _Atomic uint32_t uses;
    atomic_uint checked; /* the unseen_version with which it was found to be right */
};

static struct shortcut *_Atomic *buckets;
static _Atomic int64_t bytes;

bool shortcuts_start(void)
{
    bytes = 0;
    buckets = agent_calloc((size_t)1 << BUCKET_BITS, sizeof *buckets);
    return buckets != NULL;
}

void shortcuts_stop(JNIEnv *jni)
{
    for (size_t i = 0; buckets && i < (size_t)1 << BUCKET_BITS; i++) {
        for (struct shortcut *shortcut = buckets[i], *next; shortcut; shortcut = next) {
            next = shortcut->next;
            if (shortcut->klass)
                (*jni)->DeleteWeakGlobalRef(jni, shortcut->klass);
            free(shortcut);
        }
    }
    free((void *)buckets);
    buckets = NULL;
}

static struct site *walk(JNIEnv *jni, const struct sighting *seen, struct guess *guess)
{
    char *type = seen->klass ? agent_class_signature(tracking_env, seen->klass) : NULL;
    struct site *site =
        type || !seen->klass ? sites_here(jni, seen->probe, type, seen->depth, guess) : NULL;
    free(type);
    return site;
}

static struct shortcut *_Atomic *bucket_of(struct key key, jint class_hash)
{
    uint64_t hash = ((uint64_t)key.probe << 32 | (uint32_t)(key.thread ^ class_hash)) * SPREAD;
    hash = (hash >> 32 ^ hash ^ key.context.far) * SPREAD;
    hash = (hash >> 32 ^ hash ^ key.context.near) * SPREAD;
    return &buckets[hash >> (64 - BUCKET_BITS)];
}

static struct site *add(JNIEnv *jni, const struct sighting *seen, struct key key)
{
    unsigned version = unseen_version();
    struct guess guess = {.context = key.context};
    struct site *site = walk(jni, seen, &guess);
    struct shortcut *shortcut = malloc(sizeof *shortcut); /* if not, the next object walks too */
    jweak klass = shortcut && seen->klass ? (*jni)->NewWeakGlobalRef(jni, seen->klass) : NULL;
    if (!shortcut || (seen->klass && !klass)) {
        (*jni)->ExceptionClear(jni);
        free(shortcut);
        return site;
    }
    *shortcut = (struct shortcut){NULL, key, klass, site, guess.is_right, 0, version};
    while (
        !atomic_compare_exchange_weak(bucket_of(key, seen->class_hash), &shortcut->next, shortcut))
        continue;
    bytes += (int64_t)sizeof *shortcut;
    return site;
}

static struct site *check_again(JNIEnv *jni, const struct sighting *seen, struct shortcut *shortcut)
{
    unsigned version = unseen_version();
    struct guess guess = {.context = shortcut->key.context};
    struct site *site = walk(jni, seen, &guess);
    if (guess.is_right && site == shortcut->site)
        shortcut->checked = version;
    else
        shortcut->is_trusted = false;
    return site;
}

/* The spot checks are for frames that unseen.c does not know of, as those of native methods. */
static struct site *take(JNIEnv *jni, struct sighting *seen, struct shortcut *shortcut)
{
    if (!shortcut->is_trusted)
        return walk(jni, seen, NULL);
    seen->is_settled = seen->depth <= 1 && seen->probe;
    if (seen->is_settled)
        return shortcut->site;
    if (shortcut->checked != unseen_version())
        return check_again(jni, seen, shortcut);
    /* Threads may race over the count, which need not be exact. */
    uint32_t uses = atomic_load_explicit(&shortcut->uses, memory_order_relaxed) + 1;
    atomic_store_explicit(&shortcut->uses, uses, memory_order_relaxed);
    seen->is_settled = uses > PROBATION;
    if (seen->is_settled && uses % SPOT_CHECK != 0 && !seen->wants_check)
        return shortcut->site;
    struct site *site = walk(jni, seen, NULL);
    if (site == shortcut->site)
        return site;
    shortcut->is_trusted = seen->is_settled = false;
    if (uses > PROBATION && site && site->shown.depth && agent_first_time(&buckets))
        agent_warn("a frame that can have no probes is missing from a few stacks of %s.%s",
                   site->shown.frames->method->class_name, site->shown.frames->method->name);
    return site;
}

struct site *shortcuts_site(JNIEnv *jni, struct sighting *seen)
{
    if (!seen->has_context)
        return walk(jni, seen, NULL);
    struct key key = {{seen->context.near, seen->context.far},
                      seen->probe,
                      tracking.thread_number ? tracking.thread_number(jni) : 0};
    int length = 0;
    for (struct shortcut *shortcut = *bucket_of(key, seen->class_hash); shortcut;
         shortcut = shortcut->next) {
        const struct key *own = &shortcut->key;
        if (own->context.near == key.context.near && own->context.far == key.context.far &&
            own->probe == key.probe && own->thread == key.thread &&
            (!seen->klass || (*jni)->IsSameObject(jni, shortcut->klass, seen->klass)))
            return take(jni, seen, shortcut);
        length++;
    }
    bool has_room = length < LONGEST_CHAIN && bytes < tracking.stack_memory / 4;
    return has_room ? add(jni, seen, key) : walk(jni, seen, NULL);
}
