/* The least that any heap census costs: on attach, a collection and a walk that does nothing.
 * With any option, the classes have tags, without which a walk cannot tell them apart. */
#include <jvmti.h>

static jint JNICALL on_object(jlong class_tag, jlong size, jlong *tag, jint length, void *data)
{
    return 0;
}

static jvmtiError tag_classes(jvmtiEnv *jvmti)
{
    jint count;
    jclass *classes;
    jvmtiError error = (*jvmti)->GetLoadedClasses(jvmti, &count, &classes);
    for (jint i = 0; !error && i < count; i++)
        error = (*jvmti)->SetTag(jvmti, classes[i], i + 1);
    return error ? error : (*jvmti)->Deallocate(jvmti, (unsigned char *)classes);
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *args, void *reserved)
{
    jvmtiEnv *jvmti;
    jvmtiCapabilities capabilities = {.can_tag_objects = 1};
    jvmtiHeapCallbacks callbacks = {.heap_iteration_callback = on_object};
    return (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) ||
           (*jvmti)->AddCapabilities(jvmti, &capabilities) ||
           (*jvmti)->ForceGarbageCollection(jvmti) || (args && *args && tag_classes(jvmti)) ||
           (*jvmti)->IterateThroughHeap(jvmti, 0, NULL, &callbacks, NULL) ||
           (*jvmti)->DisposeEnvironment(jvmti);
}
