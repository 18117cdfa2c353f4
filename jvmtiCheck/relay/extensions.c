/* The JVM's extension functions and events, which also take an environment, and so need wrappers.
 * HotSpot has three of each. None has more than three further parameters, and all are pointers. */
#include <stdarg.h>

#include "relay/relay.h"

enum {
    MOST_ARGUMENTS = 3
};

/* Written once, before any wrapper can run. The arrays belong to the JVM, and are kept for good. */
static jvmtiExtensionFunctionInfo *functions;
static jvmtiExtensionEventInfo *events;
static jint function_count, event_count;
static struct function_facts facts[MOST_EXTENSIONS];

void extensions_init(void)
{
    AGENT_OK((*own_env)->GetExtensionFunctions(own_env, &function_count, &functions));
    AGENT_OK((*own_env)->GetExtensionEvents(own_env, &event_count, &events));
    for (int i = 0; i < function_count && i < MOST_EXTENSIONS; i++)
        facts[i] = (struct function_facts){.name = functions[i].id};
}

static void read_arguments(void *arguments[MOST_ARGUMENTS], va_list list)
{
    for (int i = 0; i < MOST_ARGUMENTS; i++)
        arguments[i] = va_arg(list, void *);
}

static jvmtiError relay_function(int slot, jvmtiEnv *env, va_list list, const void *return_address)
{
    void *arguments[MOST_ARGUMENTS];
    read_arguments(arguments, list);
    struct call call;
    if (call_begin(&call, &facts[slot], env, return_address))
        call.error = functions[slot].func(call.jvm, arguments[0], arguments[1], arguments[2]);
    if (is_tracing) {
        struct trace trace = trace_begin(call.thread);
        trace_words(&trace, NULL, "...");
        trace_call(&trace, &call);
    }
    return call.error;
}

static void relay_event(int slot, const jvmtiEnv *jvm, va_list list)
{
    void *arguments[MOST_ARGUMENTS];
    read_arguments(arguments, list);
    struct environment *environment = environment_of(jvm);
    jvmtiExtensionEvent callback = environment ? environment->extension_callbacks[slot] : NULL;
    if (!callback)
        return;
    struct visit visit = {
        .name = events[slot].id, .environment = environment, .callback = (any_function)callback};
    visit_begin(&visit);
    if (is_tracing) {
        struct trace trace = trace_begin(visit.thread);
        trace_words(&trace, NULL, "...");
        trace_event(&trace, &visit);
    }
    callback(&environment->functions, arguments[0], arguments[1], arguments[2]);
    visit_end(&visit);
}

/* Nothing in a call tells which extension it is for, so each needs a wrapper of its own. */
#define WRAPPERS(slot)                                                                             \
    static jvmtiError JNICALL function_##slot(jvmtiEnv *env, ...)                                  \
    {                                                                                              \
        va_list list;                                                                              \
        va_start(list, env);                                                                       \
        jvmtiError error = relay_function(slot, env, list, RETURN_ADDRESS);                        \
        va_end(list);                                                                              \
        return error;                                                                              \
    }                                                                                              \
    static void JNICALL event_##slot(jvmtiEnv *jvm, ...)                                           \
    {                                                                                              \
        va_list list;                                                                              \
        va_start(list, jvm);                                                                       \
        relay_event(slot, jvm, list);                                                              \
        va_end(list);                                                                              \
    }

WRAPPERS(0)
WRAPPERS(1)
WRAPPERS(2)
WRAPPERS(3)

static const jvmtiExtensionFunction function_wrappers[MOST_EXTENSIONS] = {function_0, function_1,
                                                                          function_2, function_3};
static const jvmtiExtensionEvent event_wrappers[MOST_EXTENSIONS] = {event_0, event_1, event_2,
                                                                    event_3};

static jvmtiError refuse_too_many(void)
{
    static const char message[] = "This JVM has more extensions than jvmtiCheck can relay";
    if (agent_first_time(message))
        agent_fail("%s", message);
    return JVMTI_ERROR_NOT_AVAILABLE;
}

jvmtiError checked_GetExtensionFunctions(struct call *call, jint *count,
                                         jvmtiExtensionFunctionInfo **list)
{
    if (function_count > MOST_EXTENSIONS)
        return refuse_too_many();
    jvmtiError error = (*call->jvm)->GetExtensionFunctions(call->jvm, count, list);
    for (int i = 0; error == JVMTI_ERROR_NONE && i < *count; i++)
        (*list)[i].func = function_wrappers[i];
    return error;
}

jvmtiError checked_SetExtensionEventCallback(struct call *call, jint index,
                                             jvmtiExtensionEvent callback)
{
    if (event_count > MOST_EXTENSIONS)
        return refuse_too_many();
    int slot = 0;
    while (slot < event_count && events[slot].extension_event_index != index)
        slot++;
    if (slot == event_count)
        return JVMTI_ERROR_ILLEGAL_ARGUMENT;
    jvmtiEnv *jvm = call->jvm;
    jvmtiError error =
        (*jvm)->SetExtensionEventCallback(jvm, index, callback ? event_wrappers[slot] : NULL);
    if (error == JVMTI_ERROR_NONE)
        call->environment->extension_callbacks[slot] = callback;
    return error;
}
