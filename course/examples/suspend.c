/* suspend: stops threads, looks at them, and lets them go on or makes them throw.
 *
 * A suspended thread keeps its locks. Whoever then needs one of them waits until it is resumed. */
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

static void print_monitors(jthread thread)
{
    jint count;
    jvmtiMonitorStackDepthInfo *held;
    if (!ok((*jvmti)->GetOwnedMonitorStackDepthInfo(jvmti, thread, &count, &held)))
        return;
    for (jint i = 0; i < count; i++)
        printf("holds a monitor, taken at depth %d\n", (int)held[i].stack_depth);
    ok((*jvmti)->Deallocate(jvmti, (unsigned char *)held));
}

/* A list is suspended in one call, and each thread has a result of its own. */
JNIEXPORT void JNICALL Java_Suspend_freeze(JNIEnv *jni, jclass klass, jthread one, jthread other)
{
    jvmtiError results[2];
    if (ok((*jvmti)->SuspendThreadList(jvmti, 2, (jthread[]){one, other}, results)) &&
        ok(results[0]) && ok(results[1]))
        print_monitors(one);
}

JNIEXPORT void JNICALL Java_Suspend_thaw(JNIEnv *jni, jclass klass, jthread one, jthread other)
{
    jvmtiError results[2];
    if (ok((*jvmti)->ResumeThreadList(jvmti, 2, (jthread[]){one, other}, results)) &&
        ok(results[0]))
        ok(results[1]);
}

/* An interrupt is a request. StopThread throws wherever the thread is, even amid an update. */
JNIEXPORT void JNICALL Java_Suspend_end(JNIEnv *jni, jclass klass, jthread thread, jobject thrown)
{
    ok(thrown ? (*jvmti)->StopThread(jvmti, thread, thrown)
              : (*jvmti)->InterruptThread(jvmti, thread));
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    jvmtiCapabilities capabilities = {
        .can_suspend = 1, .can_signal_thread = 1, .can_get_owned_monitor_stack_depth_info = 1};
    bool ready = (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) == JNI_OK &&
                 ok((*jvmti)->AddCapabilities(jvmti, &capabilities));
    return ready ? JNI_OK : JNI_ERR;
}
