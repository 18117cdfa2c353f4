/* fieldWatch: prints each write to one int field, with the method that makes the write. */
#include <stdio.h>
#include <string.h>

#include "agent_jvm.h"
#include "agent_options.h"
#include "agent_sections.h"

static const char *class_name, *field_name;

static const struct agent_option options[] = {
    {"class", "Sample", "the class that declares the field, as in com/shop/Cart",
     .text = &class_name},
    {"field", "stock", "the name of the field, whose type is int", .text = &field_name},
    {0},
};

static _Atomic long long writes;

static void print_write(jvmtiEnv *jvmti, jmethodID method, jint value)
{
    char *name;
    if (!AGENT_OK((*jvmti)->GetMethodName(jvmti, method, &name, NULL, NULL)))
        return;
    printf("%s sets %s to %d\n", name, field_name, (int)value);
    writes++;
    AGENT_OK((*jvmti)->Deallocate(jvmti, (unsigned char *)name));
}

/* Runs on the writing thread, just before the write. */
static void JNICALL on_write(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jmethodID method,
                             jlocation location, jclass klass, jobject object, jfieldID field,
                             char type, jvalue value)
{
    if (!agent_enter())
        return;
    print_write(jvmti, method, value.i);
    agent_leave();
}

static void watch_field(jvmtiEnv *jvmti, jclass klass)
{
    jint count;
    jfieldID *fields;
    if (!AGENT_OK((*jvmti)->GetClassFields(jvmti, klass, &count, &fields)))
        return;
    for (jint i = 0; i < count; i++) {
        char *name, *type;
        if (!AGENT_OK((*jvmti)->GetFieldName(jvmti, klass, fields[i], &name, &type, NULL)))
            continue;
        if (strcmp(name, field_name) == 0 && strcmp(type, "I") == 0)
            AGENT_OK((*jvmti)->SetFieldModificationWatch(jvmti, klass, fields[i]));
        AGENT_OK((*jvmti)->Deallocate(jvmti, (unsigned char *)name));
        AGENT_OK((*jvmti)->Deallocate(jvmti, (unsigned char *)type));
    }
    AGENT_OK((*jvmti)->Deallocate(jvmti, (unsigned char *)fields));
}

static void JNICALL on_class_prepare(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jclass klass)
{
    if (!agent_enter())
        return;
    char wanted[512], *signature;
    snprintf(wanted, sizeof wanted, "L%s;", class_name);
    if (AGENT_OK((*jvmti)->GetClassSignature(jvmti, klass, &signature, NULL))) {
        if (strcmp(signature, wanted) == 0)
            watch_field(jvmti, klass);
        AGENT_OK((*jvmti)->Deallocate(jvmti, (unsigned char *)signature));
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
    enable(jvmti, JVMTI_EVENT_FIELD_MODIFICATION);
    enable(jvmti, JVMTI_EVENT_CLASS_PREPARE);
}

static void JNICALL on_vm_death(jvmtiEnv *jvmti, JNIEnv *jni)
{
    agent_sections_close();
    printf("%lld writes\n", writes);
    fflush(stdout);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    jvmtiEnv *jvmti;
    if (!agent_init(vm, "fieldWatch") || !agent_read_options(options, args) ||
        (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK)
        return JNI_ERR;

    jvmtiCapabilities capabilities = {.can_generate_field_modification_events = 1};
    jvmtiEventCallbacks callbacks = {
        .VMInit = on_vm_init,
        .ClassPrepare = on_class_prepare,
        .FieldModification = on_write,
        .VMDeath = on_vm_death,
    };
    bool ready = AGENT_OK((*jvmti)->AddCapabilities(jvmti, &capabilities)) &&
                 AGENT_OK((*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks)) &&
                 enable(jvmti, JVMTI_EVENT_VM_INIT) && enable(jvmti, JVMTI_EVENT_VM_DEATH);
    return ready ? JNI_OK : JNI_ERR;
}
