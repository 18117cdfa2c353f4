/* jvmtiCheck: stands between the JVM and another agent, and lists the names that this agent leaks.
 */
#include <stdio.h>

#include "agent_jvm.h"

#define MOST_TEXTS 1000

static jvmtiEnv *own; /* this agent's environment, which is not watched */
static const struct JNIInvokeInterface_ *real_vm; /* the JavaVM's own table of functions */
static struct jvmtiInterface_1_ wrappers;         /* the table that the other agent gets */

static jrawMonitorID lock; /* guards the next */
static char
    *texts[MOST_TEXTS]; /* what the other agent has yet to deallocate; NULL is a free slot */

/* Puts `new_text` in the first slot that holds `old_text`. False if there is no such slot. */
static bool replace(const char *old_text, char *new_text)
{
    AGENT_OK((*own)->RawMonitorEnter(own, lock));
    int slot = 0;
    while (slot < MOST_TEXTS && texts[slot] != old_text)
        slot++;
    if (slot < MOST_TEXTS)
        texts[slot] = new_text;
    AGENT_OK((*own)->RawMonitorExit(own, lock));
    return slot < MOST_TEXTS;
}

static jvmtiError JNICALL get_thread_info(jvmtiEnv *other, jthread thread, jvmtiThreadInfo *info)
{
    jvmtiError error = (*own)->GetThreadInfo(other, thread, info);
    if (error == JVMTI_ERROR_NONE)
        replace(NULL, info->name);
    return error;
}

static jvmtiError JNICALL deallocate(jvmtiEnv *other, unsigned char *memory)
{
    replace((char *)memory, NULL);
    return (*own)->Deallocate(other, memory);
}

static jint JNICALL get_env(JavaVM *vm, void **result, jint version)
{
    jint status = real_vm->GetEnv(vm, result, version);
    bool is_jvmti = (version & JVMTI_VERSION_MASK_INTERFACE_TYPE) == JVMTI_VERSION_INTERFACE_JVMTI;
    if (status == JNI_OK && is_jvmti) {
        jvmtiEnv *other = *result;
        *other = &wrappers;
    }
    return status;
}

static void step_between(JavaVM *vm)
{
    wrappers = **own;
    wrappers.GetThreadInfo = get_thread_info;
    wrappers.Deallocate = deallocate;

    static struct JNIInvokeInterface_ vm_wrappers;
    real_vm = *vm;
    vm_wrappers = **vm;
    vm_wrappers.GetEnv = get_env;
    *vm = &vm_wrappers;
}

static void JNICALL on_vm_init(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    puts("Watching the other agent");
}

static void JNICALL on_vm_death(jvmtiEnv *jvmti, JNIEnv *jni)
{
    AGENT_OK((*own)->RawMonitorEnter(own, lock));
    for (int slot = 0; slot < MOST_TEXTS; slot++) {
        if (texts[slot])
            printf("Leaked: %s\n", texts[slot]);
    }
    AGENT_OK((*own)->RawMonitorExit(own, lock));
    fflush(stdout);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    if (!agent_init(vm, "jvmtiCheck") ||
        (*vm)->GetEnv(vm, (void **)&own, JVMTI_VERSION_1_2) != JNI_OK)
        return JNI_ERR;

    jvmtiEventCallbacks callbacks = {.VMInit = on_vm_init, .VMDeath = on_vm_death};
    bool ready =
        AGENT_OK((*own)->CreateRawMonitor(own, "texts", &lock)) &&
        AGENT_OK((*own)->SetEventCallbacks(own, &callbacks, sizeof callbacks)) &&
        AGENT_OK((*own)->SetEventNotificationMode(own, JVMTI_ENABLE, JVMTI_EVENT_VM_INIT, NULL)) &&
        AGENT_OK((*own)->SetEventNotificationMode(own, JVMTI_ENABLE, JVMTI_EVENT_VM_DEATH, NULL));
    if (ready)
        step_between(vm);
    return ready ? JNI_OK : JNI_ERR;
}
