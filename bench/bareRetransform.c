/* The least that probes in every class cost at start-up: each class that is loaded goes through
 * ClassFileLoadHook, and comes back with the same bytes. With the option `early`, it does so as it
 * loads, which ends class data sharing, and nothing is retransformed. */
#include <jvmti.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static void JNICALL on_load(jvmtiEnv *jvmti, JNIEnv *jni, jclass redefined, jobject loader,
                            const char *name, jobject domain, jint size, const unsigned char *data,
                            jint *new_size, unsigned char **new_data)
{
    if ((*jvmti)->Allocate(jvmti, size, new_data) == JVMTI_ERROR_NONE) {
        memcpy(*new_data, data, size);
        *new_size = size;
    }
}

static void retransform_all(jvmtiEnv *jvmti, jint batch)
{
    jint count = 0, kept = 0;
    jclass *classes;
    jboolean is_modifiable;
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, NULL);
    (*jvmti)->GetLoadedClasses(jvmti, &count, &classes);
    for (jint i = 0; i < count; i++)
        if (!(*jvmti)->IsModifiableClass(jvmti, classes[i], &is_modifiable) && is_modifiable)
            classes[kept++] = classes[i];
    for (jint done = 0; done < kept; done += batch) {
        jint size = kept - done < batch ? kept - done : batch;
        (*jvmti)->RetransformClasses(jvmti, size, classes + done);
    }
    (*jvmti)->Deallocate(jvmti, (unsigned char *)classes);
}

static void JNICALL on_vm_init(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    retransform_all(jvmti, INT32_MAX);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    jvmtiEnv *jvmti;
    bool early = args && strcmp(args, "early") == 0;
    jvmtiCapabilities capabilities = {.can_retransform_classes = 1,
                                      .can_generate_all_class_hook_events = early,
                                      .can_generate_early_class_hook_events = early};
    jvmtiEvent event = early ? JVMTI_EVENT_CLASS_FILE_LOAD_HOOK : JVMTI_EVENT_VM_INIT;
    jvmtiEventCallbacks callbacks = {.VMInit = on_vm_init, .ClassFileLoadHook = on_load};
    return (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) ||
           (*jvmti)->AddCapabilities(jvmti, &capabilities) ||
           (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks) ||
           (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, event, NULL);
}

/* Each attach retransforms once more, in batches of the size that the agents use. One call for all
 * the classes would leave the JVM with more metaspace than the agents do. */
JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *args, void *reserved)
{
    static jvmtiEnv *jvmti;
    jvmtiCapabilities capabilities = {.can_retransform_classes = 1};
    jvmtiEventCallbacks callbacks = {.ClassFileLoadHook = on_load};
    if (!jvmti && ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) ||
                   (*jvmti)->AddCapabilities(jvmti, &capabilities) ||
                   (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks)))
        return JNI_ERR;
    retransform_all(jvmti, 500);
    return JNI_OK;
}
