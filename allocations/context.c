/* Keeps the calling context in bytecode.
 *
 * Each call and each allocation is a site with a number. Before one, a probe writes that number,
 * and those of the five calls that led to it, into the thread's row. A method reads the row into
 * local variables on entry, and puts it back on return. So there is no stack to keep in step, and
 * an exception needs no handler. HookBase.java has the arithmetic.
 *
 * A context is only a guess, since native and hidden methods have no probes. shortcuts.c trusts one
 * once a real walk has shown just those frames.
 *
 * Threads share rows and take no lock. Each signs the row with a salt of its own, and mixes that
 * into the words as well, so that even in a race another thread's read as nonsense and cost a walk.
 * Virtual threads need nothing more. */
#include <classfile_constants.h>
#include <stdatomic.h>
#include <string.h>

#include "context.h"

/* As in HookBase.java. */
#define SITE_BITS 20
#define ROW_BITS 10
#define ROW_LENGTH 8

enum {
    SITES = 1 << SITE_BITS,
    UNKNOWN = 0,     /* these two are no site's number */
    BOTTOM = 1,      /* the stack ends here */
    ENTRY_SIZE = 32, /* the most bytes that the probes take */
    SITE_SIZE = 14,
    WIDE_SIZE = 6
};
enum local {
    SALT,
    NEAR,
    FAR,
    LOCALS
};

/* These last for good, as calls with probes may. A site's number is the place of its hash here, so
 * a class gets the same bytes at each start. */
static _Atomic uint64_t *hashes;
static jlongArray rows;
static jfieldID thread_id;

bool context_start(JNIEnv *jni, jclass base)
{
    if (rows)
        return true;
    if (!hashes && !(hashes = agent_reserve(SITES * sizeof *hashes)))
        return agent_fail("No address space for the call sites");
    jfieldID field = (*jni)->GetStaticFieldID(jni, base, "ROWS", "[J");
    jclass thread = field ? (*jni)->FindClass(jni, "java/lang/Thread") : NULL;
    if (thread && (thread_id = (*jni)->GetFieldID(jni, thread, "tid", "J")))
        rows = (*jni)->NewGlobalRef(jni, (*jni)->GetStaticObjectField(jni, base, field));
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

/* UNKNOWN once the table is nearly full. */
static int32_t number_of(const struct classfile_site *site)
{
    const struct classfile_method *method = site->method;
    uint64_t hash = hash_of(method->class_name, method->name, method->descriptor,
                            (int32_t)site->bci, classfile_line(site));
    for (uint32_t tries = 0; tries < 64; tries++) {
        int32_t number = (int32_t)(((hash >> (64 - SITE_BITS)) + tries) % SITES);
        uint64_t found = 0;
        if (number > BOTTOM &&
            (atomic_compare_exchange_strong(&hashes[number], &found, hash) || found == hash))
            return number;
    }
    return UNKNOWN;
}

static int32_t site_at(struct context context, int level)
{
    return (int32_t)(((level < 3 ? context.near : context.far) >> level % 3 * SITE_BITS) % SITES);
}

/* The first `count` sites of a word, which may be asked for fewer than none or more than it has. */
static uint64_t first_sites(uint64_t word, int count)
{
    return count <= 0 ? 0 : word & ((UINT64_C(1) << (count < 3 ? count : 3) * SITE_BITS) - 1);
}

/* How many of a word's three numbers come before the first that is no site's. */
static int leading_sites(uint64_t word)
{
    int count = 0;
    for (; count < 3 && word % SITES > BOTTOM; word >>= SITE_BITS)
        count++;
    return count;
}

bool context_cut(struct context *context, int depth)
{
    int known = leading_sites(context->near);
    if (known == 3)
        known += leading_sites(context->far);
    if (known < depth && site_at(*context, known) == UNKNOWN)
        return false;
    int kept = known < depth ? known + 1 : depth;
    *context =
        (struct context){first_sites(context->near, kept), first_sites(context->far, kept - 3)};
    return true;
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

/* 0 for a thread that is still being made. */
static uint64_t salt_of(JNIEnv *jni, jthread thread)
{
    return thread ? (uint64_t)(*jni)->GetLongField(jni, thread, thread_id) * SPREAD : 0;
}

static jsize row_of(uint64_t salt)
{
    return (jsize)(salt >> (64 - ROW_BITS)) * ROW_LENGTH;
}

static void set_site(JNIEnv *jni, jthread thread, uint64_t site)
{
    uint64_t salt = salt_of(jni, thread);
    jlong words[] = {(jlong)(site ^ salt), (jlong)salt, (jlong)salt};
    (*jni)->SetLongArrayRegion(jni, rows, row_of(salt), 3, words);
}

void context_begin_thread(JNIEnv *jni, jthread thread)
{
    set_site(jni, thread, BOTTOM);
}

void context_use_up(JNIEnv *jni, jthread thread)
{
    set_site(jni, thread, UNKNOWN);
}

bool context_of_thread(JNIEnv *jni, jthread thread, struct context *context, int depth)
{
    uint64_t salt = salt_of(jni, thread);
    jlong words[3];
    (*jni)->GetLongArrayRegion(jni, rows, row_of(salt), 3, words);
    *context = (struct context){(uint64_t)words[0] ^ salt, (uint64_t)words[1] ^ salt};
    return salt && (uint64_t)words[2] == salt && context_cut(context, depth);
}

static void call(struct classfile_site *site, const char *name, const char *descriptor)
{
    classfile_call(site, instrument_hook_name(), name, descriptor);
}

void context_push_callers(struct classfile_site *site)
{
    classfile_push_long(site, NEAR);
    classfile_push_long(site, FAR);
}

bool context_probe_entry(struct classfile_site *site, uint32_t growth)
{
    struct classfile_census census = classfile_census(site);
    /* A leaf adds nothing to any context. The frames of method handles are skipped where they make
     * a lambda, and are useless elsewhere, since hidden ones lie between them. */
    if (census.calls + census.allocations == 0 ||
        strncmp(site->method->class_name, "java/lang/invoke/", 17) == 0)
        return false;
    uint32_t each = SITE_SIZE + (census.locals + 2 * LOCALS > UINT8_MAX ? WIDE_SIZE : 0);
    uint32_t size = site->method->code_size + ENTRY_SIZE + census.allocations * growth +
                    each * (census.calls + census.allocations + census.exits);
    if (size > INSTRUMENT_HUGE_METHOD) {
        context_probe_throw(site);
        return false;
    }
    classfile_declare_longs(site, LOCALS);
    call(site, "salt", "()J");
    classfile_set_long(site, SALT);
    for (enum local which = NEAR; which <= FAR; which++) {
        classfile_push_long(site, SALT);
        call(site, which == NEAR ? "near" : "far", "(J)J");
        classfile_set_long(site, which);
    }
    return true;
}

void context_probe_site(struct classfile_site *site)
{
    if (site->member.class_name && instrument_is_hook(site->member.class_name))
        return; /* another agent's probe */
    int32_t number = number_of(site);
    classfile_push_long(site, SALT);
    context_push_callers(site);
    /* In halves, which need no constant: a retransformation's time goes with their square. */
    classfile_push_int(site, number >> 16);
    classfile_push_int(site, (number & 0xffff) + INT16_MIN);
    call(site, "at", "(JJJII)V");
}

void context_probe_return(struct classfile_site *site)
{
    classfile_push_long(site, SALT);
    context_push_callers(site);
    call(site, "leave", "(JJJ)V");
}

/* The frame that catches the exception may have no probes, and then would pass on this one's. */
void context_probe_throw(struct classfile_site *site)
{
    call(site, "lose", "()V");
}
