/* heapViewer: at exit, lists the classes whose objects take the most bytes of the heap. */
#include <stdio.h>
#include <stdlib.h>

#include "agent_jvm.h"
#include "agent_options.h"

static int64_t max;

static const struct agent_option options[] = {
    {"max", "10", "list at most this many classes", .number = &max},
    {0},
};

struct row {
    jclass klass;
    long long objects, bytes;
};

/* Runs once for each object, while the program is paused. It may not call JNI or JVMTI. */
static jint JNICALL on_object(jlong class_tag, jlong size, jlong *tag, jint length, void *user_data)
{
    struct row *rows = user_data;
    if (class_tag > 0) {
        rows[class_tag - 1].objects++;
        rows[class_tag - 1].bytes += size;
    }
    return 0;
}

static bool count_objects(jvmtiEnv *jvmti, const jclass *classes, struct row *rows, jint count)
{
    for (jint i = 0; i < count; i++) {
        rows[i].klass = classes[i];
        if (!AGENT_OK((*jvmti)->SetTag(jvmti, classes[i], i + 1)))
            return false;
    }
    jvmtiHeapCallbacks callbacks = {.heap_iteration_callback = on_object};
    return AGENT_OK((*jvmti)->IterateThroughHeap(jvmti, 0, NULL, &callbacks, rows));
}

static int most_bytes_first(const void *first, const void *second)
{
    const struct row *a = first, *b = second;
    return (a->bytes < b->bytes) - (a->bytes > b->bytes);
}

static void print_rows(jvmtiEnv *jvmti, struct row *rows, jint count)
{
    qsort(rows, count, sizeof *rows, most_bytes_first);
    for (jint i = 0; i < count && i < max; i++) {
        char *signature;
        if (!AGENT_OK((*jvmti)->GetClassSignature(jvmti, rows[i].klass, &signature, NULL)))
            continue;
        printf("%lld bytes in %lld objects of %s\n", rows[i].bytes, rows[i].objects, signature);
        AGENT_OK((*jvmti)->Deallocate(jvmti, (unsigned char *)signature));
    }
}

static void JNICALL on_vm_death(jvmtiEnv *jvmti, JNIEnv *jni)
{
    jint count;
    jclass *classes;
    if (!AGENT_OK((*jvmti)->GetLoadedClasses(jvmti, &count, &classes)))
        return;
    struct row *rows = calloc(count, sizeof *rows);
    if (!rows)
        fprintf(stderr, "ERROR: no memory for the table of classes\n");
    else if (count_objects(jvmti, classes, rows, count))
        print_rows(jvmti, rows, count);
    free(rows);
    AGENT_OK((*jvmti)->Deallocate(jvmti, (unsigned char *)classes));
    fflush(stdout);
}

static void JNICALL on_vm_init(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    AGENT_OK((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_VM_DEATH, NULL));
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    jvmtiEnv *jvmti;
    if (!agent_init(vm, "heapViewer") || !agent_read_options(options, args) ||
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
