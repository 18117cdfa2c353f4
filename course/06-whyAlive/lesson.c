/* whyAlive: at exit, prints a chain of references that keeps an object of some class alive. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "agent_jvm.h"
#include "agent_options.h"

#define TARGET_CLASS (-1) /* a tag. Every other tag is an object's number, from 1 */
#define MOST_OBJECTS 5000000

static const char *wanted;

static const struct agent_option options[] = {
    {"class", "LSample$Session;", "the signature of the class to look for", .text = &wanted},
    {0},
};

/* For each object's number: the reference by which the walk first came to the object. */
static struct link {
    jlong holder; /* a tag, or 0 for a root */
    jvmtiHeapReferenceKind kind;
} links[MOST_OBJECTS + 1];
static jlong object_count, found;

/* Runs once for each reference, while the program is paused. It may not call JNI or JVMTI. */
static jint JNICALL on_reference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
                                 jlong class_tag, jlong holders_class_tag, jlong size, jlong *tag,
                                 jlong *holders_tag, jint length, void *user_data)
{
    if (*tag == 0) {
        *tag = ++object_count;
        links[*tag] = (struct link){.holder = holders_tag ? *holders_tag : 0, .kind = kind};
        if (class_tag == TARGET_CLASS)
            found = *tag;
    }
    return found || object_count == MOST_OBJECTS ? JVMTI_VISIT_ABORT : JVMTI_VISIT_OBJECTS;
}

static void tag_target_class(jvmtiEnv *jvmti)
{
    jint count;
    jclass *classes;
    if (!AGENT_OK((*jvmti)->GetLoadedClasses(jvmti, &count, &classes)))
        return;
    for (jint i = 0; i < count; i++) {
        char *signature;
        if (!AGENT_OK((*jvmti)->GetClassSignature(jvmti, classes[i], &signature, NULL)))
            continue;
        if (strcmp(signature, wanted) == 0)
            AGENT_OK((*jvmti)->SetTag(jvmti, classes[i], TARGET_CLASS));
        AGENT_OK((*jvmti)->Deallocate(jvmti, (unsigned char *)signature));
    }
    AGENT_OK((*jvmti)->Deallocate(jvmti, (unsigned char *)classes));
}

static void print_link(jvmtiEnv *jvmti, JNIEnv *jni, struct link link)
{
    jint count;
    jobject *holders;
    if (!AGENT_OK((*jvmti)->GetObjectsWithTags(jvmti, 1, &link.holder, &count, &holders, NULL)))
        return;
    if (count > 0) { /* 0 if the holder has been freed since: other threads still run */
        bool is_static = link.kind == JVMTI_HEAP_REFERENCE_STATIC_FIELD;
        jclass klass = is_static ? holders[0] : (*jni)->GetObjectClass(jni, holders[0]);
        char *signature = NULL;
        if (AGENT_OK((*jvmti)->GetClassSignature(jvmti, klass, &signature, NULL)))
            printf("  held by %s %s\n", is_static ? "a static field of" : "an object of",
                   signature);
        AGENT_OK((*jvmti)->Deallocate(jvmti, (unsigned char *)signature));
    }
    AGENT_OK((*jvmti)->Deallocate(jvmti, (unsigned char *)holders));
}

static void print_chain(jvmtiEnv *jvmti, JNIEnv *jni, jlong tag)
{
    printf("An object of %s is\n", wanted);
    for (; tag > 0 && links[tag].holder != 0; tag = links[tag].holder) {
        print_link(jvmti, jni, links[tag]);
        if (links[tag].kind == JVMTI_HEAP_REFERENCE_STATIC_FIELD)
            return;
    }
    printf("  held by a root\n");
}

static void JNICALL on_vm_death(jvmtiEnv *jvmti, JNIEnv *jni)
{
    if ((*jni)->PushLocalFrame(jni, 16) != JNI_OK)
        return;
    tag_target_class(jvmti);
    (*jni)->PopLocalFrame(jni, NULL);
    jvmtiHeapCallbacks callbacks = {.heap_reference_callback = on_reference};
    AGENT_OK((*jvmti)->FollowReferences(jvmti, 0, NULL, NULL, &callbacks, NULL));
    if (found)
        print_chain(jvmti, jni, found);
    else
        printf("None of the %lld objects seen is of %s\n", (long long)object_count, wanted);
    fflush(stdout);
}

static void JNICALL on_vm_init(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    AGENT_OK((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_VM_DEATH, NULL));
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    jvmtiEnv *jvmti;
    if (!agent_init(vm, "whyAlive") || !agent_read_options(options, args) ||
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
