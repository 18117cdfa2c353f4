/* earlyReturn: makes methods return at once, with values of the agent's choice.
 *
 * The thread must be the current one, or suspended. No `finally` block runs. */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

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
    char *descriptor;
    if (!ok((*jvmti)->GetMethodName(jvmti, method, NULL, &descriptor, NULL)))
        return;
    const char *type = strchr(descriptor, ')') + 1;
    char result = *type;
    if (result == 'V')
        ok((*jvmti)->ForceEarlyReturnVoid(jvmti, thread));
    else if (result == 'J')
        ok((*jvmti)->ForceEarlyReturnLong(jvmti, thread, 2));
    else if (result == 'F')
        ok((*jvmti)->ForceEarlyReturnFloat(jvmti, thread, 3));
    else if (result == 'D')
        ok((*jvmti)->ForceEarlyReturnDouble(jvmti, thread, 4));
    else if (strcmp(type, "Ljava/lang/String;") == 0) /* the JVM checks the object's type */
        ok((*jvmti)->ForceEarlyReturnObject(jvmti, thread, (*jni)->NewStringUTF(jni, "five")));
    else if (result == 'L' || result == '[') /* an array is an object too */
        ok((*jvmti)->ForceEarlyReturnObject(jvmti, thread, NULL));
    else /* also for boolean, byte, char and short */
        ok((*jvmti)->ForceEarlyReturnInt(jvmti, thread, 1));
    ok((*jvmti)->Deallocate(jvmti, (unsigned char *)descriptor));
}

JNIEXPORT void JNICALL Java_EarlyReturn_cutShort(JNIEnv *jni, jclass klass, jobject reflected)
{
    ok((*jvmti)->SetBreakpoint(jvmti, (*jni)->FromReflectedMethod(jni, reflected), 0));
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    jvmtiCapabilities capabilities = {.can_generate_breakpoint_events = 1,
                                      .can_force_early_return = 1};
    jvmtiEventCallbacks callbacks = {.Breakpoint = on_breakpoint};
    bool ready =
        (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) == JNI_OK &&
        ok((*jvmti)->AddCapabilities(jvmti, &capabilities)) &&
        ok((*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks)) &&
        ok((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_BREAKPOINT, NULL));
    return ready ? JNI_OK : JNI_ERR;
}
