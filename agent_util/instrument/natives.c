/* Binds the hook's native methods.
 *
 * HotSpot warns, on the program's stdout, when RegisterNatives is used on a class of java.base and
 * the calling Java frames are not the JDK's own. An agent's start has no Java frames at all. So it
 * calls a method of the JDK that is sure to send VMObjectAlloc, and registers from that event. */
#include "private.h"

/* Other threads get the event too. Only the one that starts the agent touches the request. */
static JNIEnv *_Atomic starter;
static struct request {
    jclass hook;
    const JNINativeMethod *natives;
    jint count;
    bool done;
} request;

static void JNICALL on_vm_object_alloc(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject object,
                                       jclass klass, jlong size)
{
    if (jni != starter || request.done)
        return;
    (*jni)->RegisterNatives(jni, request.hook, request.natives, request.count);
    request.done = agent_check_jni(jni, "register the hook's native methods");
}

bool instrument_register_natives(JNIEnv *jni, jclass hook, const JNINativeMethod *natives,
                                 jint count)
{
    jvmtiEnv *jvmti = instrument_env;
    jvmtiCapabilities capabilities = {.can_generate_vm_object_alloc_events = 1};
    jvmtiEventCallbacks callbacks = {.VMObjectAlloc = on_vm_object_alloc};
    jvmtiEvent event = JVMTI_EVENT_VM_OBJECT_ALLOC;
    starter = jni;
    request = (struct request){hook, natives, count, false};
    jmethodID allocates = (*jni)->GetMethodID(jni, (*jni)->GetObjectClass(jni, hook),
                                              "getDeclaredClasses", "()[Ljava/lang/Class;");
    if (allocates && agent_add_capabilities(jvmti, &capabilities) &&
        AGENT_OK((*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks)) &&
        AGENT_OK((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, event, NULL))) {
        (*jni)->CallObjectMethod(jni, hook, allocates);
        AGENT_OK((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_DISABLE, event, NULL));
    }
    return agent_check_jni(jni, "reach the hook class") &&
           (request.done || agent_fail("The hook's native methods are not registered"));
}
