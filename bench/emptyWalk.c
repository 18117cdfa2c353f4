/* The least that any heap census costs: on attach, a collection and a walk that does nothing. */
#include <jvmti.h>

static jint JNICALL on_object(jlong class_tag, jlong size, jlong *tag, jint length, void *data)
{
    return 0;
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *args, void *reserved)
{
    jvmtiEnv *jvmti;
    jvmtiCapabilities capabilities = {.can_tag_objects = 1};
    jvmtiHeapCallbacks callbacks = {.heap_iteration_callback = on_object};
    return (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) ||
           (*jvmti)->AddCapabilities(jvmti, &capabilities) ||
           (*jvmti)->ForceGarbageCollection(jvmti) ||
           (*jvmti)->IterateThroughHeap(jvmti, 0, NULL, &callbacks, NULL);
}
