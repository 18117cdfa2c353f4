/* framePops: tells when chosen calls end, as a debugger's "step out" needs. */
#include <stdbool.h>
#include <stdio.h>

#include <classfile_constants.h>
#include <jvmti.h>

static jvmtiEnv *jvmti;

static bool ok(jvmtiError error)
{
    if (error != JVMTI_ERROR_NONE)
        fprintf(stderr, "ERROR: JVMTI error %d\n", error);
    return error == JVMTI_ERROR_NONE;
}

static void JNICALL on_frame_pop(jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method,
                                 jboolean by_exception)
{
    jint frames; /* the frame is still on the stack */
    if (ok((*jvmti)->GetFrameCount(jvmti, thread, &frames)))
        printf("frame %d ends by %s\n", (int)frames, by_exception ? "an exception" : "a return");
}

/* Depth 0 is this native method, and 1 is its caller. Each request is good for one event. */
JNIEXPORT void JNICALL Java_FramePops_watchCaller(JNIEnv *jni, jclass klass)
{
    ok((*jvmti)->NotifyFramePop(jvmti, NULL /* this thread */, 1));
}

/* Before JDK 25 a request could not be taken back. The headers tell only what the build's JDK has:
 * an older JVM that runs this library has NULL in the function's place, so ask for its version. */
JNIEXPORT void JNICALL Java_FramePops_forget(JNIEnv *jni, jclass klass)
{
#if JVM_CLASSFILE_MAJOR_VERSION >= 69
    jint version;
    if (ok((*jvmti)->GetVersionNumber(jvmti, &version)) &&
        (version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR >= 25)
        ok((*jvmti)->ClearAllFramePops(jvmti, NULL));
#endif
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    jvmtiCapabilities capabilities = {.can_generate_frame_pop_events = 1};
    jvmtiEventCallbacks callbacks = {.FramePop = on_frame_pop};
    bool ready =
        (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) == JNI_OK &&
        ok((*jvmti)->AddCapabilities(jvmti, &capabilities)) &&
        ok((*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks)) &&
        ok((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_FRAME_POP, NULL));
    return ready ? JNI_OK : JNI_ERR;
}
