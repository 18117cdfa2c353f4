/* The least that the parts of exact tracking cost. The JVM's event comes for every object. The
 * option `walk` adds a walk of six frames, and `weak` a weak reference. JDK 11 and later. */
#include <jvmti.h>
#include <string.h>

static int walks, refers;

static void JNICALL on_allocation(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject object,
                                  jclass klass, jlong size)
{
    jvmtiFrameInfo frames[6];
    jint count;
    if (walks)
        (*jvmti)->GetStackTrace(jvmti, NULL, 0, 6, frames, &count);
    if (refers)
        (*jni)->DeleteWeakGlobalRef(jni, (*jni)->NewWeakGlobalRef(jni, object));
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    jvmtiEnv *jvmti;
    jvmtiCapabilities capabilities = {.can_generate_sampled_object_alloc_events = 1};
    jvmtiEventCallbacks callbacks = {.SampledObjectAlloc = on_allocation};
    jvmtiEvent event = JVMTI_EVENT_SAMPLED_OBJECT_ALLOC;
    walks = args && strcmp(args, "walk") == 0;
    refers = args && strcmp(args, "weak") == 0;
    return (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) ||
           (*jvmti)->AddCapabilities(jvmti, &capabilities) ||
           (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks) ||
           (*jvmti)->SetHeapSamplingInterval(jvmti, 0) ||
           (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, event, NULL);
}
