/* heapTracker: tags each new object with the line that made it, and counts the survivors. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "agent_jvm.h"
#include "agent_options.h"
#include "agent_sections.h"
#include "classfile.h"

#define MAX_SITES 100000

static const struct agent_option options[] = {
    {0},
};

static jvmtiEnv *jvmti; /* a global, because a native method gets no jvmtiEnv */

/* A site's number is its index here. An object's tag is 1 more than its site's number. */
static struct site {
    char name[200];
    _Atomic long long allocated;
    long long alive, bytes_alive; /* counted at exit */
} sites[MAX_SITES];
static _Atomic int numbers_taken;

static void probe_allocation(void *context, struct classfile_site *place)
{
    int number = numbers_taken++;
    if (number >= MAX_SITES || !place->has_object)
        return;
    snprintf(sites[number].name, sizeof sites[number].name, "%s.%s line %d",
             place->method->class_name, place->method->name, (int)classfile_line(place));
    classfile_push_object(place);
    classfile_push_int(place, number);
    classfile_call(place, "Hook", "allocated", "(Ljava/lang/Object;I)V");
}

static void JNICALL on_class_file_load(jvmtiEnv *env, JNIEnv *jni, jclass redefined, jobject loader,
                                       const char *name, jobject domain, jint size,
                                       const unsigned char *data, jint *new_size,
                                       unsigned char **new_data)
{
    if (!loader || !name || !agent_enter())
        return;
    struct classfile_probes probes = {.on_constructed = probe_allocation,
                                      .on_array = probe_allocation};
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

JNIEXPORT void JNICALL Java_Hook_allocated(JNIEnv *jni, jclass hook, jobject object, jint number)
{
    if (!agent_enter())
        return;
    if (AGENT_OK((*jvmti)->SetTag(jvmti, object, number + 1)))
        sites[number].allocated++;
    agent_leave();
}

static jint JNICALL on_reference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
                                 jlong class_tag, jlong referrer_class_tag, jlong size, jlong *tag,
                                 jlong *referrer_tag, jint length, void *user_data)
{
    if (*tag > 0) {
        sites[*tag - 1].alive++;
        sites[*tag - 1].bytes_alive += size;
        *tag = 0; /* or a second reference to the object would count it again */
    }
    return JVMTI_VISIT_OBJECTS;
}

static void JNICALL on_vm_death(jvmtiEnv *env, JNIEnv *jni)
{
    agent_sections_close();
    jvmtiHeapCallbacks walk = {.heap_reference_callback = on_reference};
    AGENT_OK((*jvmti)->FollowReferences(jvmti, 0, NULL, NULL, &walk, NULL));
    for (int i = 0; i < numbers_taken && i < MAX_SITES; i++) {
        if (sites[i].allocated > 0)
            printf("%s: %lld allocated, %lld alive with %lld bytes\n", sites[i].name,
                   sites[i].allocated, sites[i].alive, sites[i].bytes_alive);
    }
    fflush(stdout);
}

static bool enable(jvmtiEvent event)
{
    return AGENT_OK((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, event, NULL));
}

static void JNICALL on_vm_init(jvmtiEnv *env, JNIEnv *jni, jthread thread)
{
    agent_sections_open();
    enable(JVMTI_EVENT_CLASS_FILE_LOAD_HOOK);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    if (!agent_init(vm, "heapTracker") || !agent_read_options(options, args) ||
        (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK)
        return JNI_ERR;

    jvmtiCapabilities capabilities = {.can_tag_objects = 1};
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
