/* hotSwap: watches a file, and makes its bytes the new code of a class that is in use. */
#include <stdio.h>
#include <string.h>

#include "agent_jvm.h"
#include "agent_options.h"
#include "agent_sections.h"

static const char *class_name, *path;

static const struct agent_option options[] = {
    {"class", "Greeter", "the class to change, as in com/acme/Order", .text = &class_name},
    {"file", "Greeter.patch", "the class file with the new code", .text = &path},
    {0},
};

static bool has_name(jvmtiEnv *jvmti, jclass klass, const char *name)
{
    char wanted[1024], *signature;
    snprintf(wanted, sizeof wanted, "L%s;", name);
    if (!AGENT_OK((*jvmti)->GetClassSignature(jvmti, klass, &signature, NULL)))
        return false;
    bool is_same = strcmp(signature, wanted) == 0;
    AGENT_OK((*jvmti)->Deallocate(jvmti, (unsigned char *)signature));
    return is_same;
}

static void swap(jvmtiEnv *jvmti, const unsigned char *bytes, jint size)
{
    jint count;
    jclass *classes;
    if (!AGENT_OK((*jvmti)->GetLoadedClasses(jvmti, &count, &classes)))
        return;
    for (jint i = 0; i < count; i++) {
        if (!has_name(jvmti, classes[i], class_name))
            continue;
        jvmtiClassDefinition definition = {classes[i], size, bytes};
        jvmtiError error = (*jvmti)->RedefineClasses(jvmti, 1, &definition);
        if (error == JVMTI_ERROR_NONE)
            printf("Swapped %s\n", class_name);
        else
            printf("The JVM refused the new %s with error %d\n", class_name, error);
    }
    AGENT_OK((*jvmti)->Deallocate(jvmti, (unsigned char *)classes));
}

static void look_at_file(jvmtiEnv *jvmti)
{
    static unsigned char bytes[1 << 20], last_bytes[1 << 20];
    static size_t last_size;
    FILE *file = fopen(path, "rb");
    if (!file)
        return;
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    if (size > 0 && (size != last_size || memcmp(bytes, last_bytes, size) != 0))
        swap(jvmti, bytes, (jint)size);
    memcpy(last_bytes, bytes, size);
    last_size = size;
}

static jrawMonitorID timer; /* nobody notifies this monitor, so a wait on it is a sleep */

static void JNICALL work(jvmtiEnv *jvmti, JNIEnv *jni, void *argument)
{
    while ((*jni)->PushLocalFrame(jni, 16) == JNI_OK && agent_enter()) {
        look_at_file(jvmti);
        fflush(stdout);
        (*jni)->PopLocalFrame(jni, NULL);
        agent_leave();
        AGENT_OK((*jvmti)->RawMonitorEnter(jvmti, timer));
        AGENT_OK((*jvmti)->RawMonitorWait(jvmti, timer, 100));
        AGENT_OK((*jvmti)->RawMonitorExit(jvmti, timer));
    }
}

static bool enable(jvmtiEnv *jvmti, jvmtiEvent event)
{
    return AGENT_OK((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, event, NULL));
}

static void JNICALL on_vm_init(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    agent_sections_open();
    jclass klass = (*jni)->FindClass(jni, "java/lang/Thread");
    jmethodID constructor = klass ? (*jni)->GetMethodID(jni, klass, "<init>", "()V") : NULL;
    jthread worker = constructor ? (*jni)->NewObject(jni, klass, constructor) : NULL;
    (*jni)->ExceptionClear(jni); /* if a call has failed, RunAgentThread prints an error */
    AGENT_OK((*jvmti)->RunAgentThread(jvmti, worker, work, NULL, JVMTI_THREAD_NORM_PRIORITY));
}

static void JNICALL on_vm_death(jvmtiEnv *jvmti, JNIEnv *jni)
{
    agent_sections_close();
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    jvmtiEnv *jvmti;
    if (!agent_init(vm, "hotSwap") || !agent_read_options(options, args) ||
        (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK)
        return JNI_ERR;

    jvmtiCapabilities capabilities = {.can_redefine_classes = 1};
    jvmtiEventCallbacks callbacks = {.VMInit = on_vm_init, .VMDeath = on_vm_death};
    bool ready = AGENT_OK((*jvmti)->CreateRawMonitor(jvmti, "timer", &timer)) &&
                 AGENT_OK((*jvmti)->AddCapabilities(jvmti, &capabilities)) &&
                 AGENT_OK((*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks)) &&
                 enable(jvmti, JVMTI_EVENT_VM_INIT) && enable(jvmti, JVMTI_EVENT_VM_DEATH);
    return ready ? JNI_OK : JNI_ERR;
}
