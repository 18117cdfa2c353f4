/* jniTable: counts the calls of one JNI function, whichever library makes them. */
#include <stdbool.h>
#include <stdio.h>

#include <jvmti.h>

static jvmtiEnv *jvmti;
static jintArray(JNICALL *real_new_int_array)(JNIEnv *jni, jsize length);
static _Atomic int arrays;

static bool ok(jvmtiError error)
{
    if (error != JVMTI_ERROR_NONE)
        fprintf(stderr, "ERROR: JVMTI error %d\n", error);
    return error == JVMTI_ERROR_NONE;
}

static jintArray JNICALL counting_new_int_array(JNIEnv *jni, jsize length)
{
    arrays++;
    return real_new_int_array(jni, length);
}

/* What the JVM gives is a copy of its table, and it copies what it is given. */
static void JNICALL on_vm_init(jvmtiEnv *env, JNIEnv *jni, jthread thread)
{
    jniNativeInterface *table;
    if (!ok((*jvmti)->GetJNIFunctionTable(jvmti, &table)))
        return;
    real_new_int_array = table->NewIntArray;
    table->NewIntArray = counting_new_int_array;
    ok((*jvmti)->SetJNIFunctionTable(jvmti, table));
    ok((*jvmti)->Deallocate(jvmti, (unsigned char *)table));
}

static void JNICALL on_vm_death(jvmtiEnv *env, JNIEnv *jni)
{
    printf("%d calls of NewIntArray\n", arrays);
}

/* This stands for a library of the program's. */
JNIEXPORT jintArray JNICALL Java_JniTable_make(JNIEnv *jni, jclass klass)
{
    return (*jni)->NewIntArray(jni, 3);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    jvmtiEventCallbacks callbacks = {.VMInit = on_vm_init, .VMDeath = on_vm_death};
    bool ready =
        (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) == JNI_OK &&
        ok((*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks)) &&
        ok((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_VM_INIT, NULL)) &&
        ok((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_VM_DEATH, NULL));
    return ready ? JNI_OK : JNI_ERR;
}
