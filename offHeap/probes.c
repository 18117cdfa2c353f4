/* The methods that allocate are native, and a native method cannot take a probe. So the probes go
 * around the calls of those methods:
 *
 *     long address = unsafe.allocateMemory(size);  Hook.allocated(address, size, ...);
 *     Hook.freeing(address);  unsafe.freeMemory(address);
 *
 * In that order, no other thread can be given an address while the ledger still has it. */
#include <stdlib.h>
#include <string.h>

#include "probes.h"
#include "sources.h"

#define ALLOCATED "(JJJI)V"

/* The JDK's classes that make such calls, in any of JDK 8 to 25. */
static const struct {
    const char *name;
    enum source source;
} jdk_classes[] = {
    {"java/nio/DirectByteBuffer", DIRECT_BUFFER},
    {"java/nio/DirectByteBuffer$Deallocator", DIRECT_BUFFER},
    {"sun/nio/ch/FileChannelImpl$Unmapper", MAPPING},
    {"jdk/internal/foreign/NativeMemorySegmentImpl", SEGMENT},
    {"jdk/internal/foreign/NativeMemorySegmentImpl$1", SEGMENT},
    {"jdk/internal/foreign/SegmentFactories", SEGMENT},
    {"jdk/internal/foreign/SegmentFactories$1", SEGMENT},
    {"jdk/internal/foreign/SegmentFactories$2", SEGMENT},
    {"sun/misc/Unsafe", UNSAFE_BLOCK},
    {"sun/nio/ch/Util", TEMPORARY_BUFFER},
    {"java/util/zip/Inflater", INFLATER},
    {"java/util/zip/Inflater$InflaterZStreamRef", INFLATER},
    {"java/util/zip/Deflater", DEFLATER},
    {"java/util/zip/Deflater$DeflaterZStreamRef", DEFLATER},
    {"java/lang/Thread", THREAD_STACK},
};

#define JDK_CLASSES (sizeof jdk_classes / sizeof *jdk_classes)

/* What a call does. Unsafe.reallocateMemory both frees and allocates. */
enum {
    FREES = 1 << 0,        /* the address in its first long operand */
    TAKES_SIZE = 1 << 1,   /* in its last operand */
    ALLOCATES = 1 << 2,    /* and returns the address */
    CHARGES_POOL = 1 << 3, /* with the bytes in its first long operand */
    STARTS = 1 << 4        /* its receiver, a thread */
};

/* The probes' own variables in a method. */
enum {
    SIZE,
    IN_POOL,
    VARIABLES
};

struct rewriting {
    enum source source;
    struct agent_table methods; /* the set of those that need probes, by name and descriptor */
};

static _Atomic int missing;

static bool is_call(const struct classfile_site *site, const char *name, const char *descriptor)
{
    return strcmp(site->member.name, name) == 0 && strcmp(site->member.descriptor, descriptor) == 0;
}

static unsigned effects_of_unsafe(const struct classfile_site *site)
{
    const char *callee = site->member.class_name ? site->member.class_name : "";
    if (strcmp(callee, "sun/misc/Unsafe") != 0 && strcmp(callee, "jdk/internal/misc/Unsafe") != 0)
        return 0;
    if (is_call(site, "allocateMemory", "(J)J"))
        return TAKES_SIZE | ALLOCATES;
    if (is_call(site, "reallocateMemory", "(JJ)J"))
        return FREES | TAKES_SIZE | ALLOCATES;
    return is_call(site, "freeMemory", "(J)V") ? FREES : 0;
}

/* From JDK 22 on the allocation is in a wrapper. The probes go around the call of the wrapper,
 * because only the calling method knows whether it has charged the pool. */
static unsigned effects_for_segment(const struct classfile_site *site)
{
    if (is_call(site, "reserveMemory", "(JJ)V"))
        return CHARGES_POOL;
    if (is_call(site, "allocateMemoryWrapper", "(J)J"))
        return TAKES_SIZE | ALLOCATES;
    return strcmp(site->method->name, "allocateMemoryWrapper") == 0 ? 0 : effects_of_unsafe(site);
}

static unsigned effects_of(const struct rewriting *rewriting, const struct classfile_site *site)
{
    switch (rewriting->source) {
    case MAPPING: /* the name is unmap, unmap0, or on JDK 8 that of an accessor */
        return strcmp(site->member.descriptor, "(JJ)I") == 0 ? FREES : 0;
    case SEGMENT:
        return effects_for_segment(site);
    case INFLATER:
    case DEFLATER:
        if (is_call(site, "init", "(Z)J") || is_call(site, "init", "(IIZ)J"))
            return ALLOCATES;
        return is_call(site, "end", "(J)V") ? FREES : 0;
    case THREAD_STACK:
        return is_call(site, "start0", "()V") ? STARTS : 0;
    default:
        return effects_of_unsafe(site);
    }
}

/* The JDK maps a file in many ways, but always gives the address and size to a new Unmapper. JDK 8
 * has a second constructor, which javac made, and which only calls the first. */
static bool is_new_mapping(const struct rewriting *rewriting, const struct classfile_method *method)
{
    return rewriting->source == MAPPING && strcmp(method->name, "<init>") == 0 &&
           agent_starts_with(method->descriptor, "(JJ") && !strchr(method->descriptor, '$');
}

static void call_allocated(const struct rewriting *rewriting, struct classfile_site *site)
{
    classfile_push_long(site, IN_POOL);
    classfile_push_int(site, (int32_t)rewriting->source);
    classfile_call(site, instrument_hook_name(), "allocated", ALLOCATED);
}

static void probe_entry(void *context, struct classfile_site *site)
{
    classfile_declare_longs(site, VARIABLES);
    for (int variable = 0; variable < VARIABLES; variable++) {
        classfile_call(site, instrument_hook_name(), "zero", "()J");
        classfile_set_long(site, (uint8_t)variable);
    }
    if (is_new_mapping(context, site->method)) {
        classfile_push_argument(site, 1);
        classfile_push_argument(site, 2);
        call_allocated(context, site);
    }
}

static void probe_before_call(void *context, struct classfile_site *site)
{
    unsigned effects = effects_of(context, site);
    char operands[CLASSFILE_MAX_VALUES];
    classfile_operands(site, operands);
    if (effects & FREES) {
        classfile_push_operand(site, strcspn(operands, "J"));
        classfile_call(site, instrument_hook_name(), "freeing", "(J)V");
    }
    if (effects & TAKES_SIZE) {
        classfile_push_operand(site, strlen(operands) - 1);
        classfile_set_long(site, SIZE);
    }
    if (effects & CHARGES_POOL) {
        classfile_push_operand(site, strcspn(operands, "J"));
        classfile_set_long(site, IN_POOL);
    }
    if (effects & STARTS) {
        classfile_push_operand(site, 0);
        classfile_call(site, instrument_hook_name(), "starting", "(Ljava/lang/Object;)V");
    }
}

static void probe_after_call(void *context, struct classfile_site *site)
{
    if (!(effects_of(context, site) & ALLOCATES))
        return;
    classfile_push_result(site);
    classfile_push_long(site, SIZE);
    call_allocated(context, site);
}

/* Is the method in the set? With `adds`, it is put there first. */
static bool has_method(struct agent_table *set, const struct classfile_method *method, bool adds)
{
    struct agent_text key = {0};
    agent_appendf(&key, "%s%s", method->name, method->descriptor);
    bool has = !key.failed && (adds ? agent_table_put(set, key.bytes, key.size, 1)
                                    : agent_table_find(set, key.bytes, key.size));
    agent_text_finish(&key);
    return has;
}

static void note_method(void *context, struct classfile_site *site)
{
    struct rewriting *rewriting = context;
    if (effects_of(rewriting, site) || is_new_mapping(rewriting, site->method))
        has_method(&rewriting->methods, site->method, true);
}

static bool select_method(void *context, const struct classfile_method *method)
{
    struct rewriting *rewriting = context;
    return has_method(&rewriting->methods, method, false);
}

static void warn_skipped(void *context, const char *class_name,
                         const struct classfile_method *method, const char *reason)
{
    missing++;
    agent_warn("cannot see what %s%s%s allocates and frees: %s",
               class_name ? class_name : "a class", method ? "." : "", method ? method->name : "",
               reason);
}

/* On JDK 8 the methods of sun.misc.Unsafe are themselves native, so there each class of the
 * program's that calls them gets the probes. The bytes are a class file or a constant pool. The
 * JVM's accessors for reflection are left out: they would show only some of a method's calls. */
static bool may_call_unsafe(const char *name, const unsigned char *bytes, jint size)
{
    static const char *const texts[] = {"sun/misc/Unsafe", "allocateMemory", "freeMemory"};
    bool has[3];
    for (int i = 0; i < 3; i++)
        has[i] = memmem(bytes, (size_t)size, texts[i], strlen(texts[i])) != NULL;
    return has[0] && (has[1] || has[2]) && !agent_starts_with(name, "sun/reflect/");
}

/* SOURCES if the class needs no probes. */
static enum source source_in(jvmtiEnv *jvmti, const struct instrument_load *load)
{
    const char *name = load->name ? load->name : "";
    for (size_t i = 0; i < JDK_CLASSES; i++) {
        if (strcmp(name, jdk_classes[i].name) == 0)
            return jdk_classes[i].source;
    }
    bool is_candidate = load->loader && agent_java_version(jvmti) == 8;
    return is_candidate && may_call_unsafe(name, load->data, load->size) ? UNSAFE_BLOCK : SOURCES;
}

/* The first pass inserts nothing, and only finds the methods that need probes. All other methods,
 * such as DirectByteBuffer.get, then stay exactly as they are. */
void probes_rewrite(jvmtiEnv *jvmti, JNIEnv *jni, const struct instrument_load *load)
{
    struct rewriting rewriting = {.source = source_in(jvmti, load)};
    if (rewriting.source == SOURCES)
        return;
    const struct classfile_probes search = {.context = &rewriting, .before_invoke = note_method};
    const struct classfile_probes probes = {
        .context = &rewriting,
        .select = select_method,
        .on_entry = probe_entry,
        .before_invoke = probe_before_call,
        .after_invoke = probe_after_call,
        .skipped = warn_skipped,
    };
    struct classfile_bytes none;
    classfile_rewrite(load->data, (size_t)load->size, &search, &none);
    if (agent_table_count(&rewriting.methods) > 0)
        instrument_rewrite(jni, &(struct agent_filter){0}, &probes, load);
    agent_table_finish(&rewriting.methods);
}

/* An array's class has no constants. Those of an anonymous class, whose name ends with a slash and
 * a number, may be live objects, which JDK 8 cannot write out. */
static bool has_plain_constants(const char *name)
{
    const char *last = strrchr(name, '/');
    return *name != '[' && !(last && last[1] >= '0' && last[1] <= '9');
}

static void add_if_caller(struct agent_text *names, jvmtiEnv *jvmti, JNIEnv *jni, jclass klass)
{
    jobject loader = NULL;
    jint count, size;
    unsigned char *pool = NULL;
    char *name = agent_class_name(jvmti, klass);
    if (name && has_plain_constants(name) &&
        AGENT_OK((*jvmti)->GetClassLoader(jvmti, klass, &loader)) && loader &&
        AGENT_OK((*jvmti)->GetConstantPool(jvmti, klass, &count, &size, &pool)) &&
        may_call_unsafe(name, pool, size))
        agent_appendf(names, "%s.;", name);
    (*jni)->DeleteLocalRef(jni, loader);
    agent_release(jvmti, pool);
    free(name);
}

static void add_callers_of_unsafe(struct agent_text *names, jvmtiEnv *jvmti, JNIEnv *jni)
{
    if (!agent_add_capabilities(jvmti, &(jvmtiCapabilities){.can_get_constant_pool = 1}))
        return;
    jint count;
    jclass *classes = agent_loaded_classes(jvmti, jni, &count);
    for (jint i = 0; i < count; i++) {
        add_if_caller(names, jvmti, jni, classes[i]);
        (*jni)->DeleteLocalRef(jni, classes[i]);
    }
    agent_release(jvmti, classes);
}

bool probes_retransform(jvmtiEnv *jvmti, JNIEnv *jni, jvmtiEventMode mode)
{
    static const struct classfile_probes probes = {.skipped = warn_skipped};
    bool is_jdk_8 = agent_java_version(jvmti) == 8;
    struct agent_text names = {0};
    for (size_t i = 0; i < JDK_CLASSES; i++) {
        if (!is_jdk_8 || jdk_classes[i].source != UNSAFE_BLOCK)
            agent_appendf(&names, "%s.;", jdk_classes[i].name);
    }
    if (is_jdk_8)
        add_callers_of_unsafe(&names, jvmti, jni);
    bool ok =
        !names.failed && instrument_retransform(jni, &(struct agent_filter){.include = names.bytes},
                                                mode == JVMTI_ENABLE ? &probes : NULL);
    agent_text_finish(&names);
    if (mode == JVMTI_DISABLE)
        missing = 0;
    return ok;
}

int probes_missing(void)
{
    return missing;
}
