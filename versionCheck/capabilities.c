#include <string.h>

#include "capabilities.h"

/* The specification fixes this order, so the list holds whichever headers are in use. */
static const char *const names[] = {
    "can_tag_objects",
    "can_generate_field_modification_events",
    "can_generate_field_access_events",
    "can_get_bytecodes",
    "can_get_synthetic_attribute",
    "can_get_owned_monitor_info",
    "can_get_current_contended_monitor",
    "can_get_monitor_info",
    "can_pop_frame",
    "can_redefine_classes",
    "can_signal_thread",
    "can_get_source_file_name",
    "can_get_line_numbers",
    "can_get_source_debug_extension",
    "can_access_local_variables",
    "can_maintain_original_method_order",
    "can_generate_single_step_events",
    "can_generate_exception_events",
    "can_generate_frame_pop_events",
    "can_generate_breakpoint_events",
    "can_suspend",
    "can_redefine_any_class",
    "can_get_current_thread_cpu_time",
    "can_get_thread_cpu_time",
    "can_generate_method_entry_events",
    "can_generate_method_exit_events",
    "can_generate_all_class_hook_events",
    "can_generate_compiled_method_load_events",
    "can_generate_monitor_events",
    "can_generate_vm_object_alloc_events",
    "can_generate_native_method_bind_events",
    "can_generate_garbage_collection_events",
    "can_generate_object_free_events",
    "can_force_early_return",
    "can_get_owned_monitor_stack_depth_info",
    "can_get_constant_pool",
    "can_set_native_method_prefix",
    "can_retransform_classes",
    "can_retransform_any_class",
    "can_generate_resource_exhaustion_heap_events",
    "can_generate_resource_exhaustion_threads_events",
    "can_generate_early_vmstart",
    "can_generate_early_class_hook_events",
    "can_generate_sampled_object_alloc_events",
    "can_support_virtual_threads",
};

enum {
    COUNT = sizeof names / sizeof *names
};

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "bit-fields must start at the low bit");

static bool has(const jvmtiCapabilities *set, int bit)
{
    return ((const unsigned char *)set)[bit / 8] >> bit % 8 & 1;
}

static const char *answer(const jvmtiCapabilities *set, int bit)
{
    return !set ? "?" : has(set, bit) ? "yes" : "no";
}

static void write_list(struct agent_text *out, const char *key, const jvmtiCapabilities *set)
{
    if (!set) {
        agent_json_text(out, key, NULL);
        return;
    }
    agent_json_open(out, key, '[');
    for (int bit = 0; bit < COUNT; bit++) {
        if (has(set, bit))
            agent_json_text(out, NULL, names[bit]);
    }
    agent_json_close(out, ']');
}

void write_capabilities(struct agent_text *out, const jvmtiCapabilities *on_load,
                        const jvmtiCapabilities *live)
{
    if (agent_format() == AGENT_JSON) {
        agent_json_begin(out, "capabilities");
        write_list(out, "on_load", on_load);
        write_list(out, "live", live);
        agent_json_end(out);
        return;
    }
    agent_line(out, "OnLoad Live   Capability");
    for (int bit = 0; bit < COUNT; bit++)
        agent_line(out, "%-6s %-6s %s", answer(on_load, bit), answer(live, bit), names[bit]);
}
