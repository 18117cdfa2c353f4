/* minst: prints each call of the program's methods, through a probe at the start of each. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "agent_jvm.h"
#include "agent_options.h"
#include "agent_sections.h"
#include "classfile.h"

static const struct agent_option options[] = {
    {0},
};

static void probe_entry(void *context, struct classfile_site *site)
{
    classfile_push_string(site, site->method->class_name);
    classfile_push_string(site, site->method->name);
    classfile_call(site, "Hook", "enter", "(Ljava/lang/String;Ljava/lang/String;)V");
}

static void JNICALL on_class_file_load(jvmtiEnv *jvmti, JNIEnv *jni, jclass redefined,
                                       jobject loader, const char *name, jobject domain, jint size,
                                       const unsigned char *data, jint *new_size,
                                       unsigned char **new_data)
{
    if (!loader || !name || !agent_enter())
        return;
    struct classfile_probes probes = {.on_entry = probe_entry};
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

static _Atomic long long calls;

/* The body of the native method Hook.enter. Runs on the thread that has reached a probe. */
JNIEXPORT void JNICALL Java_Hook_enter(JNIEnv *jni, jclass hook, jstring klass, jstring method)
{
    if (!agent_enter())
        return;
    calls++;
    const char *class_name = (*jni)->GetStringUTFChars(jni, klass, NULL);
    const char *method_name = class_name ? (*jni)->GetStringUTFChars(jni, method, NULL) : NULL;
    if (method_name) {
        printf("Entered %s.%s\n", class_name, method_name);
        fflush(stdout);
        (*jni)->ReleaseStringUTFChars(jni, method, method_name);
    }
    if (class_name)
        (*jni)->ReleaseStringUTFChars(jni, klass, class_name);
    (*jni)->ExceptionClear(jni); /* the program must not get the agent's OutOfMemoryError */
    agent_leave();
}

static bool enable(jvmtiEnv *jvmti, jvmtiEvent event)
{
    return AGENT_OK((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, event, NULL));
}

static void JNICALL on_vm_init(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    agent_sections_open();
    enable(jvmti, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK);
}

static void JNICALL on_vm_death(jvmtiEnv *jvmti, JNIEnv *jni)
{
    agent_sections_close();
    printf("%lld calls in all\n", calls);
    fflush(stdout);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    jvmtiEnv *jvmti;
    if (!agent_init(vm, "minst") || !agent_read_options(options, args) ||
        (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK)
        return JNI_ERR;

    jvmtiEventCallbacks callbacks = {
        .VMInit = on_vm_init,
        .ClassFileLoadHook = on_class_file_load,
        .VMDeath = on_vm_death,
    };
    bool ready = AGENT_OK((*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks)) &&
                 enable(jvmti, JVMTI_EVENT_VM_INIT) && enable(jvmti, JVMTI_EVENT_VM_DEATH);
    return ready ? JNI_OK : JNI_ERR;
}
