/* GC, ObjectFree and heap callbacks, which may use no JNI and few JVMTI functions.
 *
 * Most of them run on a thread of the JVM's own, while the program is stopped. A call from there
 * would hang or crash, and is refused. JDK 16 and later send ObjectFree on a Java thread, where the
 * same call works and some agents depend on that: there the call is reported, and goes through. */
#include "checks/checks.h"

static const struct rule unsafe_function = {
    .kind = "callback",
    .text = "A GC, ObjectFree or heap callback may call only the JVMTI functions for raw monitors, "
            "memory, timers and the environment's local storage.",
    .mend = "Note the fact in C, and act on it later: in an agent thread, or after the heap walk.",
};
static const struct rule no_jni = {
    .kind = "callback",
    .text = "A GC, ObjectFree or heap callback must not use JNI.",
    .mend = "Note the fact in C, and act on it later: in an agent thread, or after the heap walk.",
};

bool check_callback_safety(struct call *call)
{
    if (call->function->is_callback_safe || !is_restricted(call->thread))
        return true;
    const char *name = call->function->name;
    bool can_work = this_threads_jni() != NULL;
    finding(&unsafe_function, name, place_of(call), "%s was called in the callback for %s.%s", name,
            call->thread->visit->name, can_work ? "" : " The call was refused.");
    return can_work || refuse(call, JVMTI_ERROR_UNATTACHED_THREAD);
}

bool check_jni(JNIEnv *jni, const char *name, const void *return_address)
{
    const struct thread *thread = this_thread();
    if (!is_restricted(thread))
        return true;
    JNIEnv *own = this_threads_jni();
    bool can_work = own && (!jni || jni == own);
    finding(&no_jni, name, place_in_visit(thread->visit, return_address),
            "The JNI function %s was called in the callback for %s.%s", name, thread->visit->name,
            can_work ? "" : " The call was refused.");
    return can_work;
}
