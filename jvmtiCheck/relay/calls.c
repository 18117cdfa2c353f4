/* What happens before every call of a JVMTI or JNI function. */
#include "relay/relay.h"

static const struct rule disposed = {
    .kind = "stale",
    .text = "An environment must not be used after DisposeEnvironment.",
    .mend =
        "Dispose the environment last, after Deallocate too, and when none of its callbacks runs.",
};

bool call_begin(struct call *call, const struct function_facts *function, jvmtiEnv *env,
                const void *return_address)
{
    struct environment *environment = (struct environment *)env;
    *call = (struct call){.function = function,
                          .environment = environment,
                          .jvm = environment->jvm,
                          .thread = this_thread(),
                          .return_address = return_address};
    if (!environment->is_disposed)
        return check_callback_safety(call);
    finding(&disposed, function->name, place_of(call),
            "%s was called on an environment that has been disposed. The call was refused.",
            function->name);
    return refuse(call, JVMTI_ERROR_INVALID_ENVIRONMENT);
}

struct thread *jni_call_begin(JNIEnv *jni, const char *name, const void *return_address)
{
    if (!check_jni(jni, name, return_address))
        return NULL;
    struct thread *thread = this_thread();
    count_jvm_call(thread, 1);
    return thread;
}
