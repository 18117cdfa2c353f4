/* popFrame: runs a call again from its start, as a debugger's "drop frame" does.
 *
 * What the call has done to the heap stays done. The thread has to be suspended, so it suspends
 * itself at a breakpoint, and another thread pops its frame. */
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

static void JNICALL on_breakpoint(jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method,
                                  jlocation location)
{
    if (ok((*jvmti)->ClearBreakpoint(jvmti, method, location)))
        ok((*jvmti)->SuspendThread(jvmti, thread)); /* returns when the thread is resumed */
}

JNIEXPORT void JNICALL Java_PopFrame_stopAtEnd(JNIEnv *jni, jclass klass)
{
    jmethodID method = (*jni)->GetStaticMethodID(jni, klass, "deposit", "(I)V");
    jlocation first, last;
    if (ok((*jvmti)->GetMethodLocation(jvmti, method, &first, &last)))
        ok((*jvmti)->SetBreakpoint(jvmti, method, last));
}

/* False until the thread has stopped. Once resumed, its caller makes the call anew. */
JNIEXPORT jboolean JNICALL Java_PopFrame_again(JNIEnv *jni, jclass klass, jthread thread)
{
    jint state;
    if (ok((*jvmti)->GetThreadState(jvmti, thread, &state)) &&
        !(state & JVMTI_THREAD_STATE_SUSPENDED))
        return JNI_FALSE;
    ok((*jvmti)->PopFrame(jvmti, thread));
    ok((*jvmti)->ResumeThread(jvmti, thread));
    return JNI_TRUE;
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    jvmtiCapabilities capabilities = {
        .can_generate_breakpoint_events = 1, .can_pop_frame = 1, .can_suspend = 1};
    jvmtiEventCallbacks callbacks = {.Breakpoint = on_breakpoint};
    bool ready =
        (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) == JNI_OK &&
        ok((*jvmti)->AddCapabilities(jvmti, &capabilities)) &&
        ok((*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks)) &&
        ok((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_BREAKPOINT, NULL));
    return ready ? JNI_OK : JNI_ERR;
}
