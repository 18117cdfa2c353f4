/* Keeps the calling context in bytecode.
 *
 * Each call and each allocation is a site with a number. A ring in native memory has an entry for
 * each level of a thread's stack, and each thread has a top, which names its innermost entry. A
 * method adds an entry as it begins, writes its site there before each call or allocation, and
 * takes the entry off as it returns. A method that catches exceptions keeps its level in a local
 * variable, and puts the top back in each handler. Other methods get no variable, which would
 * double the size of a small compiled frame. HookBase.java has the arithmetic.
 *
 * A thread's salt is a hash of its id.
 *
 *     a top:     the level, in the highest 20 bits; below it, the thread's salt
 *     an entry:  the thread's salt, XORed with the site's number from bit 16 on
 *
 * A context is only a guess, since native and hidden methods have no probes. shortcuts.c trusts one
 * once a real walk has shown just those frames.
 *
 * All threads share the one ring, at levels far apart, and take no lock. Two threads may also
 * share the slot of their tops. A word that another thread has written over has the wrong salt, and
 * costs a walk. A probe that does not test the top's salt ANDs its own in, which spoils a top that
 * is another thread's. Virtual threads need nothing more. */
#include <classfile_constants.h>
#include <stdatomic.h>
#include <string.h>

#include "tracking.h"

/* As in HookBase.java. */
#define LEVEL_SHIFT 44
#define ONE_LEVEL (UINT64_C(1) << LEVEL_SHIFT)
#define SALT_SHIFT 20
#define TOP_SLOTS (1 << 13)

#define IS_DYNAMIC UINT64_C(1) /* in a site's hash: the site is an invokedynamic */

enum {
    SITE_BITS = 20,
    SITES = 1 << SITE_BITS,
    LOW_BITS = 0xffff, /* of a site's number. The others are the same for all of a method's sites */
    UNKNOWN = 0,       /* no site has one of these two as its low bits */
    BOTTOM = 1,        /* the stack ends here */
    ENTRY_SIZE = 7,    /* the most bytes that each probe takes, in a method with under 256 locals */
    SITE_SIZE = 6,
    EXIT_SIZE = 3,
    HANDLER_SIZE = 5,
    SPARE_SIZE = 100, /* for the padding of switches, which changes as they move */
    ALL_SITES = 32,   /* a method's `share` if it has room for every site */
    LEVEL = 0         /* the local variable of a method that catches exceptions */
};

struct memory {
    _Atomic uint64_t ring[UINT64_C(1) << (64 - LEVEL_SHIFT)];
    struct {
        _Atomic uint64_t top;
        uint64_t padding[7]; /* to a cache line */
    } slots[TOP_SLOTS];      /* by the low bits of a thread's id */
};

/* These are never freed, because a call that has probes may outlive any stop. A site's number is
 * the index of the site's hash in `hashes`, so a class is rewritten to the same bytes at each
 * start. */
static _Atomic uint64_t *hashes;
static struct memory *memory;
static jfieldID thread_id;

bool context_start(JNIEnv *jni, jclass base)
{
    if (memory)
        return true;
    if (!hashes && !(hashes = agent_reserve(SITES * sizeof *hashes)))
        return agent_fail("No address space for the call sites");
    jfieldID field = (*jni)->GetStaticFieldID(jni, base, "RING", "J");
    jclass thread = field ? (*jni)->FindClass(jni, "java/lang/Thread") : NULL;
    if (thread && (thread_id = (*jni)->GetFieldID(jni, thread, "tid", "J")))
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        memory = (struct memory *)(intptr_t)(*jni)->GetStaticLongField(jni, base, field);
    return agent_check_jni(jni, "find the ring of the calling context") && memory;
}

/* FNV-1a. The JVM adds to the name of a lambda's class, so that counts only up to the mark. */
static uint64_t add_name(uint64_t hash, const char *name, const char *mark)
{
    const char *end = mark ? strstr(name, mark) : NULL;
    for (; name != end && *name; name++)
        hash = (hash ^ (unsigned char)(*name == '/' ? '.' : *name)) * UINT64_C(0x100000001b3);
    return hash * SPREAD;
}

static uint64_t hash_of_method(const char *class_name, const char *name, const char *descriptor)
{
    uint64_t hash = add_name(UINT64_C(0xcbf29ce484222325), class_name, LAMBDA_MARK);
    return add_name(add_name(hash, name, NULL), descriptor, NULL);
}

static uint64_t hash_of(uint64_t method, int32_t bci, int32_t line)
{
    uint64_t place = (uint64_t)bci << 32 | (uint32_t)(line > 0 ? line : 0);
    return ((method + place) * SPREAD ^ method >> 32) & ~IS_DYNAMIC;
}

static int32_t high_bits_of(uint64_t method)
{
    return (int32_t)(method >> (64 - SITE_BITS)) & ~LOW_BITS;
}

/* UNKNOWN once the table is nearly full. */
static int32_t low_bits_of(uint64_t method, const struct classfile_site *site)
{
    uint64_t hash = hash_of(method, (int32_t)site->bci, classfile_line(site));
    if (site->opcode == JVM_OPC_invokedynamic)
        hash |= IS_DYNAMIC;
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

bool context_is_dynamic(struct context context, int level)
{
    return hashes[site_at(context, level)] & IS_DYNAMIC;
}

bool context_matches(struct context context, int depth, const struct agent_frame *frames,
                     size_t count)
{
    for (int level = 0; level < depth; level++) {
        if ((size_t)level == count)
            return site_at(context, level) == BOTTOM;
        const struct agent_method *method = frames[level].method;
        uint64_t hash = hash_of_method(method->class_name, method->name, method->descriptor);
        if ((hashes[site_at(context, level)] & ~IS_DYNAMIC) !=
            hash_of(hash, frames[level].bci, frames[level].line))
            return false;
    }
    return true;
}

/* A thread's part of the ring. */
struct stack {
    uint64_t salt;
    uint64_t top; /* 0 if an exception has invalidated it, or another thread has overwritten it */
};

static uint64_t salt_of(jlong thread)
{
    return (uint64_t)thread * SPREAD >> SALT_SHIFT;
}

static struct stack stack_of(jlong thread)
{
    uint64_t salt = salt_of(thread);
    uint64_t top =
        atomic_load_explicit(&memory->slots[thread & (TOP_SLOTS - 1)].top, memory_order_relaxed);
    return (struct stack){salt, thread && (uint32_t)top == (uint32_t)salt ? top : 0};
}

static _Atomic uint64_t *entry_at(struct stack stack, int below)
{
    return &memory->ring[(stack.top - below * ONE_LEVEL) >> LEVEL_SHIFT];
}

static uint32_t read_site(struct stack stack, int below)
{
    uint64_t word = atomic_load_explicit(entry_at(stack, below), memory_order_relaxed) ^ stack.salt;
    uint32_t site = (word >> 16) % SITES;
    bool is_known = stack.top && word == (uint64_t)site << 16 && (site & LOW_BITS) != UNKNOWN;
    return is_known ? site : UNKNOWN;
}

static void write_site(struct stack stack, int below, uint64_t site)
{
    atomic_store_explicit(entry_at(stack, below), stack.salt ^ site << 16, memory_order_relaxed);
}

jlong context_thread_id(JNIEnv *jni, jthread thread)
{
    return thread ? (*jni)->GetLongField(jni, thread, thread_id) : 0;
}

/* The hook reads a whole context, without looking for the bottom. So BOTTOM goes into each level
 * that the hook can read. */
void context_begin_thread(JNIEnv *jni, jthread thread)
{
    jlong id = context_thread_id(jni, thread);
    struct stack stack = {salt_of(id), ((uint64_t)id * SPREAD & -ONE_LEVEL) | salt_of(id)};
    for (int below = 0; below < CONTEXT_DEPTH; below++)
        write_site(stack, below, BOTTOM);
    memory->slots[id & (TOP_SLOTS - 1)].top = stack.top;
}

void context_use_up(jlong thread)
{
    struct stack stack = stack_of(thread);
    uint32_t site = read_site(stack, 0);
    if (site > BOTTOM)
        write_site(stack, 0, site & ~LOW_BITS);
}

bool context_read(jlong thread, int skipped, int depth, struct context *context)
{
    struct stack stack = stack_of(thread);
    uint64_t near = 0, far = 0, site = SITES;
    for (int i = 0; i < depth && site > BOTTOM; i++) {
        site = read_site(stack, skipped + i);
        if (i < 3)
            near |= site << i * SITE_BITS;
        else
            far |= site << (i - 3) * SITE_BITS;
    }
    *context = (struct context){near, far};
    return site != UNKNOWN;
}

static void call(struct classfile_site *site, const char *name, const char *descriptor)
{
    classfile_call(site, instrument_hook_name(), name, descriptor);
}

/* Small methods of java.lang that are called very often, call none of the program's code, and
 * allocate nothing unless they throw. A call to one of them needs no site, and a method with no
 * other calls needs no probes. That covers most constructors. */
bool context_is_quiet(const char *class_name, const char *name)
{
    static const char *const quiet[][2] = {
        {"Object", "<init>"},
        {"Object", "getClass"},
        {"Number", "<init>"},
        {"Record", "<init>"},
        {"Enum", "ordinal"},
        {"System", "arraycopy"},
        {"Math", "min"},
        {"Math", "max"},
        {"Math", "abs"},
        {"Integer", "intValue"},
        {"Long", "longValue"},
        {"Double", "doubleValue"},
        {"Boolean", "booleanValue"},
        {"String", "length"},
        {"String", "isEmpty"},
        {"String", "charAt"},
        {"String", "equals"},
        {"String", "hashCode"},
        {"String", "coder"},
        {"String", "isLatin1"},
        {"String", "checkIndex"},
        {"StringLatin1", "charAt"},
        {"StringUTF16", "charAt"},
        {"StringLatin1", "checkIndex"},
        {"StringLatin1", "equals"},
        {"StringLatin1", "hashCode"},
        {"StringUTF16", "hashCode"},
    };
    if (!agent_starts_with(class_name, "java/lang/") &&
        !agent_starts_with(class_name, "java.lang."))
        return false;
    for (size_t i = 0; i < sizeof quiet / sizeof *quiet; i++)
        if (strcmp(name, quiet[i][1]) == 0 && strcmp(class_name + 10, quiet[i][0]) == 0)
            return true;
    return false;
}

/* Calls are left out by the callee's name. So a site that is still in the entry from an earlier
 * call never passes for the site of a call that has none. The exception is a quiet method, which an
 * earlier call may have reached through an interface: trust.c looks out for that. */
static bool gets_site(void *context, const struct classfile_member *callee)
{
    int share = ((const struct progress *)context)->share;
    if (callee->class_name && (instrument_is_hook(callee->class_name) || /* another agent's probe */
                               context_is_quiet(callee->class_name, callee->name)))
        return false;
    if (share == ALL_SITES || !callee->name)
        return share > 0;
    return (int)((add_name(0, callee->name, NULL) >> 32) % ALL_SITES) < share;
}

/* The frames that make a lambda are no part of its stack. The other methods of java.lang.invoke
 * are useless too, since hidden frames lie between them. */
static bool is_left_out(const struct classfile_method *method)
{
    return agent_starts_with(method->class_name, "java/lang/invoke/") ||
           strcmp(method->name, LAMBDA_FACTORY) == 0;
}

/* HotSpot compiles no method past CLASSFILE_HUGE_METHOD. One that is interpreted anyway may grow
 * for as long as its branches are sure to reach. */
static uint32_t size_limit(const struct classfile_method *method)
{
    return method->code_size > CLASSFILE_HUGE_METHOD ? INT16_MAX : CLASSFILE_HUGE_METHOD;
}

void context_probe_entry(struct progress *progress, struct classfile_site *site, uint32_t growth)
{
    const struct classfile_method *method = site->method;
    struct classfile_census census = classfile_census(site);
    progress->share = ALL_SITES;
    uint32_t calls = classfile_count_calls(site, gets_site, progress);
    /* A method that neither calls nor allocates adds nothing to any context. But if it catches what
     * a quiet method throws, it has to put the top back. */
    bool may_catch = census.handlers > 0 && census.calls > 0;
    progress->has_entry = (calls + census.allocations > 0 || may_catch) && !is_left_out(method);
    if (!progress->has_entry)
        return;
    uint32_t size = method->code_size + SPARE_SIZE + ENTRY_SIZE + growth +
                    EXIT_SIZE * census.exits + HANDLER_SIZE * census.handlers;
    while (size + SITE_SIZE * calls > size_limit(method) && --progress->share > 0)
        calls = classfile_count_calls(site, gets_site, progress);

    progress->method = hash_of_method(method->class_name, method->name, method->descriptor);
    if (census.handlers > 0)
        classfile_declare_ints(site, 1);
    classfile_push_int(site, high_bits_of(progress->method) >> 16);
    if (census.handlers > 0) {
        call(site, "enterCatching", "(I)I");
        classfile_set_int_local(site, LEVEL);
    } else {
        call(site, "enter", "(I)V");
    }
}

void context_probe_site(void *context, struct classfile_site *site)
{
    const struct progress *progress = context;
    if (!progress->has_entry || !gets_site(context, &site->member))
        return;
    /* A 16-bit number needs no entry in the constant pool. That matters because a
     * retransformation's time grows with the square of the number of constants. */
    classfile_push_int(site, (int16_t)low_bits_of(progress->method, site));
    call(site, "at", "(I)V");
}

void context_probe_return(void *progress, struct classfile_site *site)
{
    if (((struct progress *)progress)->has_entry)
        call(site, "leave", "()V");
}

/* A throw invalidates the thread's top entry. The method that catches the exception may have no
 * probes, and its callees would otherwise take the thrower's entry for their caller's. */
void context_probe_throw(void *progress, struct classfile_site *site)
{
    if (((struct progress *)progress)->has_entry)
        call(site, "lose", "()V");
}

void context_probe_handler(void *progress, struct classfile_site *site)
{
    if (!((struct progress *)progress)->has_entry)
        return;
    classfile_push_int_local(site, LEVEL);
    call(site, "caught", "(I)V");
}
