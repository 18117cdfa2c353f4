/* From a thread's stack to its site.
 *
 * Every allocation looks up its stack, as JVMTI gives it, in a table that needs no lock. Only a new
 * stack has its frames named, and is led to a site. Several may lead to one, as do those through
 * copies of a class. */
#include <classfile_constants.h>
#include <stdlib.h>
#include <string.h>

#include "profile/internal.h"
#include "tracking.h"

enum {
    MANY_STACKS = 1 << 20,                        /* only sizes the table: the limit is in bytes */
    LAMBDA_FRAMES = ALLOCATIONS_EXTRA_FRAMES - 1, /* between a lambda and the line that has it */
    FRAMES_ON_STACK = 64 /* a deeper walk goes to the heap: the thread may have little stack left */
};

struct allocation {
    int32_t probe, thread;
    jint count;
    bool overflows;
    const jvmtiFrameInfo *frames;
    const char *type; /* "" if the probe knows it */
};

/* A site's key, which is followed by its type. */
struct site_key {
    int32_t flavor, thread;
    size_t depth;
    struct agent_frame frames[];
};

static struct agent_stack_table *stacks; /* each with its site, or NULL if that is not tracked */
static _Atomic int64_t site_bytes;
static bool is_swept;

static struct agent_mutex lock = AGENT_MUTEX_INIT; /* its holder never calls the JVM */
static struct agent_table sites;                   /* guarded by lock */
static size_t sites_made;                          /* guarded by lock */

bool sites_start(void)
{
    site_bytes = 0;
    sites_made = 0;
    is_swept = tracking.weight && agent_is_delta();
    stacks = agent_stack_table_create(MANY_STACKS);
    return stacks != NULL;
}

void sites_stop(void)
{
    agent_stack_table_destroy(stacks);
    stacks = NULL;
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

    agent_lock(&lock);
    struct site *site =
        key.failed ? NULL : agent_table_put(&sites, key.bytes, key.size, sizeof *site);
    if (site && !site->shown.type) {
        const struct site_key *copy = agent_table_key(site);
        site->shown = (struct allocation_site){
            .number = sites_made++,
            .flavor = flavor,
            .type = (const char *)(copy->frames + depth),
            .thread = thread,
            .depth = depth,
            .frames = copy->frames,
        };
        site->is_of_jdk_type = agent_starts_with(type, "Ljava/");
        site->is_of_jvm_type = *type == '[' || strcmp(type, "Ljava/lang/String;") == 0 ||
                               strcmp(type, "Ljava/lang/Class;") == 0;
        site->memory = (int64_t)(sizeof *site + key.size);
        site_bytes += site->memory;
    }
    if (site && is_swept)
        site->holds++;
    agent_unlock(&lock);
    agent_text_finish(&key);
    return site;
}

struct site *sites_without_stack(enum allocation_flavor flavor, const char *type)
{
    return site_of(flavor, 0, type, NULL, 0);
}

struct site **sites_all(size_t *count)
{
    agent_lock(&lock);
    *count = agent_table_count(&sites);
    struct site **all = agent_calloc(*count, sizeof(struct site *));
    size_t i = 0;
    for (struct site *site = agent_table_first(&sites); all && site; site = agent_table_next(site))
        all[i++] = site;
    agent_unlock(&lock);
    return all;
}

bool sites_is_usual(struct site *site, jlong size)
{
    if (!site->size)
        atomic_compare_exchange_strong(&site->size, &(int64_t){0}, size);
    return site->size == size;
}

void sites_release(struct site *site)
{
    if (is_swept)
        site->holds--;
}

/* Did the latest census show all that was allocated at a site, and none of it alive? Only samples
 * are swept, and all their bytes are in `bytes`. */
static bool has_told_all(const struct site *site)
{
    return site->shown.live.bytes == 0 && site->bytes == site->shown.allocated.bytes;
}

void allocations_sweep(void)
{
    agent_lock(&lock);
    for (struct site *site = agent_table_first(&sites), *next; is_swept && site; site = next) {
        next = agent_table_next(site);
        if (site->holds == 0 && has_told_all(site)) {
            site_bytes -= site->memory;
            agent_table_remove(&sites, site);
        }
    }
    agent_unlock(&lock);
}

/* A thread that is attaching allocates before JVMTI will accept it. It has no frames. */
static void walk(struct allocation *seen, jvmtiFrameInfo *frames, jint depth)
{
    jvmtiEnv *jvmti = tracking_env;
    jint skip = seen->probe ? 2 : 0; /* the hook's method, and the native one that it calls */
    seen->frames = frames;
    if ((*jvmti)->GetStackTrace(jvmti, NULL, skip, depth, frames, &seen->count) != JVMTI_ERROR_NONE)
        seen->count = 0;
}

static int opcode_at(const jvmtiFrameInfo *frame)
{
    jvmtiEnv *jvmti = tracking_env;
    jint size;
    unsigned char *code;
    if ((*jvmti)->GetBytecodes(jvmti, frame->method, &size, &code) != JVMTI_ERROR_NONE)
        return JVM_OPC_nop; /* a native method */
    int opcode = frame->location < size ? code[frame->location] : JVM_OPC_nop;
    agent_release(jvmti, code);
    return opcode;
}

static bool is_at_allocation(const jvmtiFrameInfo *frame)
{
    int opcode = opcode_at(frame);
    return opcode == JVM_OPC_new || opcode == JVM_OPC_newarray || opcode == JVM_OPC_anewarray ||
           opcode == JVM_OPC_multianewarray;
}

static bool is_lambda(const struct allocation *seen)
{
    return *seen->type == 'L' && strstr(seen->type, LAMBDA_MARK);
}

/* How many of the innermost frames are no part of the site. Object.clone and its like have a frame
 * only until their caller is compiled, and a lambda is made through method handles. */
static jint count_skipped(JNIEnv *jni, const struct allocation *seen)
{
    jint native = seen->count > 1 && seen->frames[0].location == -1;
    for (jint i = native; is_lambda(seen) && i < seen->count && i <= LAMBDA_FRAMES; i++) {
        const struct agent_method *method =
            agent_method_of(tracking_env, jni, seen->frames[i].method);
        if (!agent_starts_with(method->class_name, "java.lang.invoke.") &&
            strcmp(method->name, LAMBDA_FACTORY) != 0)
            return i;
    }
    return native;
}

/* Names the frames, with original bcis. False if the object is not tracked. */
static bool name_frames(JNIEnv *jni, const struct allocation *seen, struct agent_frame *frames)
{
    size_t depth = agent_name_frames(tracking_env, jni, seen->frames, seen->count, frames);
    const struct probe *probe = seen->probe ? rewriting_probe(seen->probe) : NULL;
    if (depth < (size_t)seen->count)
        return false; /* there was a hook on the stack: the object is some agent's own */
    if (seen->probe ? !probe || depth == 0
                    : depth > 0 && rewriting_covers(frames[0].method, seen->type))
        return false;
    for (size_t i = 0; !tracking.weight && i < depth; i++)
        frames[i].bci = places_original_bci(&frames[i], seen->frames[i].method);
    if (probe) {
        frames[0].bci = probe->bci;
        frames[0].line = probe->line;
    }
    return true;
}

/* Cuts a stack that has passed under= to its innermost frame, and to the frame by which it passed.
 * Returns the new depth. */
static size_t cut_to_overflow(struct agent_frame *frames, size_t depth)
{
    size_t chosen = 0;
    while (chosen + 1 < depth && !agent_frames_pass(&frames[chosen], 1))
        chosen++;
    if (chosen > 0)
        frames[1] = frames[chosen];
    return chosen > 0 ? 2 : depth > 0;
}

static struct site *site_of_frames(JNIEnv *jni, const struct allocation *seen,
                                   struct agent_frame *frames)
{
    const struct probe *probe = seen->probe ? rewriting_probe(seen->probe) : NULL;
    bool by_bytecode = probe ? *probe->type : seen->count > 0 && is_at_allocation(seen->frames);
    jint skipped = count_skipped(jni, seen);
    size_t depth = seen->count - skipped;
    frames += skipped;
    depth = depth < (size_t)tracking.depth ? depth : (size_t)tracking.depth;
    if (!agent_frames_pass(frames, depth))
        return NULL;
    bool has_frame = seen->count > skipped;
    if (!agent_filter_method(tracking.filter, has_frame ? frames[0].method->class_name : "",
                             has_frame ? frames[0].method->name : ""))
        return NULL;
    enum allocation_flavor flavor = seen->overflows           ? ALLOCATION_OVERFLOW
                                    : by_bytecode && !skipped ? ALLOCATION_BYTECODE
                                                              : ALLOCATION_VM;
    return site_of(flavor, seen->thread, probe && !*seen->type ? probe->type : seen->type, frames,
                   seen->overflows ? cut_to_overflow(frames, depth) : depth);
}

static struct site *new_site(JNIEnv *jni, struct allocation seen)
{
    jvmtiFrameInfo caller;
    if (seen.probe && seen.count == 0) /* the one walk that this probe ever needs */
        walk(&seen, &caller, 1);
    struct agent_frame *frames = agent_calloc(seen.count, sizeof *frames);
    bool is_tracked = frames && name_frames(jni, &seen, frames);
    struct site *site = is_tracked ? site_of_frames(jni, &seen, frames) : NULL;
    free(frames);
    return site;
}

static bool is_right(JNIEnv *jni, const struct allocation *seen, struct context context, int depth)
{
    struct agent_frame frames[CONTEXT_DEPTH + ALLOCATIONS_EXTRA_FRAMES];
    jint skipped = count_skipped(jni, seen);
    /* A lambda's site is a frame further down. But an invokedynamic has a class of its own for its
     * lambdas, so the class tells the site. */
    if (seen->probe && depth <= 1)
        return !is_lambda(seen) ||
               (skipped && opcode_at(seen->frames + skipped) == JVM_OPC_invokedynamic);
    /* The JVM may throw an exception of the same class at a later instruction, which has no probe
     * to update the context. */
    if ((strstr(seen->type, "Exception;") || strstr(seen->type, "Error;")) && seen->count > 0 &&
        !is_at_allocation(seen->frames))
        return false;
    if (seen->count == 0 || !name_frames(jni, seen, frames))
        return false;
    int own = seen->probe && !skipped; /* the frame that the probe itself stands for */
    return trust_context(context, depth, own, frames + skipped, seen->count - skipped);
}

static struct site *look_up(JNIEnv *jni, struct allocation *seen)
{
    struct agent_stack_key key = {seen->frames, seen->count, seen->overflows, seen->type,
                                  (int64_t)seen->probe << 32 | (uint32_t)seen->thread};
    const struct agent_stack *stack = agent_stack_find(stacks, &key);
    if (stack)
        return stack->private_data;
    jint innermost = count_skipped(jni, seen) + 1;
    int64_t memory = site_bytes + agent_stack_table_bytes(stacks);
    /* When the memory for stacks is used up, a new stack keeps only its innermost frame. The number
     * of such stacks is bounded by the number of instructions. */
    if (memory >= tracking.stack_memory && seen->count > innermost) {
        if (agent_first_time(&site_bytes))
            agent_warn(
                "the table of stacks is full: new ones keep one frame, and are marked overflow");
        seen->overflows = true;
        if (agent_filters_stacks()) /* under= needs the whole stack */
            return new_site(jni, *seen);
        seen->count = innermost;
        return look_up(jni, seen);
    }

    /* The table must not lead to a site that a sweep may free. And the stacks that a filter leaves
     * out must not take the room of the others. */
    struct site *site = new_site(jni, *seen);
    if (!is_swept && (site || seen->count <= innermost || memory < tracking.stack_memory / 2))
        agent_stack_add(stacks, &key, site);
    return site;
}

static struct allocation allocation_here(JNIEnv *jni, int32_t probe, const char *type)
{
    int32_t thread = tracking.thread_number ? tracking.thread_number(jni) : 0;
    return (struct allocation){probe, thread, .type = type ? type : ""};
}

/* The filter needs one frame. A native method on top does not count, and takes one more. */
static jint frames_needed(const struct allocation *seen, int depth)
{
    return (depth < 1 ? 1 : depth) + (is_lambda(seen) ? LAMBDA_FRAMES : 0);
}

struct site *sites_at(JNIEnv *jni, const char *type, const jvmtiFrameInfo *frames, jint count)
{
    struct allocation seen = allocation_here(jni, 0, type);
    jint needed = frames_needed(&seen, tracking.depth) + (count > 0 && frames[0].location == -1);
    seen.frames = frames;
    seen.count = count < needed ? count : needed;
    return look_up(jni, &seen);
}

struct site *sites_here(JNIEnv *jni, int32_t probe, const char *type, int depth,
                        struct guess *guess)
{
    struct allocation seen = allocation_here(jni, probe, type);
    jint needed = frames_needed(&seen, depth);
    jvmtiFrameInfo on_stack[FRAMES_ON_STACK];
    jvmtiFrameInfo *frames =
        needed < FRAMES_ON_STACK ? on_stack : malloc((needed + 1) * sizeof *frames);
    if (!frames) {
        agent_out_of_memory();
        return NULL;
    }
    if (!probe || needed > 1)
        walk(&seen, frames, needed);
    if (seen.count == needed && frames[0].location == -1)
        walk(&seen, frames, needed + 1);
    if (guess)
        guess->is_right = is_right(jni, &seen, guess->context, depth < 1 ? 1 : depth);
    struct site *site = look_up(jni, &seen);
    if (frames != on_stack)
        free(frames);
    return site;
}
