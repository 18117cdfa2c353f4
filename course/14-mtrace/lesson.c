/* mtrace: counts the calls of each of the program's methods, and ranks the methods at exit. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "agent_jvm.h"
#include "agent_options.h"
#include "agent_sections.h"
#include "classfile.h"

#define MAX_METHODS 100000 /* as in Hook.java */

static const struct agent_option options[] = {
    {0},
};

/* A method's number is the index of its row here, and of its counter in Hook. */
static struct row {
    char name[200];
    long long calls; /* fetched from Hook at exit */
} rows[MAX_METHODS];
static _Atomic int numbers_taken;

static void probe_entry(void *context, struct classfile_site *site)
{
    const struct classfile_method *method = site->method;
    int number = numbers_taken++;
    if (number >= MAX_METHODS)
        return;
    snprintf(rows[number].name, sizeof rows[number].name, "%s.%s", method->class_name,
             method->name);
    classfile_push_int(site, number);
    classfile_call(site, "Hook", "count", "(I)V");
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

static bool enable(jvmtiEnv *jvmti, jvmtiEvent event)
{
    return AGENT_OK((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, event, NULL));
}

static jclass hook;
static jmethodID get_calls;

static void JNICALL on_vm_init(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    jclass found = (*jni)->FindClass(jni, "Hook");
    hook = found ? (*jni)->NewGlobalRef(jni, found) : NULL;
    get_calls = hook ? (*jni)->GetStaticMethodID(jni, hook, "getCalls", "(I)J") : NULL;
    (*jni)->ExceptionDescribe(jni); /* after a failure, prints the exception and clears it */
    agent_sections_open();
    if (get_calls)
        enable(jvmti, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK);
}

static int most_calls_first(const void *a, const void *b)
{
    const struct row *left = a, *right = b;
    return (left->calls < right->calls) - (left->calls > right->calls);
}

static void JNICALL on_vm_death(jvmtiEnv *jvmti, JNIEnv *jni)
{
    agent_sections_close();
    int count = numbers_taken < MAX_METHODS ? numbers_taken : MAX_METHODS;
    for (int i = 0; i < count; i++) {
        rows[i].calls = (*jni)->CallStaticLongMethod(jni, hook, get_calls, i);
        (*jni)->ExceptionClear(jni);
    }
    qsort(rows, (size_t)count, sizeof *rows, most_calls_first);
    for (int i = 0; i < count && rows[i].calls > 0; i++)
        printf("%lld calls of %s\n", rows[i].calls, rows[i].name);
    fflush(stdout);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    jvmtiEnv *jvmti;
    if (!agent_init(vm, "mtrace") || !agent_read_options(options, args) ||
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
