/* nativeBinding: two ways to come between Java and a native method.
 *
 * NativeMethodBind can put another function in its place. Or a class is rewritten, so that a Java
 * method has the old name and calls the native one under a new name. A prefix tells the JVM how to
 * find the old function for that new name. NativeBinding is written as if it had been rewritten. */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include <jvmti.h>

static jvmtiEnv *jvmti;
typedef jint JNICALL price_function(JNIEnv *jni, jclass klass);
static price_function *real_price;

static bool ok(jvmtiError error)
{
    if (error != JVMTI_ERROR_NONE)
        fprintf(stderr, "ERROR: JVMTI error %d\n", error);
    return error == JVMTI_ERROR_NONE;
}

/* These two stand for a library of the program's. */

JNIEXPORT jint JNICALL Java_NativeBinding_price(JNIEnv *jni, jclass klass)
{
    return 100;
}

JNIEXPORT jint JNICALL Java_NativeBinding_weight(JNIEnv *jni, jclass klass)
{
    return 7;
}

static jint JNICALL half_price(JNIEnv *jni, jclass klass)
{
    return real_price(jni, klass) / 2;
}

/* This also comes in the primordial phase, when `jni` is NULL and a method has no name yet. */
static void JNICALL on_bind(jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method,
                            void *address, void **new_address)
{
    char *name;
    if (!jni || !ok((*jvmti)->GetMethodName(jvmti, method, &name, NULL, NULL)))
        return;
    if (strcmp(name, "price") == 0) {
        real_price = (price_function *)address;
        *new_address = (void *)half_price;
    }
    ok((*jvmti)->Deallocate(jvmti, (unsigned char *)name));
}

/* An environment has one prefix or a list: the second call replaces the first. */
static bool set_prefixes(void)
{
    char inner[] = "timed_", outer[] = "logged_";
    return ok((*jvmti)->SetNativeMethodPrefix(jvmti, inner)) &&
           ok((*jvmti)->SetNativeMethodPrefixes(jvmti, 2, (char *[]){inner, outer}));
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    jvmtiCapabilities capabilities = {.can_generate_native_method_bind_events = 1,
                                      .can_set_native_method_prefix = 1};
    jvmtiEventCallbacks callbacks = {.NativeMethodBind = on_bind};
    bool ready = (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) == JNI_OK &&
                 ok((*jvmti)->AddCapabilities(jvmti, &capabilities)) &&
                 ok((*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks)) &&
                 set_prefixes() &&
                 ok((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE,
                                                       JVMTI_EVENT_NATIVE_METHOD_BIND, NULL));
    return ready ? JNI_OK : JNI_ERR;
}
