/* Capabilities, events and environments. */
#include "jvm/internal.h"

enum {
    VIRTUAL_THREADS = 44
};

const char *agent_capability_name(int bit)
{
    /* clang-format off */
    static const char *const names[] = {
        "can_tag_objects", "can_generate_field_modification_events",
        "can_generate_field_access_events", "can_get_bytecodes", "can_get_synthetic_attribute",
        "can_get_owned_monitor_info", "can_get_current_contended_monitor", "can_get_monitor_info",
        "can_pop_frame", "can_redefine_classes", "can_signal_thread", "can_get_source_file_name",
        "can_get_line_numbers", "can_get_source_debug_extension", "can_access_local_variables",
        "can_maintain_original_method_order", "can_generate_single_step_events",
        "can_generate_exception_events", "can_generate_frame_pop_events",
        "can_generate_breakpoint_events", "can_suspend", "can_redefine_any_class",
        "can_get_current_thread_cpu_time", "can_get_thread_cpu_time",
        "can_generate_method_entry_events", "can_generate_method_exit_events",
        "can_generate_all_class_hook_events", "can_generate_compiled_method_load_events",
        "can_generate_monitor_events", "can_generate_vm_object_alloc_events",
        "can_generate_native_method_bind_events", "can_generate_garbage_collection_events",
        "can_generate_object_free_events", "can_force_early_return",
        "can_get_owned_monitor_stack_depth_info", "can_get_constant_pool",
        "can_set_native_method_prefix", "can_retransform_classes", "can_retransform_any_class",
        "can_generate_resource_exhaustion_heap_events",
        "can_generate_resource_exhaustion_threads_events", "can_generate_early_vmstart",
        "can_generate_early_class_hook_events", "can_generate_sampled_object_alloc_events",
        "can_support_virtual_threads",
    };
    /* clang-format on */
    return bit < (int)(sizeof names / sizeof *names) ? names[bit] : NULL;
}

/* Bit-fields start from the lowest bit on every platform that has a JDK 25. */
static bool has(const jvmtiCapabilities *capabilities, int bit)
{
    return ((const unsigned char *)capabilities)[bit / 8] >> bit % 8 & 1;
}

bool agent_add_capabilities(jvmtiEnv *jvmti, const jvmtiCapabilities *wanted)
{
    jvmtiCapabilities offered;
    jvmtiPhase phase;
    jvmtiError error = (*jvmti)->AddCapabilities(jvmti, wanted);
    if (error != JVMTI_ERROR_NOT_AVAILABLE || !AGENT_OK((*jvmti)->GetPhase(jvmti, &phase)) ||
        !AGENT_OK((*jvmti)->GetPotentialCapabilities(jvmti, &offered)))
        return agent_check(error, "AddCapabilities");
    for (int bit = 0; agent_capability_name(bit); bit++) {
        if (!has(wanted, bit) || has(&offered, bit))
            continue;
        if (phase == JVMTI_PHASE_ONLOAD)
            return agent_fail(
                "The JVM refuses %s: it lacks it, or another agent or a debugger holds it",
                agent_capability_name(bit));
        return agent_fail("The JVM refuses %s to an agent that attaches: start it with "
                          "-agentlib:%s=standby, and attach then",
                          agent_capability_name(bit), agent_name);
    }
    return agent_check(error, "AddCapabilities");
}

bool agent_add_virtual_threads(jvmtiEnv *jvmti)
{
    jvmtiCapabilities capabilities = {0};
    ((unsigned char *)&capabilities)[VIRTUAL_THREADS / 8] = 1 << VIRTUAL_THREADS % 8;
    return agent_java_version(jvmti) >= 19 &&
           AGENT_OK((*jvmti)->AddCapabilities(jvmti, &capabilities));
}

bool agent_set_up_env(JavaVM *vm, jvmtiEnv **jvmti, const jvmtiCapabilities *capabilities,
                      const jvmtiEventCallbacks *callbacks)
{
    if (!*jvmti && (*vm)->GetEnv(vm, (void **)jvmti, JVMTI_VERSION_1_2) != JNI_OK)
        return agent_fail("This JVM has no JVMTI 1.2");
    jvmtiEnv *env = *jvmti;
    return (!capabilities || agent_add_capabilities(env, capabilities)) &&
           (!callbacks || AGENT_OK((*env)->SetEventCallbacks(env, callbacks, sizeof *callbacks)));
}

/* In the order of their numbers, which have gaps. */
static const char *event_name(jvmtiEvent event)
{
    /* clang-format off */
    static const char *const names[] = {
        "VMInit", "VMDeath", "ThreadStart", "ThreadEnd", "ClassFileLoadHook", "ClassLoad",
        "ClassPrepare", "VMStart", "Exception", "ExceptionCatch", "SingleStep", "FramePop",
        "Breakpoint", "FieldAccess", "FieldModification", "MethodEntry", "MethodExit",
        "NativeMethodBind", "CompiledMethodLoad", "CompiledMethodUnload", "DynamicCodeGenerated",
        "DataDumpRequest", NULL, "MonitorWait", "MonitorWaited", "MonitorContendedEnter",
        "MonitorContendedEntered", NULL, NULL, NULL, "ResourceExhausted", "GarbageCollectionStart",
        "GarbageCollectionFinish", "ObjectFree", "VMObjectAlloc", NULL, "SampledObjectAlloc",
        "VirtualThreadStart", "VirtualThreadEnd",
    };
    /* clang-format on */
    size_t index = (size_t)event - JVMTI_MIN_EVENT_TYPE_VAL;
    return index < sizeof names / sizeof *names && names[index] ? names[index] : "(unknown)";
}

bool agent_set_events(jvmtiEnv *jvmti, jvmtiEventMode mode, const jvmtiEvent *events)
{
    jvmtiCapabilities held;
    bool ok = AGENT_OK((*jvmti)->GetCapabilities(jvmti, &held));
    for (; ok && *events; events++) {
        bool is_virtual = *events == AGENT_EVENT_VIRTUAL_THREAD_START ||
                          *events == AGENT_EVENT_VIRTUAL_THREAD_END;
        if (!is_virtual || has(&held, VIRTUAL_THREADS))
            ok = agent_check_with((*jvmti)->SetEventNotificationMode(jvmti, mode, *events, NULL),
                                  "SetEventNotificationMode for the event ", event_name(*events));
    }
    return ok;
}

jvmtiEnv *agent_tag_env(JNIEnv *jni)
{
    JavaVM *vm;
    jvmtiEnv *jvmti = NULL;
    if ((*jni)->GetJavaVM(jni, &vm) == JNI_OK &&
        agent_set_up_env(vm, &jvmti, &(jvmtiCapabilities){.can_tag_objects = 1}, NULL))
        return jvmti;
    if (jvmti)
        AGENT_OK((*jvmti)->DisposeEnvironment(jvmti));
    return NULL;
}
