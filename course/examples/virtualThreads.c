/* virtualThreads: counts how often virtual threads are mounted, and suspends them all.
 *
 * A virtual thread runs while it is mounted on a platform thread, its carrier. The specification
 * has events for its start and end. Those for mounting are HotSpot's extensions. */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include <jvmti.h>

#ifdef JNI_VERSION_21 /* it takes the headers of JDK 21 or later */

static jvmtiEnv *jvmti;
static _Atomic int starts, mounts, ends;

static bool ok(jvmtiError error)
{
    if (error != JVMTI_ERROR_NONE)
        fprintf(stderr, "ERROR: JVMTI error %d\n", error);
    return error == JVMTI_ERROR_NONE;
}

static void JNICALL on_start(jvmtiEnv *env, JNIEnv *jni, jthread thread)
{
    starts++;
}

static void JNICALL on_end(jvmtiEnv *env, JNIEnv *jni, jthread thread)
{
    ends++;
}

static void JNICALL on_mount(jvmtiEnv *env, ...)
{
    mounts++;
}

static bool listen_to_mounts(void)
{
    jint count;
    jvmtiExtensionEventInfo *events;
    bool found = false;
    if (!ok((*jvmti)->GetExtensionEvents(jvmti, &count, &events)))
        return false;
    for (jvmtiExtensionEventInfo *event = events; event < events + count; event++) {
        jint index = event->extension_event_index;
        if (strcmp(event->id, "com.sun.hotspot.events.VirtualThreadMount") == 0)
            found = ok((*jvmti)->SetExtensionEventCallback(jvmti, index, on_mount)) &&
                    ok((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, (jvmtiEvent)index,
                                                          NULL));
        for (jint i = 0; i < event->param_count; i++)
            ok((*jvmti)->Deallocate(jvmti, (unsigned char *)event->params[i].name));
        ok((*jvmti)->Deallocate(jvmti, (unsigned char *)event->params));
        ok((*jvmti)->Deallocate(jvmti, (unsigned char *)event->short_description));
        ok((*jvmti)->Deallocate(jvmti, (unsigned char *)event->id));
    }
    return ok((*jvmti)->Deallocate(jvmti, (unsigned char *)events)) && found;
}

/* GetAllThreads lists no virtual threads, so these two take only the exceptions: here, none. */
JNIEXPORT void JNICALL Java_VirtualThreads_freeze(JNIEnv *jni, jclass klass, jboolean on,
                                                  jthread one)
{
    jint state;
    ok(on ? (*jvmti)->SuspendAllVirtualThreads(jvmti, 0, &one)
          : (*jvmti)->ResumeAllVirtualThreads(jvmti, 0, &one));
    if (ok((*jvmti)->GetThreadState(jvmti, one, &state)))
        puts(state & JVMTI_THREAD_STATE_SUSPENDED ? "suspended" : "resumed");
}

static void JNICALL on_vm_death(jvmtiEnv *env, JNIEnv *jni)
{
    printf("%d started, %d mounts, %d ended\n", starts, mounts, ends);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    jvmtiCapabilities capabilities = {.can_support_virtual_threads = 1, .can_suspend = 1};
    jvmtiEventCallbacks callbacks = {
        .VirtualThreadStart = on_start, .VirtualThreadEnd = on_end, .VMDeath = on_vm_death};
    bool ready =
        (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_21) == JNI_OK &&
        ok((*jvmti)->AddCapabilities(jvmti, &capabilities)) &&
        ok((*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks)) &&
        listen_to_mounts() &&
        ok((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_VIRTUAL_THREAD_START,
                                              NULL)) &&
        ok((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_VIRTUAL_THREAD_END,
                                              NULL)) &&
        ok((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_VM_DEATH, NULL));
    return ready ? JNI_OK : JNI_ERR;
}

#endif
