/* The end of a JVM whose heap is full.
 *
 * When main ends, the launcher attaches a new thread in order to shut the JVM down. If there is no
 * heap left for it, the process just exits, with no VMDeath. By then no thread can join the JVM.
 * So a Thread is made while there is room, and started if main ends with the heap nearly full, to
 * stand in for VMDeath as the process ends. ResourceExhausted would tell more surely, but while it
 * is enabled JDK 25 prints a line on the program's stdout for each OutOfMemoryError. */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "lifecycle/internal.h"

#define PATIENCE INT64_C(60000000000)

static jobject runtime, main_thread, deputy_thread;
static jvmtiEventVMDeath vm_death;
static const _Atomic bool *owes_report;
static struct agent_worker *_Atomic deputy;
static atomic_bool is_done;
static agent_key launcher_thread;
static bool has_standard_launcher;

static void deputize(struct agent_worker *worker, JNIEnv *jni, void *unused)
{
    agent_worker_sleep_until(worker, INT64_MAX);
    vm_death(agent_own_env, jni);
    is_done = true;
}

/* These native methods take nothing from the heap. */
void JNICALL agent_on_thread_end(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    if (!(*jni)->IsSameObject(jni, thread, main_thread))
        return;
    jlong used = agent_call(jni, NULL, runtime, "totalMemory", "()J").j -
                 agent_call(jni, NULL, runtime, "freeMemory", "()J").j;
    if (used <= agent_call(jni, NULL, runtime, "maxMemory", "()J").j / 3 * 2)
        return;
    deputy = agent_worker_start(jvmti, deputy_thread, JVMTI_THREAD_NORM_PRIORITY, deputize, NULL);
    if (has_standard_launcher)
        agent_key_set(launcher_thread, &deputy); /* any value but NULL */
}

static void wait_for_deputy(void *unused)
{
    if (!*owes_report)
        return;
    struct agent_worker *worker = atomic_exchange(&deputy, NULL);
    int64_t limit = worker ? agent_now() + PATIENCE : 0;
    agent_worker_cancel(&worker); /* which wakes it */
    while (!is_done && agent_now() < limit)
        agent_sleep(1000000);
}

static void on_process_exit(void)
{
#ifndef _WIN32 /* there a DLL hears of the exit only when all other threads are gone */
    wait_for_deputy(NULL);
#endif
    if (*owes_report && !is_done)
        agent_fail("No report at exit: the process is ending without the JVM's VMDeath event");
}

/* The command java runs main on a thread of its own, and exits as soon as that thread has ended. So
 * the thread's end is the last moment at which the deputy can run, on every system. Another program
 * that embeds a JVM may run on long after its main thread. */
static void watch_launcher_thread(jvmtiEnv *jvmti)
{
    char *launcher = NULL;
    (*jvmti)->GetSystemProperty(jvmti, "sun.java.launcher",
                                &launcher); /* an error if it has none */
    has_standard_launcher = launcher && strcmp(launcher, "SUN_STANDARD") == 0 &&
                            agent_key_create(&launcher_thread, wait_for_deputy);
    agent_release(jvmti, launcher);
}

/* NULL if main has ended, and its thread waits for the others under the name DestroyJavaVM. */
static jthread find_main(jvmtiEnv *jvmti, JNIEnv *jni)
{
    jint count;
    bool has_ended = false;
    jthread found = NULL, *threads = agent_all_threads(jvmti, jni, &count);
    for (jint i = 0; i < count; i++) {
        char *name = agent_thread_name(jvmti, jni, threads[i]);
        has_ended |= name && strcmp(name, "DestroyJavaVM") == 0;
        if (!found && name && strcmp(name, "main") == 0)
            found = threads[i];
        else
            (*jni)->DeleteLocalRef(jni, threads[i]);
        free(name);
    }
    agent_release(jvmti, threads);
    return has_ended ? NULL : found;
}

void agent_prepare_for_exhaustion(JNIEnv *jni, jvmtiEventVMDeath on_vm_death,
                                  const _Atomic bool *is_running)
{
    jvmtiEnv *jvmti = agent_own_env;
    if (vm_death)
        return;
    vm_death = on_vm_death;
    owes_report = is_running;
    atexit(on_process_exit);
    watch_launcher_thread(jvmti);
    runtime = (*jni)->NewGlobalRef(
        jni, agent_call(jni, "java/lang/Runtime", NULL, "getRuntime", "()Ljava/lang/Runtime;").l);
    deputy_thread = (*jni)->NewGlobalRef(jni, agent_new_thread(jni, "exit"));
    jthread found = find_main(jvmti, jni);
    main_thread = (*jni)->NewWeakGlobalRef(jni, found);
    (*jni)->DeleteLocalRef(jni, found);
    /* For all threads. While an event is enabled for one alone, HotSpot fails to prepare the other
     * threads for any that an agent enables later, and they never send it. */
    if (main_thread)
        AGENT_OK(
            (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_THREAD_END, NULL));
}

void agent_warn_if_oom_ends_jvm(JNIEnv *jni)
{
    static const char *const flags[] = {"ExitOnOutOfMemoryError", "CrashOnOutOfMemoryError"};
    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++) {
        if (agent_jvm_flag(jni, flags[i]))
            agent_warn("onOOM cannot report: with -XX:+%s the JVM ends before it tells agents. Use "
                       "period= with append, or -XX:+HeapDumpOnOutOfMemoryError",
                       flags[i]);
    }
}
