/* Finds the virtual threads in the heap. */
#include <stdlib.h>
#include <string.h>

#include "snapshot.h"

static jint JNICALL on_reference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
                                 jlong class_tag, jlong referrer_class_tag, jlong size, jlong *tag,
                                 jlong *referrer_tag, jint length, void *data)
{
    *tag = 1;
    return JVMTI_VISIT_OBJECTS;
}

/* The class of virtual threads, or NULL unless the program has made a virtual thread. FindClass is
 * avoided because it would initialise the class, and with it the scheduler. */
static jclass virtual_thread_class(jvmtiEnv *jvmti, JNIEnv *jni)
{
    jint count, status;
    jclass found = NULL, *classes = agent_loaded_classes(jvmti, jni, &count);
    for (jint i = 0; i < count; i++) {
        char *name = found ? NULL : agent_class_name(jvmti, classes[i]);
        if (name && strcmp(name, "java/lang/VirtualThread") == 0 &&
            AGENT_OK((*jvmti)->GetClassStatus(jvmti, classes[i], &status)) &&
            status & JVMTI_CLASS_STATUS_INITIALIZED)
            found = classes[i];
        else
            (*jni)->DeleteLocalRef(jni, classes[i]);
        free(name);
    }
    agent_release(jvmti, classes);
    return found;
}

jthread *find_virtual_threads(JNIEnv *jni, jint *count)
{
    jvmtiEnv *jvmti = agent_tag_env(jni);
    if (!jvmti)
        return NULL;
    jthread *found = NULL;
    jclass klass = virtual_thread_class(jvmti, jni);
    jvmtiHeapCallbacks callbacks = {.heap_reference_callback = on_reference};
    if (klass && AGENT_OK((*jvmti)->FollowReferences(jvmti, 0, klass, NULL, &callbacks, NULL)) &&
        AGENT_OK((*jvmti)->GetObjectsWithTags(jvmti, 1, &(jlong){1}, count, &found, NULL)))
        agent_declare_references(jni, *count);
    AGENT_OK((*jvmti)->DisposeEnvironment(jvmti));
    return found;
}
