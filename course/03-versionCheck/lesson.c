/* versionCheck: says what this JVM lets an agent do, and when. */
#include <stdio.h>

#include "agent_jvm.h"
#include "agent_options.h"

static JavaVM *java_vm;

static const struct agent_option options[] = {
    {0},
};

/* NULL if the JVM refuses. */
static jvmtiEnv *new_environment(void)
{
    jvmtiEnv *jvmti;
    jint status = (*java_vm)->GetEnv(java_vm, (void **)&jvmti, JVMTI_VERSION_1_2);
    return status == JNI_OK ? jvmti : NULL;
}

static void print_version(jvmtiEnv *jvmti)
{
    jint version;
    if (!AGENT_OK((*jvmti)->GetVersionNumber(jvmti, &version)))
        return;
    int major = (version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR;
    int minor = (version & JVMTI_VERSION_MASK_MINOR) >> JVMTI_VERSION_SHIFT_MINOR;
    printf("This JVM has JVMTI %d.%d\n", major, minor);
}

static void print_phase(jvmtiEnv *jvmti, const char *moment)
{
    jvmtiPhase phase;
    if (!AGENT_OK((*jvmti)->GetPhase(jvmti, &phase)))
        return;
    const char *name = phase == JVMTI_PHASE_ONLOAD  ? "OnLoad"
                       : phase == JVMTI_PHASE_START ? "start"
                       : phase == JVMTI_PHASE_LIVE  ? "live"
                                                    : "other";
    printf("%s comes in the %s phase\n", moment, name);
    fflush(stdout);
}

/* Which capabilities could another agent get now? A new environment stands for that agent. */
static void print_offers(void)
{
    jvmtiEnv *other = new_environment();
    if (!other)
        return;
    jvmtiCapabilities offered;
    if (AGENT_OK((*other)->GetPotentialCapabilities(other, &offered))) {
        printf("  tags: %s, breakpoints: %s, suspend: %s\n", offered.can_tag_objects ? "yes" : "no",
               offered.can_generate_breakpoint_events ? "yes" : "no",
               offered.can_suspend ? "yes" : "no");
        fflush(stdout);
    }
    AGENT_OK((*other)->DisposeEnvironment(other));
}

static void JNICALL on_vm_start(jvmtiEnv *jvmti, JNIEnv *jni)
{
    print_phase(jvmti, "VMStart");
}

static void JNICALL on_vm_init(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    print_phase(jvmti, "VMInit");
    print_offers();
}

static void JNICALL on_vm_death(jvmtiEnv *jvmti, JNIEnv *jni)
{
    print_phase(jvmti, "VMDeath");
}

static bool enable(jvmtiEnv *jvmti, jvmtiEvent event)
{
    return AGENT_OK((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, event, NULL));
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    java_vm = vm;
    jvmtiEnv *jvmti = new_environment();
    if (!agent_init(vm, "versionCheck") || !agent_read_options(options, args) || !jvmti)
        return JNI_ERR;
    print_version(jvmti);
    print_phase(jvmti, "Agent_OnLoad");
    print_offers();

    jvmtiCapabilities capabilities = {.can_tag_objects = 1, .can_suspend = 1};
    jvmtiEventCallbacks callbacks = {
        .VMStart = on_vm_start,
        .VMInit = on_vm_init,
        .VMDeath = on_vm_death,
    };
    bool ready = AGENT_OK((*jvmti)->AddCapabilities(jvmti, &capabilities)) &&
                 AGENT_OK((*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks)) &&
                 enable(jvmti, JVMTI_EVENT_VM_START) && enable(jvmti, JVMTI_EVENT_VM_INIT) &&
                 enable(jvmti, JVMTI_EVENT_VM_DEATH);
    return ready ? JNI_OK : JNI_ERR;
}
