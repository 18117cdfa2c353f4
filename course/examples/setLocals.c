/* setLocals: changes the local variables of a running method.
 *
 * A variable is named by its slot. `this` has slot 0, and a long or a double takes two. logPoint
 * shows how to find a slot by the variable's name. */
#include <stdbool.h>
#include <stdio.h>

#include <jvmti.h>

static jvmtiEnv *jvmti;

static bool ok(jvmtiError error)
{
    if (error != JVMTI_ERROR_NONE)
        fprintf(stderr, "ERROR: JVMTI error %d\n", error);
    return error == JVMTI_ERROR_NONE;
}

/* Depth 0 is this native method, and 1 is its caller. */
JNIEXPORT void JNICALL Java_SetLocals_changeCaller(JNIEnv *jni, jclass klass)
{
    jobject self;
    ok((*jvmti)->SetLocalInt(jvmti, NULL /* this thread */, 1, 1, 10));
    ok((*jvmti)->SetLocalLong(jvmti, NULL, 1, 2, 20));
    ok((*jvmti)->SetLocalFloat(jvmti, NULL, 1, 4, 30));
    ok((*jvmti)->SetLocalDouble(jvmti, NULL, 1, 5, 40));
    if (ok((*jvmti)->GetLocalInstance(jvmti, NULL, 1, &self)))
        ok((*jvmti)->SetLocalObject(jvmti, NULL, 1, 7, self));
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    jvmtiCapabilities capabilities = {.can_access_local_variables = 1};
    bool ready = (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) == JNI_OK &&
                 ok((*jvmti)->AddCapabilities(jvmti, &capabilities));
    return ready ? JNI_OK : JNI_ERR;
}
