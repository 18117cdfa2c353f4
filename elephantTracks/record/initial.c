/* The heap as it is when tracing begins. */
#include "objects.h"

static jint JNICALL tag_object(jlong class_tag, jlong size, jlong *tag, jint length, void *data)
{
    *tag = 1;
    return 0;
}

/* The local references go at once: -Xcheck:jni would search them all at each later call. */
static jobject *tagged_objects(JNIEnv *jni, jvmtiEnv *env, jint *count)
{
    jobject *objects = NULL;
    if ((*jni)->PushLocalFrame(jni, 1) != JNI_OK)
        return NULL;
    if (AGENT_OK((*env)->GetObjectsWithTags(env, 1, &(jlong){1}, count, &objects, NULL))) {
        agent_declare_references(jni, *count);
        for (jint i = 0; i < *count; i++)
            objects[i] = (*jni)->NewGlobalRef(jni, objects[i]);
    }
    (*jni)->PopLocalFrame(jni, NULL);
    return objects;
}

/* The collection comes first because a walk also shows the free ends of allocation buffers, as
 * arrays, and garbage that must not be touched. The tags go with their environment. */
jobject *initial_list(JNIEnv *jni, jint *count)
{
    jvmtiEnv *env = agent_tag_env(jni);
    if (!env)
        return NULL;
    jvmtiHeapCallbacks callbacks = {.heap_iteration_callback = tag_object};
    jobject *objects = NULL;
    if (AGENT_OK((*env)->ForceGarbageCollection(env)) &&
        AGENT_OK((*env)->IterateThroughHeap(env, 0, NULL, &callbacks, NULL)))
        objects = tagged_objects(jni, env, count);
    AGENT_OK((*env)->DisposeEnvironment(env));
    return objects;
}

/* A collector plugs gaps in the heap with filler objects, which are left out. From JDK 19 on,
 * fillers have classes of their own, which do not describe their real layout. */
void initial_record(JNIEnv *jni, jobject *objects, jint count)
{
    for (jint i = 0; i < count; i++) {
        struct type *type = recorder_needs(objects[i]) ? types_of_object(jni, objects[i]) : NULL;
        if (type && !agent_is_filler(type->descriptor))
            objects_add(jni, NULL, objects[i], identity_hash(objects[i]), type, 'I', 0);
    }
    objects_refresh_all(jni);
    for (jint i = 0; i < count; i++)
        (*jni)->DeleteGlobalRef(jni, objects[i]);
    agent_release(jvmti, objects);
}
