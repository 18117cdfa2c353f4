/* From a thread's stack to its site.
 *
 * Every allocation looks up its raw stack, as JVMTI gives it, in a table of paths that needs no
 * lock. Only a new path has its frames named, and is led to a site. Several may lead to one, as do
 * those through copies of a class. */
#include <classfile_constants.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "tracking.h"

enum {
    BUCKET_BITS = 18,
    LAMBDA_FRAMES = 6,   /* the most between a lambda and the line that has it; 3 or 4 are usual */
    FRAMES_ON_STACK = 64 /* a deeper walk goes to the heap: the thread may have little stack left */
};

struct sighting {
    int32_t probe, thread;
    jint count;
    bool overflows;
    jvmtiFrameInfo *frames;
    const char *type; /* "" if the probe knows it */
};

struct path {
    struct path *next;
    uint64_t hash;
    struct site *site; /* NULL if what is allocated here is not tracked */
    struct sighting sighting;
    jvmtiFrameInfo frames[]; /* and then the type */
};

/* A site's key, which is followed by its type. */
struct site_key {
    int32_t flavor, thread;
    size_t depth;
    struct agent_frame frames[];
};

/* Paths are only ever added, at the head of their bucket, so readers see whole ones. */
static _Atomic(struct path *) *buckets;
static _Atomic int64_t memory_used;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* its holder never calls the JVM */
static struct agent_table sites;                         /* guarded by lock */

bool sites_start(void)
{
    memory_used = 0;
    buckets = agent_calloc(1 << BUCKET_BITS, sizeof *buckets);
    return buckets != NULL;
}

void sites_stop(void)
{
    for (size_t i = 0; buckets && i < 1 << BUCKET_BITS; i++) {
        for (struct path *path = buckets[i], *next; path; path = next) {
            next = path->next;
            free(path);
        }
    }
    free(buckets);
    buckets = NULL;
    agent_table_finish(&sites);
}

static struct site *site_of(enum allocation_flavor flavor, int32_t thread, const char *type,
                            const struct agent_frame *frames, size_t depth)
{
    struct agent_text key = {0};
    agent_append(&key, &(struct site_key){flavor, thread, depth}, sizeof(struct site_key));
    if (depth > 0)
        agent_append(&key, frames, depth * sizeof *frames);
    agent_append(&key, type, strlen(type));
    if (key.failed)
        agent_out_of_memory();

    pthread_mutex_lock(&lock);
    struct site *site =
        key.failed ? NULL : agent_table_put(&sites, key.bytes, key.size, sizeof *site);
    if (site && !site->shown.type) {
        const struct site_key *copy = agent_table_key(site);
        site->shown = (struct allocation_site){
            .number = agent_table_count(&sites) - 1,
            .flavor = flavor,
            .type = (const char *)(copy->frames + depth),
            .thread = thread,
            .depth = depth,
            .frames = copy->frames,
        };
        memory_used += (int64_t)(sizeof *site + key.size);
    }
    pthread_mutex_unlock(&lock);
    agent_text_finish(&key);
    return site;
}

struct site *sites_without_stack(enum allocation_flavor flavor, const char *type)
{
    return site_of(flavor, 0, type, NULL, 0);
}

struct site **sites_all(size_t *count)
{
    pthread_mutex_lock(&lock);
    *count = agent_table_count(&sites);
    struct site **all = agent_calloc(*count, sizeof(struct site *));
    for (struct site *site = agent_table_first(&sites); all && site; site = agent_table_next(site))
        all[site->shown.number] = site;
    pthread_mutex_unlock(&lock);
    return all;
}

/* A thread that is attaching allocates before JVMTI will accept it. It has no frames. */
static void walk(struct sighting *seen, jint depth)
{
    jvmtiEnv *jvmti = tracking_env;
    jint skip = seen->probe ? 1 : 0; /* the hook */
    if ((*jvmti)->GetStackTrace(jvmti, NULL, skip, depth, seen->frames, &seen->count) !=
        JVMTI_ERROR_NONE)
        seen->count = 0;
}

static bool is_at_allocation(const jvmtiFrameInfo *frame)
{
    jvmtiEnv *jvmti = tracking_env;
    jint size;
    unsigned char *code;
    if ((*jvmti)->GetBytecodes(jvmti, frame->method, &size, &code) != JVMTI_ERROR_NONE)
        return false; /* a native method */
    int opcode = frame->location < size ? code[frame->location] : JVM_OPC_nop;
    agent_release(jvmti, code);
    return opcode == JVM_OPC_new || opcode == JVM_OPC_newarray || opcode == JVM_OPC_anewarray ||
           opcode == JVM_OPC_multianewarray;
}

static bool is_lambda(const struct sighting *seen)
{
    return *seen->type == 'L' && strstr(seen->type, LAMBDA_MARK);
}

/* How many of the innermost frames are no part of the site. Object.clone and its like have a frame
 * only until their caller is compiled, and a lambda is made through method handles. */
static jint count_plumbing(JNIEnv *jni, const struct sighting *seen)
{
    jint native = seen->count > 1 && seen->frames[0].location == -1;
    for (jint i = native; is_lambda(seen) && i < seen->count && i <= LAMBDA_FRAMES; i++) {
        const struct agent_method *method =
            agent_method_of(tracking_env, jni, seen->frames[i].method);
        if (strncmp(method->class_name, "java.lang.invoke.", 17) != 0 &&
            strcmp(method->name, LAMBDA_FACTORY) != 0)
            return i;
    }
    return native;
}

/* Takes `frames` as room for the names. */
static struct site *name_site(JNIEnv *jni, const struct sighting *seen, struct agent_frame *frames)
{
    size_t depth = agent_name_frames(tracking_env, jni, seen->frames, seen->count, frames);
    const struct probe *probe = seen->probe ? rewriting_probe(seen->probe) : NULL;
    if (depth < (size_t)seen->count)
        return NULL; /* there was a hook on the stack: the object is some agent's own */
    if (seen->probe ? !probe || depth == 0 : depth > 0 && rewriting_covers(frames[0].method))
        return NULL;
    for (size_t i = 0; i < depth; i++)
        frames[i].bci = rewriting_original_bci(&frames[i]);

    bool by_bytecode = probe ? *probe->type : depth > 0 && is_at_allocation(seen->frames);
    if (probe) {
        frames[0].bci = probe->bci;
        frames[0].line = probe->line;
    }
    jint plumbing = count_plumbing(jni, seen);
    frames += plumbing;
    depth -= plumbing;
    if (!agent_filter_method(tracking.filter, depth > 0 ? frames[0].method->class_name : "",
                             depth > 0 ? frames[0].method->name : ""))
        return NULL;
    enum allocation_flavor flavor = seen->overflows            ? ALLOCATION_OVERFLOW
                                    : by_bytecode && !plumbing ? ALLOCATION_BYTECODE
                                                               : ALLOCATION_VM;
    return site_of(flavor, seen->thread, probe && !*seen->type ? probe->type : seen->type, frames,
                   depth < (size_t)tracking.depth ? depth : (size_t)tracking.depth);
}

static struct site *new_site(JNIEnv *jni, struct sighting seen)
{
    jvmtiFrameInfo caller;
    if (seen.probe && seen.count == 0) { /* the one walk that this probe ever needs */
        seen.frames = &caller;
        walk(&seen, 1);
    }
    struct agent_frame *frames = agent_calloc(seen.count, sizeof *frames);
    struct site *site = frames ? name_site(jni, &seen, frames) : NULL;
    free(frames);
    return site;
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    return (hash + (hash >> 29) + word) * UINT64_C(0x9E3779B97F4A7C15);
}

static uint64_t hash_of(const struct sighting *seen)
{
    uint64_t hash = mix(mix(0, seen->probe), seen->thread);
    for (jint i = 0; i < seen->count; i++)
        hash = mix(hash,
                   (uintptr_t)seen->frames[i].method + ((uint64_t)seen->frames[i].location << 32));
    for (const char *at = seen->type; *at; at++)
        hash = hash * 31 + *at;
    return mix(hash, seen->overflows);
}

static bool is_same(const struct sighting *a, const struct sighting *b)
{
    return a->probe == b->probe && a->thread == b->thread && a->overflows == b->overflows &&
           a->count == b->count && *a->type == *b->type &&
           (!*a->type || strcmp(a->type, b->type) == 0) &&
           (!a->count || memcmp(a->frames, b->frames, a->count * sizeof *a->frames) == 0);
}

/* Two threads may add the same path at once. Both copies lead to the same site. */
static struct site *add_path(JNIEnv *jni, const struct sighting *seen, uint64_t hash)
{
    size_t frames_size = seen->count * sizeof *seen->frames, type_size = strlen(seen->type) + 1;
    size_t size = sizeof(struct path) + frames_size + type_size;
    struct path *path = agent_calloc(1, size);
    if (!path)
        return NULL;
    memory_used += (int64_t)size;
    path->hash = hash;
    path->site = new_site(jni, *seen);
    path->sighting = *seen;
    path->sighting.frames = memcpy(path->frames, seen->frames, frames_size);
    path->sighting.type = memcpy(path->frames + seen->count, seen->type, type_size);

    _Atomic(struct path *) *bucket = &buckets[hash >> (64 - BUCKET_BITS)];
    while (!atomic_compare_exchange_weak(bucket, &path->next, path))
        continue;
    return path->site;
}

static const struct path *find_path(const struct sighting *seen, uint64_t hash)
{
    const struct path *path = buckets[hash >> (64 - BUCKET_BITS)];
    while (path && !(path->hash == hash && is_same(&path->sighting, seen)))
        path = path->next;
    return path;
}

static struct site *look_up(JNIEnv *jni, struct sighting *seen)
{
    uint64_t hash = hash_of(seen);
    const struct path *path = find_path(seen, hash);
    if (path)
        return path->site;
    jint innermost = count_plumbing(jni, seen) + 1;
    if (memory_used < tracking.stack_memory || seen->count <= innermost)
        return add_path(jni, seen, hash);

    /* There are no more paths of one frame than there are instructions. */
    if (agent_first_time(&memory_used))
        agent_warn("the table of stacks is full: new ones keep one frame, and are marked overflow");
    seen->overflows = true;
    seen->count = innermost;
    return look_up(jni, seen);
}

struct site *sites_here(JNIEnv *jni, int32_t probe, const char *type, int depth)
{
    jvmtiFrameInfo on_stack[FRAMES_ON_STACK];
    struct sighting seen = {
        .probe = probe,
        .thread = tracking.thread_number ? tracking.thread_number(jni) : 0,
        .type = type ? type : "",
    };
    if (depth < 1)
        depth = 1; /* for the filter */
    if (is_lambda(&seen))
        depth += LAMBDA_FRAMES;
    seen.frames = depth < FRAMES_ON_STACK ? on_stack : malloc((depth + 1) * sizeof *on_stack);
    if (!seen.frames) {
        agent_out_of_memory();
        return NULL;
    }
    if (!probe || depth > 1)
        walk(&seen, depth);
    if (seen.count == depth && seen.frames[0].location == -1)
        walk(&seen, depth + 1); /* a native method on top does not count */
    struct site *site = look_up(jni, &seen);
    if (seen.frames != on_stack)
        free(seen.frames);
    return site;
}
