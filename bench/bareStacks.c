/* The least that an exact stack for every object costs: the JVM's event, and a walk of six frames
 * that is thrown away. JDK 11 and later. */
#include <jvmti.h>

static void JNICALL on_allocation(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject object,
                                  jclass klass, jlong size)
{
    jvmtiFrameInfo frames[6];
    jint count;
    (*jvmti)->GetStackTrace(jvmti, NULL, 0, 6, frames, &count);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    jvmtiEnv *jvmti;
    jvmtiCapabilities capabilities = {.can_generate_sampled_object_alloc_events = 1};
    jvmtiEventCallbacks callbacks = {.SampledObjectAlloc = on_allocation};
    jvmtiEvent event = JVMTI_EVENT_SAMPLED_OBJECT_ALLOC;
    return (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) ||
           (*jvmti)->AddCapabilities(jvmti, &capabilities) ||
           (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks) ||
           (*jvmti)->SetHeapSamplingInterval(jvmti, 0) ||
           (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, event, NULL);
}
