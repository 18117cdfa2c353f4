/* What happens before and after every callback of an agent's. */
#include "relay/relay.h"

void visit_begin(struct visit *visit)
{
    struct thread *thread = visit->thread = this_thread();
    visit->outer = thread->visit;
    if (thread->is_shared)
        return;
    thread->visit = visit;
    thread->visits++;
    if (!visit->outer)
        atomic_store_explicit(&thread->running_visit, thread->visits, memory_order_relaxed);
}

void visit_end(const struct visit *visit)
{
    struct thread *thread = visit->thread;
    if (thread->held_count > 0)
        monitors_check_end_of_visit(visit);
    thread->visit = visit->outer;
    if (!visit->outer)
        atomic_store_explicit(&thread->running_visit, 0, memory_order_relaxed);
}

bool event_begin(struct visit *visit, const jvmtiEnv *jvm, jvmtiEvent event)
{
    struct environment *environment = environment_of(jvm);
    any_function callback = environment ? environment->callbacks[event - FIRST_EVENT] : NULL;
    if (!callback)
        return false;
    if (event == JVMTI_EVENT_VM_START || event == JVMTI_EVENT_VM_INIT ||
        event == JVMTI_EVENT_VM_DEATH)
        enabled_forget(environment, event); /* these come once */
    const struct event_facts *facts = facts_of_event(event);
    *visit = (struct visit){.name = facts->name,
                            .environment = environment,
                            .callback = callback,
                            .is_restricted = facts->is_restricted};
    if (visit->is_restricted)
        reasons_to_watch_jni++;
    visit_begin(visit);
    return true;
}

void event_end(const struct visit *visit)
{
    visit_end(visit);
    if (visit->is_restricted)
        reasons_to_watch_jni--;
}
