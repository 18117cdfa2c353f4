/* The environments that the agents are given. A jvmtiEnv is a pointer to a table of functions, and
 * these point to a table of wrappers. The JVM's own environment, in turn, gets wrappers as its
 * callbacks. */
#include <stdlib.h>

#include "relay/relay.h"

static union {
    struct jvmtiInterface_1_ named;
    any_function numbered[FUNCTION_COUNT];
} wrappers;

/* The environments that are not disposed. The lock is for changes: an event reads without it. */
static struct agent_mutex lock = AGENT_MUTEX_INIT;
static struct environment *_Atomic first;
static int64_t environments_made;

void environments_init(void)
{
    int jdk = agent_java_version(own_env);
    for (int i = 0; i < FUNCTION_COUNT; i++) { /* what the JVM lacks stays NULL, as in its own */
        if (function_facts[i].since <= jdk)
            wrappers.numbered[i] = function_facts[i].wrapper;
    }
}

jvmtiEnv *environment_create(jvmtiEnv *jvm, const char *library, bool has_forwarders)
{
    struct environment *environment = agent_calloc(1, sizeof *environment);
    if (!environment)
        return NULL;
    environment->functions = &wrappers.named;
    environment->jvm = jvm;
    environment->library = library;
    environment->has_forwarders = has_forwarders;
    agent_lock(&lock);
    environment->number = ++environments_made;
    environment->next = first;
    first = environment;
    agent_unlock(&lock);
    if (is_tracing) {
        static const struct function_facts get_env = {.name = "GetEnv"};
        const struct call call = {
            .function = &get_env, .environment = environment, .thread = this_thread()};
        trace_call(&(struct trace){0}, &call);
    }
    return &environment->functions;
}

struct environment *environment_of(const jvmtiEnv *jvm)
{
    struct environment *environment = first;
    while (environment && environment->jvm != jvm)
        environment = environment->next;
    return environment;
}

jvmtiError checked_DisposeEnvironment(struct call *call)
{
    jvmtiError error = (*call->jvm)->DisposeEnvironment(call->jvm);
    if (error != JVMTI_ERROR_NONE || atomic_exchange(&call->environment->is_disposed, true))
        return error;
    enabled_check(call->environment);
    agent_lock(&lock);
    struct environment *_Atomic *link = &first;
    while (*link != call->environment)
        link = &(*link)->next;
    *link = call->environment->next;
    agent_unlock(&lock);
    return error;
}

jvmtiError checked_SetEventCallbacks(struct call *call, const jvmtiEventCallbacks *callbacks,
                                     jint size)
{
    any_function given[EVENT_COUNT], relayed[EVENT_COUNT];
    copy_callbacks(given, callbacks, size);
    bool clears_all = true;
    for (int i = 0; i < EVENT_COUNT; i++) {
        relayed[i] = given[i] ? event_facts[i].wrapper : NULL;
        clears_all &= !given[i];
    }
    jint relayed_size = size < 0 ? size : (jint)sizeof relayed;
    jvmtiError error = (*call->jvm)->SetEventCallbacks(call->jvm, (void *)relayed, relayed_size);
    for (int i = 0; i < EVENT_COUNT && error == JVMTI_ERROR_NONE; i++) {
        any_function before = atomic_exchange(&call->environment->callbacks[i], given[i]);
        if (before && clears_all) /* which is a usual way for an agent to stop */
            enabled_forget(call->environment, FIRST_EVENT + i);
    }
    return error;
}

struct agent_thread {
    struct environment *environment;
    jvmtiStartFunction function;
    const void *argument;
};

static void JNICALL run_agent_thread(jvmtiEnv *jvm, JNIEnv *jni, void *argument)
{
    struct agent_thread start = *(struct agent_thread *)argument;
    free(argument);
    start.function(&start.environment->functions, jni, (void *)start.argument);
}

jvmtiError checked_RunAgentThread(struct call *call, jthread thread, jvmtiStartFunction function,
                                  const void *argument, jint priority)
{
    struct agent_thread *start = agent_calloc(1, sizeof *start);
    if (!start)
        return JVMTI_ERROR_OUT_OF_MEMORY;
    *start = (struct agent_thread){call->environment, function, argument};
    jvmtiError error = (*call->jvm)
                           ->RunAgentThread(call->jvm, thread, function ? run_agent_thread : NULL,
                                            start, priority);
    if (error != JVMTI_ERROR_NONE)
        free(start);
    return error;
}
