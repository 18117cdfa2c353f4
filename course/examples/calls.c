/* calls: prints each entry and exit of a method on one thread.
 *
 * These events need no rewriting, but keep the thread in the interpreter. mtrace is far quicker. */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include <jvmti.h>

static jvmtiEnv *jvmti;

static bool ok(jvmtiError error)
{
    if (error != JVMTI_ERROR_NONE)
        fprintf(stderr, "ERROR: JVMTI error %d\n", error);
    return error == JVMTI_ERROR_NONE;
}

static void JNICALL on_method_entry(jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method)
{
    char *name;
    jboolean is_native, is_synthetic, is_obsolete;
    jint slots = 0;
    if (!ok((*jvmti)->IsMethodNative(jvmti, method, &is_native)) ||
        !ok((*jvmti)->IsMethodSynthetic(jvmti, method, &is_synthetic)) ||
        !ok((*jvmti)->IsMethodObsolete(jvmti, method, &is_obsolete)) ||
        (!is_native && !ok((*jvmti)->GetArgumentsSize(jvmti, method, &slots))) ||
        !ok((*jvmti)->GetMethodName(jvmti, method, &name, NULL, NULL)))
        return;
    printf("enter %s: %d slots%s%s%s\n", name, (int)slots, is_native ? ", native" : "",
           is_synthetic ? ", synthetic" : "", is_obsolete ? ", since redefined" : "");
    ok((*jvmti)->Deallocate(jvmti, (unsigned char *)name));
}

/* The descriptor says which member of the result to read. */
static void JNICALL on_method_exit(jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method,
                                   jboolean by_exception, jvalue result)
{
    char *descriptor;
    if (!ok((*jvmti)->GetMethodName(jvmti, method, NULL, &descriptor, NULL)))
        return;
    if (by_exception)
        puts("exit by an exception");
    else if (strstr(descriptor, ")J"))
        printf("exit with %lld\n", (long long)result.j);
    ok((*jvmti)->Deallocate(jvmti, (unsigned char *)descriptor));
}

JNIEXPORT void JNICALL Java_Calls_follow(JNIEnv *jni, jclass klass, jthread thread, jboolean on)
{
    jvmtiEventMode mode = on ? JVMTI_ENABLE : JVMTI_DISABLE;
    ok((*jvmti)->SetEventNotificationMode(jvmti, mode, JVMTI_EVENT_METHOD_ENTRY, thread));
    ok((*jvmti)->SetEventNotificationMode(jvmti, mode, JVMTI_EVENT_METHOD_EXIT, thread));
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    jvmtiCapabilities capabilities = {.can_generate_method_entry_events = 1,
                                      .can_generate_method_exit_events = 1,
                                      .can_get_synthetic_attribute = 1};
    jvmtiEventCallbacks callbacks = {.MethodEntry = on_method_entry, .MethodExit = on_method_exit};
    bool ready = (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) == JNI_OK &&
                 ok((*jvmti)->AddCapabilities(jvmti, &capabilities)) &&
                 ok((*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks));
    return ready ? JNI_OK : JNI_ERR;
}
