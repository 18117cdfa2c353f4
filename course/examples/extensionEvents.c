/* extensionEvents: lists the events that this JVM adds to the specification, and uses one. */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include <jvmti.h>

static jvmtiEnv *jvmti;
static _Atomic int unloaded;

static bool ok(jvmtiError error)
{
    if (error != JVMTI_ERROR_NONE)
        fprintf(stderr, "ERROR: JVMTI error %d\n", error);
    return error == JVMTI_ERROR_NONE;
}

/* The parameters differ between JDKs, so this reads none. It may call no JNI. */
static void JNICALL on_class_unload(jvmtiEnv *env, ...)
{
    unloaded++;
}

JNIEXPORT jint JNICALL Java_ExtensionEvents_unloaded(JNIEnv *jni, jclass klass)
{
    return unloaded;
}

/* The specification has the callback enable the event; newer JVMs want to be told as well. */
static bool listen_to(jint index)
{
    if (!ok((*jvmti)->SetExtensionEventCallback(jvmti, index, on_class_unload)))
        return false;
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, (jvmtiEvent)index, NULL);
    return true;
}

static bool find_event(void)
{
    jint count;
    jvmtiExtensionEventInfo *events;
    bool found = false;
    if (!ok((*jvmti)->GetExtensionEvents(jvmti, &count, &events)))
        return false;
    for (jvmtiExtensionEventInfo *event = events; event < events + count; event++) {
        puts(event->id);
        if (strcmp(event->id, "com.sun.hotspot.events.ClassUnload") == 0)
            found = listen_to(event->extension_event_index);
        for (jint i = 0; i < event->param_count; i++)
            ok((*jvmti)->Deallocate(jvmti, (unsigned char *)event->params[i].name));
        ok((*jvmti)->Deallocate(jvmti, (unsigned char *)event->params));
        ok((*jvmti)->Deallocate(jvmti, (unsigned char *)event->short_description));
        ok((*jvmti)->Deallocate(jvmti, (unsigned char *)event->id));
    }
    return ok((*jvmti)->Deallocate(jvmti, (unsigned char *)events)) && found;
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    bool ready = (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) == JNI_OK && find_event();
    return ready ? JNI_OK : JNI_ERR;
}
