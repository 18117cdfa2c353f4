/* logPoint: prints the int variables each time a thread reaches one line of the source. */
#include <stdio.h>
#include <string.h>

#include "agent_jvm.h"
#include "agent_options.h"
#include "agent_sections.h"

static const char *class_name;
static int64_t line;
static _Atomic long long hits;

static const struct agent_option options[] = {
    {"class", "Sample", "the class, as in com/shop/Cart", .text = &class_name},
    {"line", "5", "the number of a line in that class's source", .number = &line},
    {0},
};

static void log_hit(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jmethodID method, jlocation at)
{
    long long hit = ++hits;
    jint count, value;
    jvmtiLocalVariableEntry *table;
    if (!AGENT_OK((*jvmti)->GetLocalVariableTable(jvmti, method, &count, &table)))
        return;
    for (jvmtiLocalVariableEntry *var = table; var < table + count; var++) {
        bool is_in_scope = at >= var->start_location && at < var->start_location + var->length;
        if (is_in_scope && strcmp(var->signature, "I") == 0 &&
            AGENT_OK((*jvmti)->GetLocalInt(jvmti, thread, 0, var->slot, &value)))
            printf("Hit %lld: %s = %d\n", hit, var->name, (int)value);
        AGENT_OK((*jvmti)->Deallocate(jvmti, (unsigned char *)var->name));
        AGENT_OK((*jvmti)->Deallocate(jvmti, (unsigned char *)var->signature));
        AGENT_OK((*jvmti)->Deallocate(jvmti, (unsigned char *)var->generic_signature));
    }
    AGENT_OK((*jvmti)->Deallocate(jvmti, (unsigned char *)table));
}

static void JNICALL on_breakpoint(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jmethodID method,
                                  jlocation location)
{
    if (!agent_enter())
        return;
    log_hit(jvmti, jni, thread, method, location);
    agent_leave();
}

static void set_breakpoints(jvmtiEnv *jvmti, jmethodID method)
{
    jint count;
    jvmtiLineNumberEntry *table;
    jvmtiError error = (*jvmti)->GetLineNumberTable(jvmti, method, &count, &table);
    if (error == JVMTI_ERROR_ABSENT_INFORMATION || error == JVMTI_ERROR_NATIVE_METHOD ||
        !AGENT_OK(error))
        return;
    for (jint i = 0; i < count; i++) {
        if (table[i].line_number == line)
            AGENT_OK((*jvmti)->SetBreakpoint(jvmti, method, table[i].start_location));
    }
    AGENT_OK((*jvmti)->Deallocate(jvmti, (unsigned char *)table));
}

static void JNICALL on_class_prepare(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jclass klass)
{
    if (!agent_enter())
        return;
    char wanted[512], *signature = NULL;
    snprintf(wanted, sizeof wanted, "L%s;", class_name);
    jint count;
    jmethodID *methods;
    if (AGENT_OK((*jvmti)->GetClassSignature(jvmti, klass, &signature, NULL)) &&
        strcmp(signature, wanted) == 0 &&
        AGENT_OK((*jvmti)->GetClassMethods(jvmti, klass, &count, &methods))) {
        for (jint i = 0; i < count; i++)
            set_breakpoints(jvmti, methods[i]);
        AGENT_OK((*jvmti)->Deallocate(jvmti, (unsigned char *)methods));
    }
    AGENT_OK((*jvmti)->Deallocate(jvmti, (unsigned char *)signature));
    agent_leave();
}

static bool enable(jvmtiEnv *jvmti, jvmtiEvent event)
{
    return AGENT_OK((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, event, NULL));
}

static void JNICALL on_vm_init(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    agent_sections_open();
    enable(jvmti, JVMTI_EVENT_BREAKPOINT);
    enable(jvmti, JVMTI_EVENT_CLASS_PREPARE);
}

static void JNICALL on_vm_death(jvmtiEnv *jvmti, JNIEnv *jni)
{
    agent_sections_close();
    printf("%lld hits\n", hits);
    fflush(stdout);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    jvmtiEnv *jvmti;
    if (!agent_init(vm, "logPoint") || !agent_read_options(options, args) ||
        (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK)
        return JNI_ERR;

    jvmtiCapabilities capabilities = {.can_generate_breakpoint_events = 1,
                                      .can_get_line_numbers = 1,
                                      .can_access_local_variables = 1};
    jvmtiEventCallbacks callbacks = {
        .VMInit = on_vm_init,
        .ClassPrepare = on_class_prepare,
        .Breakpoint = on_breakpoint,
        .VMDeath = on_vm_death,
    };
    bool ready = AGENT_OK((*jvmti)->AddCapabilities(jvmti, &capabilities)) &&
                 AGENT_OK((*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks)) &&
                 enable(jvmti, JVMTI_EVENT_VM_INIT) && enable(jvmti, JVMTI_EVENT_VM_DEATH);
    return ready ? JNI_OK : JNI_ERR;
}
