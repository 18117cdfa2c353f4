/* minst: the least instrumentation. Each method begins by calling a Java method:
 *
 *     int size() { Hook.enter(17, 42); return n; }
 *
 * The numbers stand for the names of the class and of the method. The native code only puts that
 * call in. What happens then is plain Java, which the JIT compiles like any other. */
#include "minst.h"

static jvmtiEnv *jvmti;
static const jvmtiEvent events[] = {JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, 0};

static struct agent_filter filter;
static const char *user_class, *class_path;
static bool has_probes; /* false if `start` failed before it inserted any probe */

static const struct agent_option options[] = {
    {"hook", NULL, "call this class, a BiConsumer<String, String>", .text = &user_class},
    {"classpath", NULL, "the jars or directories that it needs, separated as in -cp",
     .text = &class_path},
    AGENT_FILTER_OPTIONS(filter),
    {0},
};

/* Hook.busy is what stops a probe from recursing, so the methods that Hook.busy calls must have no
 * probes. */
static const struct agent_filter NEEDED_BY_HOOK = {
    .include = "java.lang.Object.<init>;java.lang.Thread.;java.lang.ThreadLocal;java.lang.ref.",
};

static bool select_method(void *context, const struct classfile_method *method)
{
    return !agent_filter_method(&NEEDED_BY_HOOK, method->class_name, method->name) &&
           instrument_selects(&filter, method);
}

/* The probe passes numbers and not string constants. The JVM creates a string constant at its first
 * use, and if the heap were full just then, the program would get an OutOfMemoryError from the
 * probe. */
static void probe_entry(void *context, struct classfile_site *site)
{
    classfile_push_int(site, names_number(site->method->class_name));
    classfile_push_int(site, names_number(site->method->name));
    classfile_call(site, instrument_hook_name(), "enter", "(II)V");
}

static void warn_skipped(void *context, const char *class_name,
                         const struct classfile_method *method, const char *reason)
{
    agent_warn("skipped %s%s%s: %s", class_name ? class_name : "a class", method ? "." : "",
               method ? method->name : "", reason);
}

static const struct classfile_probes probes = {
    .select = select_method,
    .on_entry = probe_entry,
    .skipped = warn_skipped,
};

/* Gets the bytes of each class that is loaded, redefined or retransformed, and may replace them.
 * Many threads can be here at once. */
static void JNICALL on_class_file_load(jvmtiEnv *env, JNIEnv *jni, jclass redefined, jobject loader,
                                       const char *name, jobject domain, jint size,
                                       const unsigned char *data, jint *new_size,
                                       unsigned char **new_data)
{
    if (!agent_enter())
        return;
    /* A user's hook would run inside the JDK's own locks, buffers and schedulers, and may well use
     * the same ones. So with a user's hook, the classes of the boot loader (NULL) get probes only
     * if include= is given. */
    if (loader || !user_class || filter.include)
        instrument_rewrite(jni, &filter, &probes,
                           &(struct instrument_load){loader, name, size, data, new_size, new_data});
    agent_leave();
}

static bool setup(JavaVM *vm)
{
    /* With this, the JVM keeps each class's original bytes, to offer when retransforming. */
    jvmtiCapabilities capabilities = {.can_retransform_classes = 1};
    jvmtiEventCallbacks callbacks = {.ClassFileLoadHook = on_class_file_load};
    return agent_set_up_env(vm, &jvmti, &capabilities, &callbacks);
}

static bool check(void)
{
    return !class_path || user_class ||
           agent_fail("Option classpath needs hook=, the name of the class");
}

/* Probes go in at VMInit at the earliest: until then the hook class cannot be defined, and so no
 * probe could run. Retransforming sends the classes that are loaded already through the event. */
static bool start(JNIEnv *jni)
{
    jclass hook = instrument_define_hook(jni);
    if (!hook || !agent_filter_init(&filter) || !bridge_start(jni, hook, user_class, class_path))
        return false;
    if (user_class && !filter.include)
        agent_warn("hook= leaves the JDK's core classes out, unless include= names them");
    has_probes = true;
    return agent_set_events(jvmti, JVMTI_ENABLE, events) &&
           instrument_retransform(jni, &filter, &probes);
}

static void report(JNIEnv *jni, enum agent_cause cause, struct agent_text *out)
{
    if (cause != AGENT_EXIT && cause != AGENT_STOP)
        return; /* the entries are written as they happen */
    bridge_check(jni);
    agent_check_filter(jni, &filter);
    if (cause == AGENT_EXIT)
        agent_print("VMDeath");
}

/* With the event off, retransforming brings the original bytecode back. */
static void stop(JNIEnv *jni)
{
    agent_set_events(jvmti, JVMTI_DISABLE, events);
    bridge_stop(jni);
    if (has_probes)
        instrument_retransform(jni, &filter, NULL);
    has_probes = false;
    agent_filter_finish(&filter);
}

static const struct agent agent = {
    .name = "minst",
    .purpose = "calls a Java method at each method entry",
    .options = options,
    .formats = AGENT_JSON,
    .setup = setup,
    .check = check,
    .start = start,
    .report = report,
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
