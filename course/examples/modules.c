/* modules: changes what java.base reads, exports, opens, uses and provides. JDK 9 or later.
 *
 * An agent that adds probes to a named module needs this if its hook class is in another. */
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

JNIEXPORT jint JNICALL Java_Modules_count(JNIEnv *jni, jclass klass)
{
    jint count = 0;
    jobject *modules; /* local references, to the unnamed modules too */
    if (ok((*jvmti)->GetAllModules(jvmti, &count, &modules))) {
        (*jni)->EnsureLocalCapacity(jni, count);
        ok((*jvmti)->Deallocate(jvmti, (unsigned char *)modules));
    }
    return count;
}

JNIEXPORT void JNICALL Java_Modules_widen(JNIEnv *jni, jclass klass, jclass service,
                                          jclass provider)
{
    jobject base, own = (*jni)->GetModule(jni, klass);
    jboolean is_modifiable;
    if (!ok((*jvmti)->GetNamedModule(jvmti, NULL /* the boot loader */, "java/lang", &base)) ||
        !ok((*jvmti)->IsModifiableModule(jvmti, base, &is_modifiable)) || !is_modifiable)
        return;
    ok((*jvmti)->AddModuleReads(jvmti, base, own));
    ok((*jvmti)->AddModuleExports(jvmti, base, "jdk.internal.misc", own));
    ok((*jvmti)->AddModuleOpens(jvmti, base, "jdk.internal.loader", own));
    ok((*jvmti)->AddModuleUses(jvmti, base, service));
    ok((*jvmti)->AddModuleProvides(jvmti, base, service, provider));
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    bool ready = (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_9) == JNI_OK;
    return ready ? JNI_OK : JNI_ERR;
}
