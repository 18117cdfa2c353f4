/* parkers: prints each wait in java.util.concurrent, through probes in the class LockSupport. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "agent_jvm.h"
#include "agent_options.h"
#include "agent_sections.h"
#include "classfile.h"

#define LOCK_SUPPORT "java/util/concurrent/locks/LockSupport"

static const struct agent_option options[] = {
    {0},
};

static jvmtiEnv *jvmti; /* a global, because a native method gets no jvmtiEnv */
static _Atomic long long parks, total_nanos;

static bool select_method(void *context, const struct classfile_method *method)
{
    return strncmp(method->name, "park", 4) == 0;
}

static void probe_entry(void *context, struct classfile_site *site)
{
    classfile_declare_longs(site, 1);
    classfile_call(site, "java/lang/System", "nanoTime", "()J");
    classfile_set_long(site, 0);
}

static void probe_after_call(void *context, struct classfile_site *site)
{
    const struct classfile_member *callee = &site->member;
    if (strncmp(callee->name, "park", 4) != 0 || strcmp(callee->class_name, LOCK_SUPPORT) == 0)
        return;
    classfile_push_long(site, 0);
    classfile_call(site, "Hook", "parked", "(J)V");
}

static void JNICALL on_class_file_load(jvmtiEnv *env, JNIEnv *jni, jclass redefined, jobject loader,
                                       const char *name, jobject domain, jint size,
                                       const unsigned char *data, jint *new_size,
                                       unsigned char **new_data)
{
    if (!name || strcmp(name, LOCK_SUPPORT) != 0 || !agent_enter())
        return;
    struct classfile_probes probes = {
        .select = select_method,
        .on_entry = probe_entry,
        .after_invoke = probe_after_call,
    };
    struct classfile_bytes out;
    if (classfile_rewrite(data, (size_t)size, &probes, &out)) {
        if (AGENT_OK((*jvmti)->Allocate(jvmti, (jlong)out.size, new_data))) {
            memcpy(*new_data, out.data, out.size);
            *new_size = (jint)out.size;
        }
        free(out.data);
    }
    agent_leave();
}

static void note_park(const char *signature, jlong nanos)
{
    parks++;
    total_nanos += nanos;
    printf("Parked for %.1f ms on %s\n", (double)nanos / 1e6, signature);
    fflush(stdout);
}

JNIEXPORT void JNICALL Java_Hook_record(JNIEnv *jni, jclass hook, jclass type, jlong nanos)
{
    if (!agent_enter())
        return;
    char *signature;
    if (AGENT_OK((*jvmti)->GetClassSignature(jvmti, type, &signature, NULL))) {
        note_park(signature, nanos);
        AGENT_OK((*jvmti)->Deallocate(jvmti, (unsigned char *)signature));
    }
    agent_leave();
}

static bool enable(jvmtiEvent event)
{
    return AGENT_OK((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, event, NULL));
}

static void JNICALL on_vm_init(jvmtiEnv *env, JNIEnv *jni, jthread thread)
{
    agent_sections_open();
    jclass klass = (*jni)->FindClass(jni, LOCK_SUPPORT);
    (*jni)->ExceptionClear(jni); /* if FindClass has failed, RetransformClasses prints an error */
    if (enable(JVMTI_EVENT_CLASS_FILE_LOAD_HOOK))
        AGENT_OK((*jvmti)->RetransformClasses(jvmti, 1, &klass));
}

static void JNICALL on_vm_death(jvmtiEnv *env, JNIEnv *jni)
{
    agent_sections_close();
    printf("%lld parks took %.1f ms\n", parks, (double)total_nanos / 1e6);
    fflush(stdout);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    if (!agent_init(vm, "parkers") || !agent_read_options(options, args) ||
        (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK)
        return JNI_ERR;

    jvmtiCapabilities capabilities = {.can_retransform_classes = 1};
    jvmtiEventCallbacks callbacks = {
        .VMInit = on_vm_init,
        .ClassFileLoadHook = on_class_file_load,
        .VMDeath = on_vm_death,
    };
    bool ready = AGENT_OK((*jvmti)->AddCapabilities(jvmti, &capabilities)) &&
                 AGENT_OK((*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks)) &&
                 enable(JVMTI_EVENT_VM_INIT) && enable(JVMTI_EVENT_VM_DEATH);
    return ready ? JNI_OK : JNI_ERR;
}
