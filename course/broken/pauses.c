/* BROKEN. Counts the collector's pauses in a field of the program's, which prints it at exit. */
#include "broken.h"

static JNIEnv *main_jni;
static jclass faults;
static jfieldID field;
static _Atomic jint pauses;

static void JNICALL on_vm_init(jvmtiEnv *env, JNIEnv *jni, jthread thread)
{
    main_jni = jni;
    jclass found = (*jni)->FindClass(jni, "Faults");
    field = found ? (*jni)->GetStaticFieldID(jni, found, "pauses", "I") : NULL;
    if (!returned(jni))
        return;
    faults = (*jni)->NewGlobalRef(jni, found);
    ok((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE,
                                          JVMTI_EVENT_GARBAGE_COLLECTION_FINISH, NULL));
}

static void JNICALL on_gc_finish(jvmtiEnv *env)
{
    pauses++;
    (*main_jni)->SetStaticIntField(main_jni, faults, field, pauses);
}

static void JNICALL on_vm_death(jvmtiEnv *env, JNIEnv *jni)
{
    jmethodID print = faults ? (*jni)->GetStaticMethodID(jni, faults, "printPauses", "()V") : NULL;
    if (print)
        (*jni)->CallStaticVoidMethod(jni, faults, print);
    returned(jni);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    jvmtiEventCallbacks callbacks = {
        .VMInit = on_vm_init, .GarbageCollectionFinish = on_gc_finish, .VMDeath = on_vm_death};
    return start(vm, (jvmtiCapabilities){.can_generate_garbage_collection_events = 1}, callbacks,
                 (jvmtiEvent[]){JVMTI_EVENT_VM_INIT, JVMTI_EVENT_VM_DEATH, 0});
}
