/* timers: describes JVMTI's three clocks, and times a sleep by two of them. */
#include <stdbool.h>
#include <stdio.h>

#include <jvmti.h>

static jvmtiEnv *jvmti;

static bool ok(jvmtiError error)
{
    if (error != JVMTI_ERROR_NONE)
        fprintf(stderr, "ERROR: JVMTI error %d\n", error);
    return error == JVMTI_ERROR_NONE;
}

static void describe(const char *name, const jvmtiTimerInfo *info)
{
    printf("%s counts %s\n", name,
           info->kind == JVMTI_TIMER_ELAPSED    ? "elapsed time"
           : info->kind == JVMTI_TIMER_USER_CPU ? "user time"
                                                : "user and system time");
}

JNIEXPORT jint JNICALL Java_Timers_describe(JNIEnv *jni, jclass klass)
{
    jvmtiTimerInfo info;
    jint processors = 0;
    if (ok((*jvmti)->GetTimerInfo(jvmti, &info)))
        describe("GetTime", &info);
    if (ok((*jvmti)->GetCurrentThreadCpuTimerInfo(jvmti, &info)))
        describe("GetCurrentThreadCpuTime", &info);
    if (ok((*jvmti)->GetThreadCpuTimerInfo(jvmti, &info)))
        describe("GetThreadCpuTime", &info);
    ok((*jvmti)->GetAvailableProcessors(jvmti, &processors));
    return processors;
}

/* Both are in nanoseconds, from some moment in the past: only differences mean anything. */
JNIEXPORT jlong JNICALL Java_Timers_read(JNIEnv *jni, jclass klass, jboolean cpu)
{
    jlong nanos = 0;
    ok(cpu ? (*jvmti)->GetCurrentThreadCpuTime(jvmti, &nanos) : (*jvmti)->GetTime(jvmti, &nanos));
    return nanos;
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    jvmtiCapabilities capabilities = {.can_get_thread_cpu_time = 1,
                                      .can_get_current_thread_cpu_time = 1};
    bool ready = (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) == JNI_OK &&
                 ok((*jvmti)->AddCapabilities(jvmti, &capabilities));
    return ready ? JNI_OK : JNI_ERR;
}
