/* steps: prints each instruction that one call runs.
 *
 * SingleStep keeps a thread in the interpreter, so it is enabled for one thread, and briefly. */
#include <stdbool.h>
#include <stdio.h>

#include <jvmti.h>

static jvmtiEnv *jvmti;
static jmethodID stepped;

static bool ok(jvmtiError error)
{
    if (error != JVMTI_ERROR_NONE)
        fprintf(stderr, "ERROR: JVMTI error %d\n", error);
    return error == JVMTI_ERROR_NONE;
}

static void JNICALL on_single_step(jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method,
                                   jlocation location)
{
    if (method == stepped)
        printf("step at %d\n", (int)location);
}

JNIEXPORT void JNICALL Java_Steps_follow(JNIEnv *jni, jclass klass, jthread thread, jboolean on)
{
    jvmtiJlocationFormat format; /* a location could be an address, but on HotSpot it is a bci */
    stepped = (*jni)->GetStaticMethodID(jni, klass, "larger", "(II)I");
    if (ok((*jvmti)->GetJLocationFormat(jvmti, &format)) && format == JVMTI_JLOCATION_JVMBCI)
        ok((*jvmti)->SetEventNotificationMode(jvmti, on ? JVMTI_ENABLE : JVMTI_DISABLE,
                                              JVMTI_EVENT_SINGLE_STEP, thread));
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    jvmtiCapabilities capabilities = {.can_generate_single_step_events = 1};
    jvmtiEventCallbacks callbacks = {.SingleStep = on_single_step};
    bool ready = (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) == JNI_OK &&
                 ok((*jvmti)->AddCapabilities(jvmti, &capabilities)) &&
                 ok((*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks));
    return ready ? JNI_OK : JNI_ERR;
}
