/* Methods that have no probes, and so leave no trace in the calling context.
 *
 * Mostly such a frame does no harm: the context then matches no real stack, and each object gets a
 * stack walk. But task::run is a method `run` that calls another `run`. One call site can reach
 * that second method both directly and through the first, and the two stacks then have the same
 * context. So no context is trusted in which a frame has the name and descriptor of a method
 * without probes. Those are the methods that the rewriter skipped, and those of hidden classes,
 * such as the lambdas that were linked before an attach. */
#include <stdlib.h>
#include <string.h>

#include "tracking.h"

static struct agent_mutex lock = AGENT_MUTEX_INIT; /* its holder never calls the JVM */
static struct agent_table methods;                 /* by name and descriptor; guarded by lock */
static atomic_uint version;

unsigned unseen_version(void)
{
    return version;
}

static bool look_up(const char *name, const char *descriptor, bool add)
{
    struct agent_text key = {0};
    agent_appendf(&key, "%s%s", name, descriptor);
    agent_lock(&lock);
    bool is_there = key.failed || agent_table_find(&methods, key.bytes, key.size);
    if (add && !is_there && agent_table_put(&methods, key.bytes, key.size, 0))
        counters_set_version(++version);
    agent_unlock(&lock);
    agent_text_finish(&key);
    return is_there;
}

void unseen_add_method(const char *name, const char *descriptor)
{
    if (*name != '<') /* nothing can pass a call on in an initialiser's name */
        look_up(name, descriptor, true);
}

void unseen_add_unknown(void)
{
    agent_lock(&lock);
    counters_set_version(++version);
    agent_unlock(&lock);
}

/* The JVM puts a '.' into the name of a hidden class from JDK 15 on. No call site can reach the
 * same method both directly and through the classes of method handles. */
static bool is_hidden(jclass klass)
{
    char *name = agent_class_name(tracking_env, klass);
    bool is = name && (strstr(name, LAMBDA_MARK) || strchr(name, '.')) &&
              !agent_starts_with(name, "java/lang/invoke/LambdaForm");
    free(name);
    return is;
}

static void add_class(JNIEnv *jni, jclass klass)
{
    jvmtiEnv *jvmti = tracking_env;
    jint count;
    jmethodID *ids;
    if (!is_hidden(klass) ||
        (*jvmti)->GetClassMethods(jvmti, klass, &count, &ids) != JVMTI_ERROR_NONE)
        return; /* one that is not prepared yet comes again */
    for (jint i = 0; i < count; i++) {
        const struct agent_method *method = agent_method_of(jvmti, jni, ids[i]);
        if (!places_has_probes(method, ids[i]))
            unseen_add_method(method->name, method->descriptor);
    }
    agent_release(jvmti, ids);
}

bool unseen_add_loaded(JNIEnv *jni)
{
    jint count;
    jclass *classes = agent_loaded_classes(tracking_env, jni, &count);
    for (jint i = 0; i < count; i++) {
        add_class(jni, classes[i]);
        (*jni)->DeleteLocalRef(jni, classes[i]);
    }
    agent_release(tracking_env, classes);
    return classes != NULL;
}

void JNICALL unseen_on_prepare(jvmtiEnv *env, JNIEnv *jni, jthread thread, jclass klass)
{
    if (!agent_enter())
        return;
    add_class(jni, klass);
    agent_leave();
}

/* A frame below the last that `depth` keeps would not be shown anyway. */
bool unseen_may_call(const struct agent_frame *frames, size_t count, int depth)
{
    for (size_t i = 0; i < count && i + 1 < (size_t)depth; i++) {
        if (look_up(frames[i].method->name, frames[i].method->descriptor, false))
            return true;
    }
    return false;
}

void unseen_forget(void)
{
    agent_lock(&lock);
    agent_table_finish(&methods);
    agent_unlock(&lock);
}
