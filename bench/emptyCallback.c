/* The least that watching the JIT costs: the JVM posts each compiled method, and nothing is done.
 */
#include <jvmti.h>

static void JNICALL on_method_load(jvmtiEnv *env, jmethodID method, jint size, const void *address,
                                   jint map_length, const jvmtiAddrLocationMap *map,
                                   const void *compile_info)
{
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    jvmtiEnv *jvmti;
    jvmtiCapabilities capabilities = {.can_generate_compiled_method_load_events = 1};
    jvmtiEventCallbacks callbacks = {.CompiledMethodLoad = on_method_load};
    return (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) ||
           (*jvmti)->AddCapabilities(jvmti, &capabilities) ||
           (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks) ||
           (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_COMPILED_METHOD_LOAD,
                                              NULL);
}
