/* offHeap: at exit, adds up the memory that direct buffers hold outside the heap. */
#include <stdio.h>
#include <string.h>

#include "agent_jvm.h"

static jclass deallocator;

struct sum {
    jint index; /* of the field to add up */
    long long objects, heap_bytes, total;
};

/* The field's place among those that the class declares, or -1. */
static jint index_of(jvmtiEnv *jvmti, jclass klass, const char *wanted)
{
    jint count, index = -1;
    jfieldID *fields;
    if (!AGENT_OK((*jvmti)->GetClassFields(jvmti, klass, &count, &fields)))
        return -1;
    for (jint i = 0; i < count; i++) {
        char *name;
        if (!AGENT_OK((*jvmti)->GetFieldName(jvmti, klass, fields[i], &name, NULL, NULL)))
            continue;
        if (strcmp(name, wanted) == 0)
            index = i;
        AGENT_OK((*jvmti)->Deallocate(jvmti, (unsigned char *)name));
    }
    AGENT_OK((*jvmti)->Deallocate(jvmti, (unsigned char *)fields));
    return index;
}

/* Runs once for each primitive field of each object. It may not call JNI or JVMTI. */
static jint JNICALL on_field(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
                             jlong class_tag, jlong *tag, jvalue value, jvmtiPrimitiveType type,
                             void *user_data)
{
    struct sum *sum = user_data;
    if (kind == JVMTI_HEAP_REFERENCE_FIELD && info->field.index == sum->index)
        sum->total += type == JVMTI_PRIMITIVE_TYPE_LONG ? value.j : value.i;
    return 0;
}

static jint JNICALL on_object(jlong class_tag, jlong size, jlong *tag, jint length, void *user_data)
{
    struct sum *sum = user_data;
    sum->objects++;
    sum->heap_bytes += size;
    return 0;
}

/* Returns a global reference, or NULL. */
static jclass find_class(JNIEnv *jni, const char *name)
{
    jclass klass = (*jni)->FindClass(jni, name);
    if (klass)
        return (*jni)->NewGlobalRef(jni, klass);
    (*jni)->ExceptionClear(jni);
    fprintf(stderr, "ERROR: this JDK has no class %s\n", name);
    return NULL;
}

static void JNICALL on_vm_death(jvmtiEnv *jvmti, JNIEnv *jni)
{
    struct sum sum = {.index = index_of(jvmti, deallocator, "capacity")};
    jvmtiHeapCallbacks callbacks = {.heap_iteration_callback = on_object,
                                    .primitive_field_callback = on_field};
    if (AGENT_OK((*jvmti)->IterateThroughHeap(jvmti, 0, deallocator, &callbacks, &sum)))
        printf("%lld direct buffers hold %lld bytes, and their owners take %lld of the heap\n",
               sum.objects, sum.total, sum.heap_bytes);
    fflush(stdout);
}

static void JNICALL on_vm_init(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    deallocator = find_class(jni, "java/nio/DirectByteBuffer$Deallocator");
    if (deallocator)
        AGENT_OK(
            (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_VM_DEATH, NULL));
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    jvmtiEnv *jvmti;
    if (!agent_init(vm, "offHeap") ||
        (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK)
        return JNI_ERR;

    jvmtiCapabilities capabilities = {.can_tag_objects = 1};
    jvmtiEventCallbacks callbacks = {.VMInit = on_vm_init, .VMDeath = on_vm_death};
    bool ready = AGENT_OK((*jvmti)->AddCapabilities(jvmti, &capabilities)) &&
                 AGENT_OK((*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks)) &&
                 AGENT_OK((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE,
                                                             JVMTI_EVENT_VM_INIT, NULL));
    return ready ? JNI_OK : JNI_ERR;
}
