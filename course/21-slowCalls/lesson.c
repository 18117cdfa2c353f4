/* slowCalls: times each call of one method, and shows where the slow calls spent their time. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "agent_jvm.h"
#include "agent_options.h"
#include "agent_sections.h"
#include "classfile.h"

#define MAX_FRAMES 16

static jvmtiEnv *jvmti; /* a global, because a native method gets no jvmtiEnv */
static const char *method_name;
static int64_t slow_ms;

static const struct agent_option options[] = {
    {"method", "quote", "the name of the method to time", .text = &method_name},
    {"slow", "100", "the milliseconds that make a call slow", .number = &slow_ms, .max = INT32_MAX},
    {0},
};

static bool select_method(void *context, const struct classfile_method *method)
{
    return strcmp(method->name, method_name) == 0;
}

static void probe_entry(void *context, struct classfile_site *site)
{
    classfile_declare_objects(site, 1);
    classfile_call(site, "Hook", "begin", "()Ljava/lang/Object;");
    classfile_set_object_local(site, 0);
}

static void probe_exit(void *context, struct classfile_site *site)
{
    classfile_push_object_local(site, 0);
    classfile_push_int(site, (int32_t)slow_ms);
    classfile_call(site, "Hook", "end", "(Ljava/lang/Object;I)V");
}

static void JNICALL on_class_file_load(jvmtiEnv *env, JNIEnv *jni, jclass redefined, jobject loader,
                                       const char *name, jobject domain, jint size,
                                       const unsigned char *data, jint *new_size,
                                       unsigned char **new_data)
{
    if (!loader || !name || !agent_enter())
        return;
    struct classfile_probes probes = {
        .select = select_method,
        .on_entry = probe_entry,
        .on_return = probe_exit,
        .on_throw = probe_exit,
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

/* Runs on the sampler, inside its critical section. */
JNIEXPORT jstring JNICALL Java_Hook_stackOf(JNIEnv *jni, jclass hook, jthread thread)
{
    jvmtiFrameInfo frames[MAX_FRAMES];
    jint count;
    jvmtiError error = (*jvmti)->GetStackTrace(jvmti, thread, 0, MAX_FRAMES, frames, &count);
    if (error == JVMTI_ERROR_THREAD_NOT_ALIVE || !AGENT_OK(error))
        return NULL;
    char text[2000] = "", *name;
    for (jint i = 0; i < count; i++) {
        if (!AGENT_OK((*jvmti)->GetMethodName(jvmti, frames[i].method, &name, NULL, NULL)))
            return NULL;
        size_t used = strlen(text);
        if (used + strlen(" < ") + strlen(name) < sizeof text)
            snprintf(text + used, sizeof text - used, "%s%s", i > 0 ? " < " : "", name);
        AGENT_OK((*jvmti)->Deallocate(jvmti, (unsigned char *)name));
    }
    return (*jni)->NewStringUTF(jni, text);
}

static void JNICALL run_sampler(jvmtiEnv *env, JNIEnv *jni, void *argument)
{
    jclass hook = (*jni)->FindClass(jni, "Hook");
    jmethodID sample = hook ? (*jni)->GetStaticMethodID(jni, hook, "napAndSample", "()V") : NULL;
    while (sample && agent_enter()) {
        (*jni)->CallStaticVoidMethod(jni, hook, sample);
        (*jni)->ExceptionClear(jni); /* an OutOfMemoryError costs only this round */
        agent_leave();
    }
}

static bool enable(jvmtiEvent event)
{
    return AGENT_OK((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, event, NULL));
}

static void JNICALL on_vm_init(jvmtiEnv *env, JNIEnv *jni, jthread thread)
{
    agent_sections_open();
    enable(JVMTI_EVENT_CLASS_FILE_LOAD_HOOK);
    jclass klass = (*jni)->FindClass(jni, "java/lang/Thread");
    jmethodID constructor = klass ? (*jni)->GetMethodID(jni, klass, "<init>", "()V") : NULL;
    jthread own = constructor ? (*jni)->NewObject(jni, klass, constructor) : NULL;
    (*jni)->ExceptionClear(jni); /* if a call has failed, RunAgentThread prints an error */
    AGENT_OK((*jvmti)->RunAgentThread(jvmti, own, run_sampler, NULL, JVMTI_THREAD_MAX_PRIORITY));
}

static void JNICALL on_vm_death(jvmtiEnv *env, JNIEnv *jni)
{
    agent_sections_close();
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    if (!agent_init(vm, "slowCalls") || !agent_read_options(options, args) ||
        (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK)
        return JNI_ERR;

    jvmtiEventCallbacks callbacks = {
        .VMInit = on_vm_init, .ClassFileLoadHook = on_class_file_load, .VMDeath = on_vm_death};
    bool ready = AGENT_OK((*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks)) &&
                 enable(JVMTI_EVENT_VM_INIT) && enable(JVMTI_EVENT_VM_DEATH);
    return ready ? JNI_OK : JNI_ERR;
}
