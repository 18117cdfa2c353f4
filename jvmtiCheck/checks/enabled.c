/* Events that are enabled and have no callback. An agent may set its callbacks and enable its
 * events in either order, so the two are compared only when the environment ends, or for a report.
 */
#include "checks/checks.h"

static const struct rule no_callback = {
    .kind = "no-callback",
    .text = "An event is sent only if it is enabled and its environment has its callback.",
    .mend = "Set the event's member of jvmtiEventCallbacks. Each SetEventCallbacks replaces all "
            "callbacks.",
};

struct enabled_key {
    const struct environment *environment;
    intptr_t event;
};

static struct agent_mutex lock = AGENT_MUTEX_INIT;
static struct agent_table
    enabled; /* the struct place of the enabling call, by struct enabled_key */

void enabled_forget(const struct environment *environment, jvmtiEvent event)
{
    const struct enabled_key key = {environment, event};
    agent_lock(&lock);
    struct place *place = agent_table_find(&enabled, &key, sizeof key);
    if (place)
        agent_table_remove(&enabled, place);
    agent_unlock(&lock);
}

static void note_enabled(const struct call *call, jvmtiEvent event)
{
    const struct enabled_key key = {call->environment, event};
    struct place place = place_of(call);
    place_add_callers(&place);
    agent_lock(&lock);
    struct place *noted = agent_table_put(&enabled, &key, sizeof key, sizeof place);
    if (noted)
        *noted = place;
    agent_unlock(&lock);
}

jvmtiError checked_SetEventNotificationMode(struct call *call, jvmtiEventMode mode,
                                            jvmtiEvent event, jthread thread)
{
    jvmtiError error = (*call->jvm)->SetEventNotificationMode(call->jvm, mode, event, thread);
    if (error == JVMTI_ERROR_NONE && facts_of_event(event)) { /* not an extension's event */
        if (mode == JVMTI_ENABLE)
            note_enabled(call, event);
        else
            enabled_forget(call->environment, event);
    }
    return error;
}

void enabled_check(const struct environment *environment)
{
    static const char format[] =
        "The event %s is enabled and has no callback, so it is never sent.";
    agent_lock(&lock);
    for (struct place *place = agent_table_first(&enabled), *next; place; place = next) {
        next = agent_table_next(place);
        struct enabled_key key;
        memcpy(&key, agent_table_key(place), sizeof key);
        const char *name = facts_of_event(key.event)->name;
        bool has_callback = key.environment->callbacks[key.event - FIRST_EVENT] != NULL;
        if (!environment && !has_callback)
            finding_for_report(&no_callback, name, *place, 1, format, name);
        if (environment == key.environment && !has_callback)
            finding(&no_callback, name, *place, format, name);
        if (environment == key.environment)
            agent_table_remove(&enabled, place);
    }
    agent_unlock(&lock);
}
