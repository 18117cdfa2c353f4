/* What the broken agents share. The faults are not in here. */
#ifndef BROKEN_H
#define BROKEN_H

#include <stdbool.h>
#include <stdio.h>

#include <jvmti.h>

static jvmtiEnv *jvmti;

static inline bool ok(jvmtiError error)
{
    if (error != JVMTI_ERROR_NONE)
        fprintf(stderr, "ERROR: JVMTI error %d: see jvmtiError in jvmti.h\n", (int)error);
    return error == JVMTI_ERROR_NONE;
}

/* False if the JNI call before it has thrown. */
static inline bool returned(JNIEnv *jni)
{
    if (!(*jni)->ExceptionCheck(jni))
        return true;
    fprintf(stderr, "ERROR: a JNI call has thrown\n");
    (*jni)->ExceptionDescribe(jni); /* and clears it */
    return false;
}

/* The list of events ends with 0. */
static inline jint start(JavaVM *vm, jvmtiCapabilities capabilities, jvmtiEventCallbacks callbacks,
                         const jvmtiEvent *events)
{
    bool ready = (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) == JNI_OK &&
                 ok((*jvmti)->AddCapabilities(jvmti, &capabilities)) &&
                 ok((*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks));
    for (; ready && *events; events++)
        ready = ok((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, *events, NULL));
    return ready ? JNI_OK : JNI_ERR;
}

#endif
