/* The least that following every reference costs: on attach, a walk that keeps nothing. With the
 * option `tag` it tags each object, as a heap dump must. */
#include <jvmti.h>
#include <string.h>

static jint JNICALL on_reference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
                                 jlong class_tag, jlong referrer_class_tag, jlong size, jlong *tag,
                                 jlong *referrer_tag, jint length, void *data)
{
    if (data)
        *tag = 1;
    return JVMTI_VISIT_OBJECTS;
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *args, void *reserved)
{
    jvmtiEnv *jvmti;
    jvmtiCapabilities capabilities = {.can_tag_objects = 1};
    jvmtiHeapCallbacks callbacks = {.heap_reference_callback = on_reference};
    void *tags = args && strcmp(args, "tag") == 0 ? args : NULL;
    return (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) ||
           (*jvmti)->AddCapabilities(jvmti, &capabilities) ||
           (*jvmti)->FollowReferences(jvmti, 0, NULL, NULL, &callbacks, tags) ||
           (*jvmti)->DisposeEnvironment(jvmti);
}
