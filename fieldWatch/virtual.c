/* Compiled code posts no field events, so HotSpot sends each thread to the interpreter when a watch
 * is set. HotSpot overlooks a virtual thread that is parked just then, unless it already has JVMTI
 * state for that thread. */
#include <string.h>

#include "unseen.h"

static jint mount_event; /* 0 while it is not enabled */

/* Finds HotSpot's extension event for the mounting of a virtual thread on a carrier. The event's
 * number is not fixed. */
static jint find_mount_event(jvmtiEnv *jvmti)
{
    jint count, found = 0;
    jvmtiExtensionEventInfo *all;
    if (!AGENT_OK((*jvmti)->GetExtensionEvents(jvmti, &count, &all)))
        return 0;
    for (jvmtiExtensionEventInfo *info = all; info < all + count; info++) {
        if (strcmp(info->id, "com.sun.hotspot.events.VirtualThreadMount") == 0)
            found = info->extension_event_index;
        for (jint i = 0; i < info->param_count; i++)
            agent_release(jvmti, info->params[i].name);
        agent_release(jvmti, info->params);
        agent_release(jvmti, info->short_description);
        agent_release(jvmti, info->id);
    }
    agent_release(jvmti, all);
    return found;
}

/* There is nothing to do here. To post the event, HotSpot makes its record of the thread's events,
 * finds the watches, and sends the thread to the interpreter. */
static void JNICALL on_mount(jvmtiEnv *jvmti, ...)
{
}

bool follow_virtual_threads(jvmtiEnv *jvmti)
{
    if (!agent_add_virtual_threads(jvmti) || !(mount_event = find_mount_event(jvmti)))
        return true;
    return AGENT_OK((*jvmti)->SetExtensionEventCallback(jvmti, mount_event, on_mount)) &&
           AGENT_OK((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, mount_event, NULL));
}

void leave_virtual_threads(jvmtiEnv *jvmti)
{
    if (mount_event)
        AGENT_OK((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_DISABLE, mount_event, NULL));
    mount_event = 0;
}
