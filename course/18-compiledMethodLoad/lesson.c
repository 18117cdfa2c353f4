/* compiledMethodLoad: lists the methods that the JIT compiles, and what it inlines into them. */
#include <stdio.h>
#include <string.h>

#include "agent_jvm.h"
#include "agent_options.h"
#include "agent_sections.h"

#include <jvmticmlr.h>

#define MAX_KNOWN 100000
#define NAME_SIZE 300

static const struct agent_option options[] = {
    {0},
};

static void get_name(jvmtiEnv *jvmti, jmethodID method, char name[NAME_SIZE])
{
    jclass klass;
    char *type = NULL, *own_name = NULL;
    name[0] = '\0';
    if (AGENT_OK((*jvmti)->GetMethodDeclaringClass(jvmti, method, &klass)) &&
        AGENT_OK((*jvmti)->GetClassSignature(jvmti, klass, &type, NULL)) &&
        AGENT_OK((*jvmti)->GetMethodName(jvmti, method, &own_name, NULL, NULL)))
        snprintf(name, NAME_SIZE, "%.*s.%s", (int)strlen(type) - 2, type + 1, own_name);
    AGENT_OK((*jvmti)->Deallocate(jvmti, (unsigned char *)type));
    AGENT_OK((*jvmti)->Deallocate(jvmti, (unsigned char *)own_name));
}

static void print_inlined(jvmtiEnv *jvmti, const char *name,
                          const jvmtiCompiledMethodLoadInlineRecord *record)
{
    const PCStackInfo *pcs = record->pcinfo;
    for (jint i = 0; i < record->numpcs; i++) {
        jint first = 0; /* the first address with the same innermost method */
        while (pcs[first].methods[0] != pcs[i].methods[0])
            first++;
        if (first == i && pcs[i].numstackframes > 1) {
            char inlined[NAME_SIZE];
            get_name(jvmti, pcs[i].methods[0], inlined);
            printf("%s inlines %s\n", name, inlined);
        }
    }
}

static jrawMonitorID lock; /* guards the next two variables */
static struct code {
    jmethodID method;
    const void *address;
} known[MAX_KNOWN];
static int known_count;

static bool is_new(jvmtiEnv *jvmti, jmethodID method, const void *address)
{
    AGENT_OK((*jvmti)->RawMonitorEnter(jvmti, lock));
    bool is_known = false;
    for (int i = 0; i < known_count && !is_known; i++)
        is_known = known[i].method == method && known[i].address == address;
    if (!is_known && known_count < MAX_KNOWN)
        known[known_count++] = (struct code){method, address};
    AGENT_OK((*jvmti)->RawMonitorExit(jvmti, lock));
    return !is_known;
}

static void JNICALL on_method_load(jvmtiEnv *jvmti, jmethodID method, jint size,
                                   const void *address, jint map_length,
                                   const jvmtiAddrLocationMap *map, const void *records)
{
    if (!agent_enter())
        return;
    if (is_new(jvmti, method, address)) {
        char name[NAME_SIZE];
        get_name(jvmti, method, name);
        printf("Compiled %s into %d bytes at %p\n", name, (int)size, address);
        for (const jvmtiCompiledMethodLoadRecordHeader *at = records; at; at = at->next) {
            if (at->kind == JVMTI_CMLR_INLINE_INFO)
                print_inlined(jvmti, name, (const jvmtiCompiledMethodLoadInlineRecord *)at);
        }
        fflush(stdout);
    }
    agent_leave();
}

static bool enable(jvmtiEnv *jvmti, jvmtiEvent event)
{
    return AGENT_OK((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, event, NULL));
}

static void JNICALL on_vm_init(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    agent_sections_open();
    enable(jvmti, JVMTI_EVENT_COMPILED_METHOD_LOAD);
}

static void JNICALL on_vm_death(jvmtiEnv *jvmti, JNIEnv *jni)
{
    AGENT_OK((*jvmti)->GenerateEvents(jvmti, JVMTI_EVENT_COMPILED_METHOD_LOAD));
    agent_sections_close();
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    jvmtiEnv *jvmti;
    if (!agent_init(vm, "compiledMethodLoad") || !agent_read_options(options, args) ||
        (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK)
        return JNI_ERR;

    jvmtiCapabilities capabilities = {.can_generate_compiled_method_load_events = 1};
    jvmtiEventCallbacks callbacks = {
        .VMInit = on_vm_init,
        .CompiledMethodLoad = on_method_load,
        .VMDeath = on_vm_death,
    };
    bool ready = AGENT_OK((*jvmti)->CreateRawMonitor(jvmti, "known", &lock)) &&
                 AGENT_OK((*jvmti)->AddCapabilities(jvmti, &capabilities)) &&
                 AGENT_OK((*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks)) &&
                 enable(jvmti, JVMTI_EVENT_VM_INIT) && enable(jvmti, JVMTI_EVENT_VM_DEATH);
    return ready ? JNI_OK : JNI_ERR;
}
