/* Mistakes that the JVM notices. The JVM only returns an error code, which an agent easily ignores.
 * So the call goes through, and the error is explained afterwards: a finding here is never wrong
 * about the phase or the capabilities, because the JVM itself has judged those. */
#include "checks/checks.h"

static const struct rule wrong_phase = {
    .kind = "phase",
    .text = "Each function may be called only in the phases that the specification lists for it.",
    .mend = "Move the call. The live phase begins with VMInit, and ends when VMDeath returns.",
};
static const struct rule outran_exit = {
    .kind = "phase",
    .text = "Other threads run on after VMDeath, when most functions fail.",
    .mend = "Check the result, or have VMDeath stop this thread's work and wait for it.",
    .is_advice = true,
};
static const struct rule no_capability = {
    .kind = "capability",
    .text = "An environment must add a capability before it uses what needs that capability.",
    .mend =
        "Add the capability with AddCapabilities, in this same environment, and check the result. "
        "Many capabilities are given only in Agent_OnLoad.",
};
static const struct rule unattached = {
    .kind = "thread",
    .text = "A thread must be attached to the JVM before it calls JVMTI in the live phase.",
    .mend = "Start the thread with RunAgentThread, or call AttachCurrentThreadAsDaemon on it.",
};
static const struct rule stale_method = {
    .kind = "stale",
    .text = "A jmethodID is valid only until its class is unloaded.",
    .mend = "Copy what you need, such as the name, while the method is on a stack.",
};
static const struct rule stale_field = {
    .kind = "stale",
    .text = "A jfieldID is valid only with its own class, and until that class is unloaded.",
    .mend = "Get the ID anew from each class, or copy what you need while the class is loaded.",
};

static const struct thread *_Atomic exiting_thread;

void errors_note_vm_death(void)
{
    exiting_thread = this_thread();
}

static void explain_phase(const struct call *call)
{
    const char *name = call->function->name;
    jvmtiPhase phase = JVMTI_PHASE_DEAD;
    (*call->jvm)->GetPhase(call->jvm, &phase);
    /* No agent can be sure that its other threads are out of the way when the JVM exits. */
    bool is_race = phase == JVMTI_PHASE_DEAD && call->thread != exiting_thread;
    finding(is_race ? &outran_exit : &wrong_phase, name, place_of(call),
            "%s was called in the %s phase, and is allowed only in %s.", name, phase_name(phase),
            call->function->phases);
}

static void explain_capability(const struct call *call, jvmtiEvent event)
{
    const struct event_facts *facts = facts_of_event(event);
    const char *name = call->function->name, *needs = call->function->needs;
    if (facts && facts->needs)
        finding(&no_capability, facts->name, place_of(call),
                "%s was called for the event %s, which needs the capability %s.", name, facts->name,
                facts->needs);
    else
        finding(&no_capability, name, place_of(call), "%s was called without the capability %s.",
                name, needs ? needs : "that these arguments need");
}

void check_error(struct call *call, jvmtiEvent event, jmethodID method, jfieldID field)
{
    const char *name = call->function->name;
    jvmtiError error = call->is_refused ? JVMTI_ERROR_NONE : call->error;
    if (error == JVMTI_ERROR_WRONG_PHASE)
        explain_phase(call);
    else if (error == JVMTI_ERROR_MUST_POSSESS_CAPABILITY)
        explain_capability(call, event);
    else if (error == JVMTI_ERROR_UNATTACHED_THREAD)
        finding(&unattached, name, place_of(call),
                "%s was called on a thread that the JVM does not know.", name);
    else if (method && error == JVMTI_ERROR_INVALID_METHODID)
        finding(&stale_method, name, place_of(call),
                "%s was given a method that is gone: its class was unloaded, or redefined.", name);
    else if (field && (error == JVMTI_ERROR_INVALID_FIELDID || error == JVMTI_ERROR_INVALID_CLASS))
        report_stale_field(call);
}

void report_stale_field(const struct call *call)
{
    const char *name = call->function->name;
    finding(&stale_field, name, place_of(call),
            "%s was given a field of a class that was unloaded, or of another class.", name);
}
