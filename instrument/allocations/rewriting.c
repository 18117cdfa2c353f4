/* Puts a probe after each instruction that allocates, and each call that does so without one. */
#include <classfile_constants.h>
#include <pthread.h>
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

struct places {
    size_t count;
    struct classfile_place all[];
};

/* These get probes whatever the filter says: a lambda is charged to the method that has it. */
static const struct agent_filter lambda_makers = {.include =
                                                      LAMBDA_MAKER ";" HANDLE ".allocateInstance"};
static atomic_bool is_started;
static atomic_bool some_class_refused; /* perhaps because its loader hides the hook class */

/* Guards the rest. Its holder never calls the JVM. The keys are made of names, so a class that is
 * loaded again and again adds nothing. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct agent_table numbers; /* of probes, by method, bci, line and type */
static struct agent_table probes;  /* by number */
static struct agent_table places;  /* by method */
static int32_t last_number;        /* never starts again: an old call may still have old probes */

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

/* VMObjectAlloc reports these allocations too, but only until the caller is compiled. */
bool rewriting_covers(const struct agent_method *method)
{
    return is_started && (strcmp(method->class_name, "java.lang.reflect.Array") == 0 ||
                          strcmp(method->name, "allocateInstance") == 0 ||
                          (strcmp(method->class_name, "java.lang.Object") == 0 &&
                           strcmp(method->name, "clone") == 0));
}

static struct agent_text key_of(const struct classfile_method *method)
{
    struct agent_text key = {0};
    agent_appendf(&key, "L%s;%s%s", method->class_name, method->name, method->descriptor);
    return key;
}

/* 0 if memory ran out. */
static int32_t number_of(const struct classfile_site *site, const char *type)
{
    int32_t line = classfile_line(site);
    struct agent_text key = key_of(site->method);
    agent_appendf(&key, "@%d:%d;", (int)site->bci, (int)line);
    size_t type_at = key.size;
    agent_appendf(&key, *type && *type != '[' ? "L%s;" : "%s", type);

    pthread_mutex_lock(&lock);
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
    pthread_mutex_unlock(&lock);
    if (!found)
        agent_out_of_memory();
    agent_text_finish(&key);
    return found;
}

const struct probe *rewriting_probe(int32_t number)
{
    pthread_mutex_lock(&lock);
    const struct probe *probe = agent_table_find(&probes, &number, sizeof number);
    pthread_mutex_unlock(&lock);
    return probe;
}

static void call_allocated(struct classfile_site *site, const char *type, enum probe_kind kind)
{
    int32_t number = site->has_object ? number_of(site, type) : 0;
    if (!number)
        return;
    classfile_push_object(site);
    classfile_push_int(site, number);
    classfile_push_int(site, kind);
    classfile_call(site, instrument_hook_name(), "allocated", "(Ljava/lang/Object;II)V");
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
    int32_t number = is_lambda(site) ? 0 : number_of(site, site->type);
    if (!number)
        return;
    classfile_push_int(site, number);
    classfile_call(site, instrument_hook_name(), "allocating", "(I)V");
}

static void probe_constructed(void *context, struct classfile_site *site)
{
    if (is_lambda(site))
        call_allocated(site, "", PROBE_RESULT);
    else
        call_allocated(site, site->type, PROBE_INSTANCE);
}

static void probe_array(void *context, struct classfile_site *site)
{
    call_allocated(site, site->type, site->dimensions > 1 ? PROBE_NESTED : PROBE_ARRAY);
}

static void probe_call(void *context, struct classfile_site *site)
{
    const struct classfile_member *callee = &site->member;
    const struct factory *factory =
        factory_of(callee->class_name, callee->name, callee->descriptor);
    bool is_clone =
        callee->class_name && strcmp(callee->name, "clone") == 0 &&
        (callee->class_name[0] == '[' || strcmp(callee->class_name, "java/lang/Object") == 0);
    if (factory)
        call_allocated(site, "", factory->kind);
    else if (is_clone)
        call_allocated(site, "",
                       site->opcode == JVM_OPC_invokespecial ? PROBE_RESULT : PROBE_CLONE);
    else if (makes_lambdas(site->method->class_name) && strstr(callee->descriptor, ")[B"))
        call_lambda_class(site);
}

static bool select_method(void *context, const struct classfile_method *method)
{
    bool is_maker =
        makes_lambdas(method->class_name) ||
        (strcmp(method->class_name, HANDLE) == 0 && strcmp(method->name, "allocateInstance") == 0);
    return !factory_of(method->class_name, method->name, method->descriptor) &&
           (is_maker || instrument_selects(tracking.filter, method));
}

static void keep_places(void *context, const struct classfile_method *method,
                        const struct classfile_place *all, size_t count)
{
    struct agent_text key = key_of(method);
    if (key.failed) {
        agent_out_of_memory();
        agent_text_finish(&key);
        return;
    }
    pthread_mutex_lock(&lock);
    struct places *kept = agent_table_find(&places, key.bytes, key.size);
    if (kept)
        agent_table_remove(&places, kept);
    kept = agent_table_put(&places, key.bytes, key.size, sizeof *kept + count * sizeof *all);
    if (kept) {
        kept->count = count;
        memcpy(kept->all, all, count * sizeof *all);
    }
    pthread_mutex_unlock(&lock);
    agent_text_finish(&key);
}

int32_t rewriting_original_bci(const struct agent_frame *frame)
{
    if (!is_started || frame->bci < 0)
        return frame->bci;
    const struct agent_method *method = frame->method;
    struct agent_text key = {0};
    agent_appendf(&key, "%s%s%s", method->class_signature, method->name, method->descriptor);
    pthread_mutex_lock(&lock);
    const struct places *kept = key.failed ? NULL : agent_table_find(&places, key.bytes, key.size);
    int32_t bci =
        kept ? (int32_t)classfile_original_bci(kept->all, kept->count, frame->bci) : frame->bci;
    pthread_mutex_unlock(&lock);
    agent_text_finish(&key);
    return bci;
}

static void warn_skipped(void *context, const char *class_name,
                         const struct classfile_method *method, const char *reason)
{
    if (!method)
        some_class_refused = true;
    if (agent_first_time(reason))
        agent_warn("cannot see the allocations of %s%s%s, or of others for this reason: %s",
                   class_name ? class_name : "a class", method ? "." : "",
                   method ? method->name : "", reason);
}

static const struct classfile_probes allocation_probes = {
    .select = select_method,
    .on_new = probe_new,
    .on_constructed = probe_constructed,
    .on_array = probe_array,
    .after_invoke = probe_call,
    .rewritten = keep_places,
    .skipped = warn_skipped,
};

void JNICALL rewriting_on_load(jvmtiEnv *env, JNIEnv *jni, jclass redefined, jobject loader,
                               const char *name, jobject domain, jint size,
                               const unsigned char *data, jint *new_size, unsigned char **new_data)
{
    if (!agent_enter())
        return;
    bool is_maker = name && (makes_lambdas(name) || strcmp(name, HANDLE) == 0);
    instrument_rewrite(jni, is_maker ? &lambda_makers : tracking.filter, &allocation_probes,
                       &(struct instrument_load){loader, name, size, data, new_size, new_data});
    agent_leave();
}

/* A probe must not go where it could fail to link, and a lambda's loader is not known here. But if
 * its host class passes the filter, then that loader has been asked for the hook class. */
static bool select_in_lambda(void *context, const struct classfile_method *method)
{
    const char *mark = strstr(method->class_name, LAMBDA_MARK);
    char *host = mark ? strndup(method->class_name, mark - method->class_name) : NULL;
    bool links = host && agent_filter_class(tracking.filter, host) && !some_class_refused;
    free(host);
    return links && (strcmp(method->name, LAMBDA_FACTORY) == 0 || select_method(context, method));
}

bool rewriting_lambda(const uint8_t *data, size_t size, struct classfile_bytes *out)
{
    struct classfile_probes lambda_probes = allocation_probes;
    lambda_probes.select = select_in_lambda;
    return is_started && classfile_rewrite(data, size, &lambda_probes, out);
}

bool rewriting_start(JNIEnv *jni)
{
    jvmtiEnv *jvmti = tracking_env;
    jvmtiCapabilities capabilities = {.can_retransform_classes = 1};
    some_class_refused = false;
    is_started = true;
    return AGENT_OK((*jvmti)->AddCapabilities(jvmti, &capabilities)) &&
           tracking_set_event(JVMTI_ENABLE, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK) &&
           instrument_retransform(jni, &lambda_makers, &allocation_probes) &&
           instrument_retransform(jni, tracking.filter, &allocation_probes) &&
           tracking_set_event(JVMTI_ENABLE, JVMTI_EVENT_VM_OBJECT_ALLOC);
}

void rewriting_stop(JNIEnv *jni)
{
    if (!is_started)
        return;
    is_started = false;
    tracking_set_event(JVMTI_DISABLE, JVMTI_EVENT_VM_OBJECT_ALLOC);
    tracking_set_event(JVMTI_DISABLE, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK);
    instrument_retransform(jni, &lambda_makers, NULL);
    instrument_retransform(jni, tracking.filter, NULL);
    agent_table_finish(&numbers);
    agent_table_finish(&probes);
    agent_table_finish(&places);
}
