/* Puts a probe after each instruction that allocates, and each call that does so without one; and
 * the probes that keep the calling context. */
#include <classfile_constants.h>
#include <stdlib.h>
#include <string.h>

#include "tracking.h"

#define LAMBDA_MAKER "java/lang/invoke/InnerClassLambdaMetafactory"
#define HANDLE "java/lang/invoke/DirectMethodHandle" /* allocates lambdas from JDK 17 on */

/* Methods that return a new object, and are native or may be replaced by the JIT. A probe inside
 * would vanish with the replacement, so their callers get one and they get none. */
static const struct factory {
    const char *class_name, *name, *last_parameters;
    enum probe_kind kind;
} factories[] = {
    {"java/util/Arrays", "copyOf", "Ljava/lang/Class;)", PROBE_RESULT},
    {"java/util/Arrays", "copyOfRange", "Ljava/lang/Class;)", PROBE_RESULT},
    {"java/lang/reflect/Array", "newInstance", ")", PROBE_NESTED},
    {"sun/misc/Unsafe", "allocateInstance", ")", PROBE_RESULT},
    {"jdk/internal/misc/Unsafe", "allocateInstance", ")", PROBE_RESULT},
    {"jdk/internal/misc/Unsafe", "allocateUninitializedArray0", ")", PROBE_RESULT},
};

enum {
    MOST_NAMED = 20,
    /* The most bytes that the probes of one allocation take: those of its object, or else the one
     * of its site in the calling context. */
    OBJECT_GROWTH = 19,
    SITE_GROWTH = 6
};

/* These get probes whatever the filter says: a lambda is charged to the method that has it. */
static const struct agent_filter lambda_makers = {.include =
                                                      LAMBDA_MAKER ";" HANDLE ".allocateInstance"};
static const jvmtiEvent loads[] = {JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, 0};
static const jvmtiEvent prepares[] = {JVMTI_EVENT_CLASS_PREPARE, 0};
static const jvmtiEvent vm_objects[] = {JVMTI_EVENT_VM_OBJECT_ALLOC, 0};
static const struct agent_filter everything;
static atomic_int purposes; /* 0 while stopped */
static atomic_bool is_ready;
static atomic_int methods_skipped;
static atomic_bool some_class_refused; /* perhaps because its loader hides the hook class */

/* Guards the rest. Its holder never calls the JVM. The keys are made of names, so a class that is
 * loaded again and again adds nothing. */
static struct agent_mutex lock = AGENT_MUTEX_INIT;
static struct agent_table numbers; /* of probes, by method, bci, line and type */
static struct agent_table probes;  /* by number */
static int32_t last_number;        /* never starts again: an old call may still have old probes */
static int32_t last_forgotten;

static const struct factory *factory_of(const char *class_name, const char *name,
                                        const char *descriptor)
{
    for (size_t i = 0; class_name && i < sizeof factories / sizeof *factories; i++)
        if (strcmp(name, factories[i].name) == 0 &&
            strcmp(class_name, factories[i].class_name) == 0 &&
            strstr(descriptor, factories[i].last_parameters))
            return &factories[i];
    return NULL;
}

/* The native methods of Class that list its members may load classes. VMObjectAlloc then reports
 * some of what the loader's Java code has allocated, as if the native method had. Only the objects
 * that describe members are sure to be the JVM's. */
static bool may_be_a_loaders(const struct agent_method *method, const char *type)
{
    return strcmp(method->class_name, "java.lang.Class") == 0 &&
           agent_starts_with(method->name, "get") && !agent_starts_with(method->name, "getName") &&
           !strstr(type, "Ljava/lang/reflect/");
}

/* VMObjectAlloc reports the others too, but only until the caller is compiled. */
bool rewriting_covers(const struct agent_method *method, const char *type)
{
    return (purposes & FOR_OBJECTS) &&
           (may_be_a_loaders(method, type) ||
            strcmp(method->class_name, "java.lang.reflect.Array") == 0 ||
            strcmp(method->name, "allocateInstance") == 0 ||
            (strcmp(method->class_name, "java.lang.Object") == 0 &&
             strcmp(method->name, "clone") == 0));
}

/* 0 if memory ran out. */
static int32_t number_of(const struct classfile_site *site, const char *type)
{
    int32_t line = classfile_line(site);
    const struct classfile_method *method = site->method;
    struct agent_text key = {0};
    agent_appendf(&key, "%s;%s%s@%d:%d;", method->class_name, method->name, method->descriptor,
                  (int)site->bci, (int)line);
    size_t type_at = key.size;
    agent_appendf(&key, *type && *type != '[' ? "L%s;" : "%s", type);

    agent_lock(&lock);
    int32_t *number =
        key.failed ? NULL : agent_table_put(&numbers, key.bytes, key.size, sizeof *number);
    if (number && !*number) {
        last_number++;
        struct probe *probe = agent_table_put(&probes, &last_number, sizeof last_number,
                                              sizeof *probe + key.size - type_at + 1);
        if (probe) {
            probe->bci = (int32_t)site->bci;
            probe->line = line > 0 ? line : 0;
            memcpy(probe->type, key.bytes + type_at, key.size - type_at);
            *number = last_number;
        }
    }
    int32_t found = number ? *number : 0;
    agent_unlock(&lock);
    agent_text_finish(&key);
    return found;
}

int32_t rewriting_first_probe(void)
{
    return last_forgotten + 1;
}

const struct probe *rewriting_probe(int32_t number)
{
    agent_lock(&lock);
    const struct probe *probe = agent_table_find(&probes, &number, sizeof number);
    agent_unlock(&lock);
    return probe;
}

/* Pushes the probe's number as two small ints, which need no entry in the constant pool. The JVM
 * would keep the constants of every start for good. */
static void push_number(struct classfile_site *site, int32_t number, enum probe_kind kind)
{
    classfile_push_int(site, number / PROBE_HALF * PROBE_KINDS + (int32_t)kind);
    classfile_push_int(site, number % PROBE_HALF);
}

static void call_allocated(const struct progress *progress, struct classfile_site *site,
                           const char *type, enum probe_kind kind)
{
    int32_t number = progress->wants_objects && site->has_object ? number_of(site, type) : 0;
    if (!number)
        return;
    classfile_push_object(site);
    push_number(site, number, kind);
    classfile_call(site, instrument_hook_name(), progress->has_entry ? "allocatedIn" : "allocated",
                   "(Ljava/lang/Object;II)V");
}

static bool makes_lambdas(const char *class_name)
{
    return class_name && strcmp(class_name, LAMBDA_MAKER) == 0;
}

static void call_lambda_class(struct classfile_site *site)
{
    classfile_push_object(site);
    classfile_call(site, instrument_hook_name(), "lambdaClass", "([B)[B");
    classfile_set_result(site);
}

/* The JVM adds to the name of a lambda's class, so only the object can tell its type. */
static bool is_lambda(const struct classfile_site *site)
{
    return strstr(site->type, LAMBDA_MARK) != NULL;
}

static void probe_new(void *context, struct classfile_site *site)
{
    const struct progress *progress = context;
    int32_t number = !progress->wants_objects || is_lambda(site) ? 0 : number_of(site, site->type);
    if (!number)
        return;
    push_number(site, number, PROBE_INSTANCE);
    classfile_call(site, instrument_hook_name(), "allocating", "(II)V");
}

static void probe_constructed(void *context, struct classfile_site *site)
{
    if (is_lambda(site))
        call_allocated(context, site, "", PROBE_RESULT);
    else
        call_allocated(context, site, site->type, PROBE_INSTANCE);
}

static void probe_array(void *context, struct classfile_site *site)
{
    call_allocated(context, site, site->type, site->dimensions > 1 ? PROBE_NESTED : PROBE_ARRAY);
}

static bool is_clone(const struct classfile_member *callee)
{
    return callee->class_name && strcmp(callee->name, "clone") == 0 &&
           (callee->class_name[0] == '[' || strcmp(callee->class_name, "java/lang/Object") == 0);
}

static bool returns_new_object(void *context, const struct classfile_member *callee)
{
    return is_clone(callee) || factory_of(callee->class_name, callee->name, callee->descriptor);
}

static void probe_call(void *context, struct classfile_site *site)
{
    const struct classfile_member *callee = &site->member;
    const struct factory *factory =
        factory_of(callee->class_name, callee->name, callee->descriptor);
    if (factory)
        call_allocated(context, site, "", factory->kind);
    else if (is_clone(callee))
        call_allocated(context, site, "",
                       site->opcode == JVM_OPC_invokespecial ? PROBE_RESULT : PROBE_CLONE);
    else if (makes_lambdas(site->method->class_name) && strstr(callee->descriptor, ")[B"))
        call_lambda_class(site);
}

static void probe_entry(void *context, struct classfile_site *site)
{
    if (!(purposes & FOR_CONTEXT))
        return;
    uint32_t allocations = classfile_census(site).allocations, growth = SITE_GROWTH * allocations;
    if (purposes & FOR_OBJECTS)
        growth =
            OBJECT_GROWTH * (allocations + classfile_count_calls(site, returns_new_object, NULL));
    context_probe_entry(context, site, growth);
}

/* An object's own probe knows its site, and needs only the callers. */
static void probe_before_allocation(void *context, struct classfile_site *site)
{
    if (!(purposes & FOR_OBJECTS))
        context_probe_site(context, site);
}

/* The calling context is of use only if every method keeps it. */
static const struct agent_filter *scope(void)
{
    return purposes & FOR_CONTEXT ? &everything : tracking.filter;
}

static bool select_method(void *context, const struct classfile_method *method)
{
    bool is_maker =
        makes_lambdas(method->class_name) ||
        (strcmp(method->class_name, HANDLE) == 0 && strcmp(method->name, "allocateInstance") == 0);
    *(struct progress *)context = (struct progress){
        .wants_objects = (purposes & FOR_OBJECTS) &&
                         !factory_of(method->class_name, method->name, method->descriptor)};
    return is_maker || instrument_selects(scope(), method);
}

static void keep_size(void *context, const struct classfile_method *method, uint32_t code_size)
{
    ((struct progress *)context)->code_size = code_size;
}

static void keep_places(void *context, const struct classfile_method *method,
                        const struct classfile_place *all, size_t count)
{
    places_keep(method, ((struct progress *)context)->code_size, all, count);
}

static void warn_skipped(void *context, const char *class_name,
                         const struct classfile_method *method, const char *reason)
{
    if (method)
        unseen_add_method(method->name, method->descriptor);
    else if (!atomic_exchange(&some_class_refused, true))
        unseen_add_unknown();
    if (!(purposes & FOR_OBJECTS))
        return;
    if (method && ++methods_skipped <= MOST_NAMED)
        agent_warn("cannot see the allocations of %s.%s: %s%s", class_name, method->name, reason,
                   methods_skipped == MOST_NAMED ? " (further such methods are not named)" : "");
    else if (!method && agent_first_time(reason))
        agent_warn("cannot see the allocations of %s, or of others for this reason: %s",
                   class_name ? class_name : "a class", reason);
}

static struct classfile_probes probes_with(struct progress *progress)
{
    bool wants_objects = purposes & FOR_OBJECTS;
    return (struct classfile_probes){
        .context = progress,
        .select = select_method,
        .on_entry = probe_entry,
        .before_invoke = context_probe_site,
        .before_allocation = probe_before_allocation,
        .on_return = context_probe_return,
        .before_athrow = context_probe_throw,
        .on_handler = purposes & FOR_CONTEXT ? context_probe_handler : NULL,
        .on_new = wants_objects ? probe_new : NULL,
        .on_constructed = wants_objects ? probe_constructed : NULL,
        .on_array = wants_objects ? probe_array : NULL,
        .after_invoke = probe_call,
        .grown = keep_size,
        .rewritten = keep_places,
        .skipped = warn_skipped,
    };
}

void JNICALL rewriting_on_load(jvmtiEnv *env, JNIEnv *jni, jclass redefined, jobject loader,
                               const char *name, jobject domain, jint size,
                               const unsigned char *data, jint *new_size, unsigned char **new_data)
{
    if (!agent_enter())
        return;
    bool is_maker = name && (makes_lambdas(name) || strcmp(name, HANDLE) == 0);
    struct classfile_probes wanted = probes_with(&(struct progress){0});
    instrument_rewrite(jni, is_maker ? &lambda_makers : scope(), &wanted,
                       &(struct instrument_load){loader, name, size, data, new_size, new_data});
    agent_leave();
}

/* A probe must not go where it could fail to link, and a lambda's loader is not known here. But if
 * its host class passes the filter, then that loader has been asked for the hook class by the time
 * the start is over. */
static bool select_in_lambda(void *context, const struct classfile_method *method)
{
    const char *mark = strstr(method->class_name, LAMBDA_MARK);
    char *host = mark ? strndup(method->class_name, mark - method->class_name) : NULL;
    bool links = host && agent_filter_class(scope(), host) && !some_class_refused;
    free(host);
    return links && (select_method(context, method) || strcmp(method->name, LAMBDA_FACTORY) == 0);
}

bool rewriting_lambda(const uint8_t *data, size_t size, struct classfile_bytes *out)
{
    struct classfile_probes wanted = probes_with(&(struct progress){0});
    wanted.select = select_in_lambda;
    return is_ready && instrument_rewrite_bytes(data, size, &wanted, out);
}

bool rewriting_has_context(void)
{
    return (purposes & FOR_CONTEXT) && is_ready && !some_class_refused;
}

static void forget(void)
{
    agent_lock(&lock);
    agent_table_finish(&numbers);
    agent_table_finish(&probes);
    last_forgotten = last_number;
    agent_unlock(&lock);
    places_forget();
    unseen_forget();
    some_class_refused = false;
    methods_skipped = 0;
}

void rewriting_wake(JNIEnv *jni, int wanted)
{
    if (!instrument_wake(jni, wanted))
        forget();
}

/* With NULL for probes, takes them out. */
static bool retransform(JNIEnv *jni, const struct agent_filter *filter,
                        const struct classfile_probes *told)
{
    return (agent_filter_is_empty(filter) || instrument_retransform(jni, &lambda_makers, told)) &&
           instrument_retransform(jni, filter, told);
}

bool rewriting_start(JNIEnv *jni, int wanted)
{
    jvmtiCapabilities capabilities = {.can_retransform_classes = 1};
    purposes = wanted;
    is_ready =
        agent_add_capabilities(tracking_env, &capabilities) &&
        agent_set_events(tracking_env, JVMTI_ENABLE, loads) &&
        retransform(jni, scope(), &(struct classfile_probes){.skipped = warn_skipped}) &&
        (!(wanted & FOR_CONTEXT) ||
         (agent_set_events(tracking_env, JVMTI_ENABLE, prepares) && unseen_add_loaded(jni))) &&
        (!(wanted & FOR_OBJECTS) || agent_set_events(tracking_env, JVMTI_ENABLE, vm_objects));
    return is_ready;
}

void rewriting_stop(JNIEnv *jni, bool leave_dormant)
{
    if (!purposes)
        return;
    const struct agent_filter *filter = scope();
    bool stays = leave_dormant && is_ready && instrument_leave_dormant(purposes);
    purposes = 0;
    is_ready = false;
    agent_set_events(tracking_env, JVMTI_DISABLE, vm_objects);
    agent_set_events(tracking_env, JVMTI_DISABLE, prepares);
    agent_set_events(tracking_env, JVMTI_DISABLE, loads);
    if (!stays) {
        retransform(jni, filter, NULL);
        forget();
    }
}
