/* jvmtiCheck: stands between the JVM and the agents that are loaded later, and finds their
 * mistakes.
 *
 * A JavaVM is a pointer to a table of functions, and every agent is given the same JavaVM. This
 * agent points it at a copy of the table with another GetEnv. That GetEnv hands out environments
 * whose functions are wrappers, each of which checks its call and passes it on. */
#include <stdlib.h>

#include "relay/relay.h"
#include "status.h"
#include "system/system.h"

enum {
    STATUS_OF_FAILURE = 4
};

static const char *only;
static bool trace, fail;

static const struct agent_option options[] = {
    {"only", NULL, "check only this library, as in mine or libmine.so", .list = &only},
    {"trace", NULL, "also print each call and event", .flag = &trace},
    {"fail", NULL, "after a finding, exit with 4 where the JVM would exit with 0", .flag = &fail},
    {0},
};

static _Atomic bool is_running, has_shut_down;

/* A profiler may call this from a signal handler, for its JNIEnv. That path takes no lock. */
static jint JNICALL get_env(JavaVM *vm, void **result, jint version)
{
    jint status = jvm_invocation->GetEnv(vm, result, version);
    bool is_jvmti = (version & JVMTI_VERSION_MASK_INTERFACE_TYPE) == JVMTI_VERSION_INTERFACE_JVMTI;
    const char *library = status == JNI_OK && is_jvmti ? library_to_check(RETURN_ADDRESS) : NULL;
    if (!library)
        return status;
    *result = environment_create(*result, library, calls_through_forwarders(RETURN_ADDRESS));
    return *result ? JNI_OK : JNI_ENOMEM;
}

static jint JNICALL attach_thread(JavaVM *vm, void **jni, void *args)
{
    return check_jni(NULL, "AttachCurrentThread", RETURN_ADDRESS)
               ? jvm_invocation->AttachCurrentThread(vm, jni, args)
               : JNI_ERR;
}

static jint JNICALL attach_daemon(JavaVM *vm, void **jni, void *args)
{
    return check_jni(NULL, "AttachCurrentThreadAsDaemon", RETURN_ADDRESS)
               ? jvm_invocation->AttachCurrentThreadAsDaemon(vm, jni, args)
               : JNI_ERR;
}

static jint JNICALL detach_thread(JavaVM *vm)
{
    status_note_detach();
    return check_jni(NULL, "DetachCurrentThread", RETURN_ADDRESS)
               ? jvm_invocation->DetachCurrentThread(vm)
               : JNI_ERR;
}

static void step_between(JavaVM *vm)
{
    static struct JNIInvokeInterface_ functions;
    functions = **vm;
    functions.GetEnv = get_env;
    functions.AttachCurrentThread = attach_thread;
    functions.AttachCurrentThreadAsDaemon = attach_daemon;
    functions.DetachCurrentThread = detach_thread;
    *vm = &functions;
}

/* JNI has one table for the whole JVM, which JVMTI lets an agent replace. */
static bool wrap_jni(void)
{
    jniNativeInterface *table;
    if (!AGENT_OK((*own_env)->GetJNIFunctionTable(own_env, &table)))
        return false;
    wrap_jni_functions(table, agent_java_version(own_env));
    bool ok = AGENT_OK((*own_env)->SetJNIFunctionTable(own_env, table));
    agent_release(own_env, table);
    return ok;
}

/* The last report. Other agents free their memory in their own VMDeath and Agent_OnUnload, which
 * come after jvmtiCheck's, or in the destructors of C++ objects. A handler of atexit comes after
 * those. */
static void on_process_exit(void)
{
    if (is_running && has_shut_down) {
        leaks_check();
        libraries_warn_of_unchecked();
    }
    if (is_running) {
        struct agent_text out = {0};
        findings_report(&out, true);
        agent_emit(&out);
    }
    if (fail && has_shut_down && findings_exist() && status_is_zero())
        system_exit_now(STATUS_OF_FAILURE);
}

static bool setup(JavaVM *vm)
{
    java_vm = vm;
    jvm_invocation = *vm;
    if (!threads_init() || !agent_set_up_env(vm, &own_env, NULL, NULL))
        return false;
    libraries_init();
    extensions_init();
    environments_init();
    atexit(on_process_exit);
    step_between(vm);
    return true;
}

static bool check(void)
{
    if (fail && !agent_starting_up())
        return agent_fail("Option fail is for the command line: an attach must not change how a "
                          "running program ends");
    libraries_choose(only);
    is_tracing = trace && agent_starting_up(); /* other agents' Agent_OnLoad comes before `start` */
    return !fail || status_watch();
}

static void report(JNIEnv *jni, enum agent_cause cause, struct agent_text *out)
{
    enabled_check(NULL);
    if (cause == AGENT_EXIT) {
        errors_note_vm_death();
        return;
    }
    leaks_search();
    leaks_check();
    findings_report(out, false);
}

static struct agent agent;

static bool start(JNIEnv *jni)
{
    static bool has_wrapped_jni;
    has_wrapped_jni = has_wrapped_jni || wrap_jni();
    /* Set only now. For an agent that has a report, agent_util runs Java code before `start`, and
     * the checked agents would see classes and threads that they do not see without jvmtiCheck. */
    agent.report = report;
    is_tracing = trace;
    is_running = true;
    return has_wrapped_jni;
}

/* The wrappers must stay, because the agents hold pointers to them. */
static void stop(JNIEnv *jni)
{
    is_tracing = is_running = false;
}

static struct agent agent = {
    .name = "jvmtiCheck",
    .purpose = "finds the mistakes of the agents that are loaded after it",
    .options = options,
    .formats = AGENT_JSON,
    .writes_to_stderr = true,
    .setup = setup,
    .check = check,
    .start = start,
    .stop = stop,
};

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    return agent_load(&agent, vm, args);
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *args, void *reserved)
{
    return agent_attach(&agent, vm, args);
}

JNIEXPORT void JNICALL Agent_OnUnload(JavaVM *vm)
{
    if (is_running)
        leaks_search(); /* now, before destructors take the agents' caches apart */
    has_shut_down = true;
}
