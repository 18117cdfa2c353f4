/* compiledMethodLoad: what did the JIT compile, where is it, and what was inlined into it?
 *
 * The JVM posts these events from a thread of its own, some time after the fact. GenerateEvents
 * posts them again, at once, for all the code that there is. The agent calls GenerateEvents when it
 * starts, for the code that was compiled earlier, and when it stops, for the events that are still
 * in the JVM's queue. */
#include "code.h"

static const jvmtiEvent events[] = {JVMTI_EVENT_COMPILED_METHOD_UNLOAD,
                                    JVMTI_EVENT_COMPILED_METHOD_LOAD,
                                    JVMTI_EVENT_DYNAMIC_CODE_GENERATED, 0};

static jvmtiEnv *jvmti;
static const struct writer *writer; /* chosen before any event is enabled */

/* Its holder never calls the JVM. */
static struct agent_mutex lock = AGENT_MUTEX_INIT;
/* The size, a jint, of code that was reported and has not been unloaded; guarded by lock. Code is
 * known by its address, and not by its jmethodID: when a class is retransformed, the methods that
 * become obsolete get new ones. */
static struct agent_table known_code;

static bool is_known(const void *address, jint size)
{
    agent_lock(&lock);
    const jint *known = agent_table_find(&known_code, &address, sizeof address);
    bool found = known && *known == size;
    agent_unlock(&lock);
    return found;
}

/* Writes the code, unless a replay on another thread has just done so. */
static void announce(const struct code *code)
{
    struct agent_text out = {0};
    writer->load(&out, code);
    agent_lock(&lock);
    jint *known = agent_table_put(&known_code, &code->address, sizeof code->address, sizeof *known);
    if (!known || *known != code->size)
        agent_emit(&out);
    if (known)
        *known = code->size;
    agent_unlock(&lock);
    agent_text_finish(&out);
}

/* Adds a method to the code's table of methods. A jmethodID is good only while its class is loaded,
 * which is certain during the event and no longer; so nothing about it is kept for later. */
static bool name_method(struct code *code, jmethodID id)
{
    struct method *method = code_add_method(code, id);
    if (!method || method->name)
        return method != NULL;

    jclass klass; /* a local reference, which the JVM frees when the callback returns */
    if (!AGENT_OK((*jvmti)->GetMethodDeclaringClass(jvmti, id, &klass)) ||
        !AGENT_OK((*jvmti)->GetClassSignature(jvmti, klass, &method->class_signature, NULL)) ||
        !AGENT_OK((*jvmti)->GetMethodName(jvmti, id, &method->name, &method->descriptor,
                                          &method->generic)))
        return false;
    /* Native methods and generated classes have no source, so these two may well fail. */
    if (writer->wants_lines && !(*jvmti)->GetSourceFileName(jvmti, klass, &method->source) &&
        (*jvmti)->GetLineNumberTable(jvmti, id, &method->line_count, &method->lines))
        method->line_count = 0;
    return true;
}

/* For some addresses in the code, the inlining record gives the Java frames that exist there,
 * innermost first. All but the last were inlined, and have no frame on the machine's stack. */
static bool name_inlined_methods(struct code *code)
{
    for (const jvmtiCompiledMethodLoadRecordHeader *at = code->records; at; at = at->next) {
        if (at->kind == JVMTI_CMLR_INLINE_INFO) {
            const jvmtiCompiledMethodLoadInlineRecord *record = (const void *)at;
            code->pcs = record->pcinfo;
            code->pc_count = record->numpcs;
        }
    }
    for (jint i = 0; i < code->pc_count; i++) {
        for (jint frame = 0; frame < code->pcs[i].numstackframes; frame++) {
            if (!name_method(code, code->pcs[i].methods[frame]))
                return false;
        }
    }
    return true;
}

static void release_methods(struct code *code)
{
    for (struct method *m = agent_table_first(&code->methods); m; m = agent_table_next(m)) {
        void *parts[] = {m->class_signature, m->name,   m->descriptor,
                         m->generic,         m->source, m->lines};
        for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
            agent_release(jvmti, parts[i]);
    }
    agent_table_finish(&code->methods);
}

static void JNICALL on_method_load(jvmtiEnv *env, jmethodID method, jint size, const void *address,
                                   jint map_length, const jvmtiAddrLocationMap *map,
                                   const void *compile_info)
{
    if (!agent_enter())
        return;
    struct code code = {.address = address, .size = size, .records = compile_info};
    if (!is_known(address, size) && name_method(&code, method) &&
        (!writer->wants_frames || name_inlined_methods(&code)))
        announce(&code);
    release_methods(&code);
    agent_leave();
}

/* The class may be gone already: the jmethodID must not go to the JVM. */
static void JNICALL on_method_unload(jvmtiEnv *env, jmethodID method, const void *address)
{
    if (!agent_enter())
        return;
    struct agent_text out = {0};
    agent_lock(&lock);
    jint *known = agent_table_find(&known_code, &address, sizeof address);
    if (known && writer->unload)
        writer->unload(&out, address, *known);
    if (known)
        agent_table_remove(&known_code, known);
    agent_emit(&out);
    agent_unlock(&lock);
    agent_leave();
}

/* Machine code that is no Java method: the interpreter, adapters, array copying and the like. */
static void JNICALL on_stub(jvmtiEnv *env, const char *name, const void *address, jint size)
{
    if (!agent_enter())
        return;
    if (writer->wants_stubs)
        announce(&(struct code){.address = address, .size = size, .stub = name});
    agent_leave();
}

static bool setup(JavaVM *vm)
{
    jvmtiCapabilities capabilities = {
        .can_generate_compiled_method_load_events = 1,
        .can_get_source_file_name = 1,
        .can_get_line_numbers = 1,
    };
    jvmtiEventCallbacks callbacks = {
        .CompiledMethodLoad = on_method_load,
        .CompiledMethodUnload = on_method_unload,
        .DynamicCodeGenerated = on_stub,
    };
    return agent_set_up_env(vm, &jvmti, &capabilities, &callbacks);
}

static void replay(JNIEnv *jni)
{
    if (writer->wants_stubs)
        AGENT_OK((*jvmti)->GenerateEvents(jvmti, JVMTI_EVENT_DYNAMIC_CODE_GENERATED));
    AGENT_OK((*jvmti)->GenerateEvents(jvmti, JVMTI_EVENT_COMPILED_METHOD_LOAD));
}

static const struct writer *choose_writer(void)
{
    switch (agent_format()) {
    case AGENT_JSON:
        return &json_writer;
    case AGENT_PERFMAP:
        return &perfmap_writer;
    case AGENT_JITDUMP:
        return &jitdump_writer;
    default:
        return &text_writer;
    }
}

static bool check(void)
{
    return !(agent_format() & (AGENT_PERFMAP | AGENT_JITDUMP)) || perf_check();
}

static const char *default_file(void)
{
    return choose_writer()->default_file;
}

/* Enable the events before the replay: the other order would miss what is compiled in between. */
static bool start(JNIEnv *jni)
{
    writer = choose_writer();
    if (writer == &jitdump_writer)
        jitdump_begin();
    if (!agent_set_events(jvmti, JVMTI_ENABLE, events))
        return false;
    replay(jni);
    return true;
}

static void stop(JNIEnv *jni)
{
    agent_set_events(jvmti, JVMTI_DISABLE, events);
    agent_table_finish(&known_code);
    jitdump_end();
}

static const struct agent agent = {
    .name = "compiledMethodLoad",
    .purpose = "lists the machine code that the JVM generates, for people and for perf",
    .formats = AGENT_JSON | AGENT_PERFMAP | AGENT_JITDUMP,
    .stand_in = &(const struct agent_stand_in){.default_file = default_file},
    .setup = setup,
    .check = check,
    .start = start,
    .catch_up = replay,
    .stop = stop,
};

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    return agent_load(&agent, vm, args);
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *args, void *reserved)
{
    return agent_attach(&agent, vm, args);
}
