/* parts: counts the threads that start, with parts of agent_util and no struct agent.
 *
 * It has its own VMInit and VMDeath, as a lesson has. It takes only the chores from the library:
 * options, error checks, critical sections, output and names.
 *
 *   cc -shared -fPIC parts.c $(pkg-config --cflags --libs agent_util) -o libparts.so
 *   java -agentpath:./libparts.so=limit=3,file=threads.txt -version */
#include <stdlib.h>

#include "agent_jvm.h"
#include "agent_names.h"
#include "agent_options.h"
#include "agent_output.h"
#include "agent_sections.h"

static _Atomic int64_t started;
static int64_t limit;
static const char *path;

static const struct agent_option options[] = {
    {"limit", "20", "print the names of at most this many threads", .number = &limit},
    {"file", NULL, "write to this path", .text = &path},
    {0},
};

static void JNICALL on_thread_start(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    if (!agent_enter()) /* false once VMDeath has begun */
        return;
    char *name = ++started <= limit ? agent_thread_name(jvmti, jni, thread) : NULL;
    if (name)
        agent_print("Started %s", name);
    free(name);
    agent_leave();
}

static void JNICALL on_vm_init(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    agent_sections_open();
    AGENT_OK(
        (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_THREAD_START, NULL));
}

static void JNICALL on_vm_death(jvmtiEnv *jvmti, JNIEnv *jni)
{
    agent_sections_close(); /* other threads still run: wait for those that are in a callback */
    agent_print("%lld threads started", (long long)started);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    jvmtiEnv *jvmti;
    jvmtiEventCallbacks callbacks = {
        .VMInit = on_vm_init, .VMDeath = on_vm_death, .ThreadStart = on_thread_start};
    bool ok = agent_init(vm, "parts") && agent_read_options(options, args) &&
              agent_output_open(path, AGENT_TEXT) &&
              (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) == JNI_OK &&
              AGENT_OK((*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks)) &&
              agent_set_events(jvmti, JVMTI_ENABLE,
                               (jvmtiEvent[]){JVMTI_EVENT_VM_INIT, JVMTI_EVENT_VM_DEATH, 0});
    return ok ? JNI_OK : JNI_ERR;
}
