/* Keeps the calling context in bytecode.
 *
 * Each call and each allocation is a site with a number. Each thread has a row in native memory: a
 * ring with an entry for each level of its stack, and the level of the top entry. A method adds an
 * entry as it begins, writes its site there before each call or allocation, and takes the entry off
 * as it returns. A method that catches exceptions keeps its level in a local variable, and puts the
 * top back in each handler. HookBase.java has the arithmetic.
 *
 * A context is only a guess, since native and hidden methods have no probes. shortcuts.c trusts one
 * once a real walk has shown just those frames.
 *
 * Threads share rows and take no lock. Each word holds its level, mixed with a salt of the thread's
 * own. So a word that another thread or a much deeper call has written over reads as nonsense, and
 * costs a walk. Virtual threads need nothing more. */
#include <stdatomic.h>
#include <string.h>

#include "tracking.h"

/* As in HookBase.java. */
#define ROW_BITS 11
#define RING_LENGTH 512

struct row {
    _Atomic uint64_t top, ring[RING_LENGTH];
    uint64_t padding[7]; /* to a whole number of cache lines */
};

enum {
    SITE_BITS = 20,
    SITES = 1 << SITE_BITS,
    LOW_BITS = 0xffff, /* of a site's number. The others are the same for all of a method's sites */
    UNKNOWN = 0,       /* no site has one of these two as its low bits */
    BOTTOM = 1,        /* the stack ends here */
    ENTRY_SIZE = 9,    /* the most bytes that each probe takes */
    SITE_SIZE = 6,
    EXIT_SIZE = 3,
    HANDLER_SIZE = 7,
    LEVEL = 0 /* the local variable of a method that catches exceptions */
};

/* These are never freed, because a call that has probes may outlive any stop. A site's number is
 * the index of the site's hash in `hashes`, so a class is rewritten to the same bytes at each
 * start. */
static _Atomic uint64_t *hashes;
static struct row *rows;
static jfieldID thread_id;

bool context_start(JNIEnv *jni, jclass base)
{
    if (rows)
        return true;
    if (!hashes && !(hashes = agent_reserve(SITES * sizeof *hashes)))
        return agent_fail("No address space for the call sites");
    jfieldID field = (*jni)->GetStaticFieldID(jni, base, "ROWS", "J");
    jclass thread = field ? (*jni)->FindClass(jni, "java/lang/Thread") : NULL;
    if (thread && (thread_id = (*jni)->GetFieldID(jni, thread, "tid", "J")))
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        rows = (struct row *)(intptr_t)(*jni)->GetStaticLongField(jni, base, field);
    return agent_check_jni(jni, "find the rows of the calling context") && rows;
}

/* FNV-1a. The JVM adds to the name of a lambda's class, so that counts only up to the mark. */
static uint64_t add_name(uint64_t hash, const char *name, const char *mark)
{
    const char *end = mark ? strstr(name, mark) : NULL;
    for (; name != end && *name; name++)
        hash = (hash ^ (unsigned char)(*name == '/' ? '.' : *name)) * UINT64_C(0x100000001b3);
    return hash * SPREAD;
}

static uint64_t hash_of(const char *class_name, const char *name, const char *descriptor,
                        int32_t bci, int32_t line)
{
    uint64_t hash = add_name(UINT64_C(0xcbf29ce484222325), class_name, LAMBDA_MARK);
    hash = add_name(add_name(hash, name, NULL), descriptor, NULL);
    return (hash + ((uint64_t)bci << 32 | (uint32_t)(line > 0 ? line : 0))) * SPREAD ^ hash >> 32;
}

static int32_t high_bits_of(const struct classfile_method *method)
{
    uint64_t hash = hash_of(method->class_name, method->name, method->descriptor, 0, 0);
    return (int32_t)(hash >> (64 - SITE_BITS)) & ~LOW_BITS;
}

/* UNKNOWN once the table is nearly full. */
static int32_t low_bits_of(const struct classfile_site *site)
{
    const struct classfile_method *method = site->method;
    uint64_t hash = hash_of(method->class_name, method->name, method->descriptor,
                            (int32_t)site->bci, classfile_line(site));
    _Atomic uint64_t *part = &hashes[high_bits_of(method)];
    for (uint32_t tries = 0; tries < 64; tries++) {
        int32_t low = (int32_t)((hash >> 44) + tries) & LOW_BITS;
        uint64_t found = 0;
        if (low > BOTTOM &&
            (atomic_compare_exchange_strong(&part[low], &found, hash) || found == hash))
            return low;
    }
    return UNKNOWN;
}

static int32_t site_at(struct context context, int level)
{
    return (int32_t)(((level < 3 ? context.near : context.far) >> level % 3 * SITE_BITS) % SITES);
}

bool context_matches(struct context context, int depth, const struct agent_frame *frames,
                     size_t count)
{
    for (int level = 0; level < depth; level++) {
        if ((size_t)level == count)
            return site_at(context, level) == BOTTOM;
        const struct agent_method *method = frames[level].method;
        if (hashes[site_at(context, level)] != hash_of(method->class_name, method->name,
                                                       method->descriptor, frames[level].bci,
                                                       frames[level].line))
            return false;
    }
    return true;
}

/* The thread's salt, which is made from its id. 0 for a thread that is still being constructed. */
static uint64_t salt_of(JNIEnv *jni, jthread thread)
{
    return thread ? (uint64_t)(*jni)->GetLongField(jni, thread, thread_id) * SPREAD : 0;
}

static struct row *row_of(uint64_t salt)
{
    return &rows[salt >> (64 - ROW_BITS)];
}

static uint64_t read_word(_Atomic uint64_t *word, uint64_t salt)
{
    return atomic_load_explicit(word, memory_order_relaxed) ^ salt;
}

static void write_word(_Atomic uint64_t *word, uint64_t salt, uint32_t level, uint32_t site)
{
    atomic_store_explicit(word, ((uint64_t)level << 32 | site) ^ salt, memory_order_relaxed);
}

static uint32_t read_site(uint64_t salt, uint32_t level)
{
    uint64_t entry = read_word(&row_of(salt)->ring[level % RING_LENGTH], salt);
    bool is_known =
        entry >> 32 == level && (uint32_t)entry < SITES && (entry & LOW_BITS) != UNKNOWN;
    return is_known ? (uint32_t)entry : UNKNOWN;
}

/* Reads the level of the thread's top entry. False if the level is lost: an exception has
 * invalidated it, or another thread that shares the row has overwritten it. */
static bool read_top(uint64_t salt, uint32_t *level)
{
    uint64_t top = read_word(&row_of(salt)->top, salt);
    *level = (uint32_t)(top >> 32);
    return salt && (uint32_t)top == 0;
}

void context_begin_thread(JNIEnv *jni, jthread thread)
{
    uint64_t salt = salt_of(jni, thread);
    write_word(&row_of(salt)->ring[0], salt, 0, BOTTOM);
    write_word(&row_of(salt)->top, salt, 0, 0);
}

void context_use_up(JNIEnv *jni, jthread thread)
{
    uint32_t top;
    uint64_t salt = salt_of(jni, thread);
    uint32_t site = read_top(salt, &top) ? read_site(salt, top) : UNKNOWN;
    if (site > BOTTOM)
        write_word(&row_of(salt)->ring[top % RING_LENGTH], salt, top, site & ~LOW_BITS);
}

static bool read_context(uint64_t salt, int skipped, struct context *context, int depth)
{
    uint32_t top;
    *context = (struct context){0};
    if (!read_top(salt, &top))
        return false;
    for (int i = 0; i < depth; i++) {
        uint64_t site = read_site(salt, top - skipped - i);
        *(i < 3 ? &context->near : &context->far) |= site << i % 3 * SITE_BITS;
        if (site <= BOTTOM)
            return site == BOTTOM;
    }
    return true;
}

bool context_of_callers(jlong thread, struct context *context, int depth)
{
    return read_context((uint64_t)thread * SPREAD, 1, context, depth);
}

bool context_of_thread(JNIEnv *jni, jthread thread, struct context *context, int depth)
{
    return read_context(salt_of(jni, thread), 0, context, depth);
}

static void call(struct classfile_site *site, const char *name, const char *descriptor)
{
    classfile_call(site, instrument_hook_name(), name, descriptor);
}

enum context_probes context_probe_entry(struct classfile_site *site, uint32_t growth)
{
    struct classfile_census census = classfile_census(site);
    /* A method that neither calls nor allocates adds nothing to any context. The methods of
     * java.lang.invoke need no probes either: their frames are skipped where they make a lambda,
     * and are useless elsewhere, since hidden frames lie between them. */
    if (census.calls + census.allocations == 0 ||
        strncmp(site->method->class_name, "java/lang/invoke/", 17) == 0)
        return CONTEXT_NONE;
    if (census.handlers > 0)
        classfile_declare_ints(site, 1);
    classfile_push_int(site, high_bits_of(site->method) >> 16);
    if (census.handlers > 0) {
        call(site, "enterCatching", "(I)I");
        classfile_set_int_local(site, LEVEL);
    } else {
        call(site, "enter", "(I)V");
    }
    uint32_t size = site->method->code_size + ENTRY_SIZE + census.allocations * growth +
                    SITE_SIZE * (census.calls + census.allocations) + EXIT_SIZE * census.exits +
                    HANDLER_SIZE * census.handlers;
    return size > CLASSFILE_HUGE_METHOD ? CONTEXT_FRAME_ONLY : CONTEXT_SITES;
}

void context_probe_site(void *progress, struct classfile_site *site)
{
    if (((struct progress *)progress)->context != CONTEXT_SITES)
        return;
    if (site->member.class_name && instrument_is_hook(site->member.class_name))
        return; /* another agent's probe */
    /* A 16-bit number needs no entry in the constant pool. That matters because a
     * retransformation's time grows with the square of the number of constants. */
    classfile_push_int(site, (int16_t)low_bits_of(site));
    call(site, "at", "(I)V");
}

void context_probe_return(void *progress, struct classfile_site *site)
{
    if (((struct progress *)progress)->context != CONTEXT_NONE)
        call(site, "leave", "()V");
}

/* A throw invalidates the thread's top entry. The method that catches the exception may have no
 * probes, and its callees would otherwise take the thrower's entry for their caller's. */
void context_probe_throw(void *progress, struct classfile_site *site)
{
    if (((struct progress *)progress)->context != CONTEXT_NONE)
        call(site, "lose", "()V");
}

void context_probe_handler(void *progress, struct classfile_site *site)
{
    if (((struct progress *)progress)->context == CONTEXT_NONE)
        return;
    classfile_push_int_local(site, LEVEL);
    call(site, "caught", "(I)V");
}
