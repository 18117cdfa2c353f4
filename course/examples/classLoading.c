/* classLoading: adds a jar to the class path, and follows a class from loaded to prepared.
 *
 * Its option is the jar's path. */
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

/* Prints nothing for the other classes, of which there are hundreds. */
static void tell(const char *event, jclass klass)
{
    char *signature;
    if (!ok((*jvmti)->GetClassSignature(jvmti, klass, &signature, NULL)))
        return;
    if (strcmp(signature, "LPlugin;") == 0)
        printf("%s %s\n", event, signature);
    ok((*jvmti)->Deallocate(jvmti, (unsigned char *)signature));
}

/* The class has a name, but its methods and fields cannot be asked for yet. */
static void JNICALL on_class_load(jvmtiEnv *env, JNIEnv *jni, jthread thread, jclass klass)
{
    tell("loaded", klass);
}

/* Now they can, and none of its code has run. */
static void JNICALL on_class_prepare(jvmtiEnv *env, JNIEnv *jni, jthread thread, jclass klass)
{
    tell("prepared", klass);
}

/* These are the classes that the loader has been asked for, whoever defined them. */
JNIEXPORT void JNICALL Java_ClassLoading_list(JNIEnv *jni, jclass klass, jobject loader)
{
    jint count;
    jclass *classes;
    if (!ok((*jvmti)->GetClassLoaderClasses(jvmti, loader, &count, &classes)))
        return;
    (*jni)->EnsureLocalCapacity(jni, count); /* each class is a local reference */
    for (jint i = 0; i < count; i++)
        tell("the loader knows", classes[i]);
    ok((*jvmti)->Deallocate(jvmti, (unsigned char *)classes));
}

/* As -verbose:class does. */
JNIEXPORT void JNICALL Java_ClassLoading_verbose(JNIEnv *jni, jclass klass, jboolean on)
{
    ok((*jvmti)->SetVerboseFlag(jvmti, JVMTI_VERBOSE_CLASS, on));
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    jvmtiEventCallbacks callbacks = {.ClassLoad = on_class_load, .ClassPrepare = on_class_prepare};
    bool ready =
        (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) == JNI_OK &&
        ok((*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks)) &&
        ok((*jvmti)->AddToSystemClassLoaderSearch(jvmti, args)) &&
        ok((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_CLASS_LOAD, NULL)) &&
        ok((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_CLASS_PREPARE,
                                              NULL));
    return ready ? JNI_OK : JNI_ERR;
}
