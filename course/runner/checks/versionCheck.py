from runner.lab import Lab, Output, expect

SHARED = """can_tag_objects can_get_bytecodes can_get_line_numbers can_signal_thread
    can_get_thread_cpu_time can_generate_monitor_events can_get_constant_pool""".split()
FOR_THE_START = """can_generate_frame_pop_events can_access_local_variables can_pop_frame
    can_generate_method_entry_events can_generate_exception_events""".split()
OF_JDK_8 = """can_tag_objects can_generate_field_modification_events
    can_generate_field_access_events can_get_bytecodes can_get_synthetic_attribute
    can_get_owned_monitor_info can_get_current_contended_monitor can_get_monitor_info can_pop_frame
    can_redefine_classes can_signal_thread can_get_source_file_name can_get_line_numbers
    can_get_source_debug_extension can_access_local_variables can_maintain_original_method_order
    can_generate_single_step_events can_generate_exception_events can_generate_frame_pop_events
    can_generate_breakpoint_events can_suspend can_redefine_any_class
    can_get_current_thread_cpu_time can_get_thread_cpu_time can_generate_method_entry_events
    can_generate_method_exit_events can_generate_all_class_hook_events
    can_generate_compiled_method_load_events can_generate_monitor_events
    can_generate_vm_object_alloc_events can_generate_native_method_bind_events
    can_generate_garbage_collection_events can_generate_object_free_events can_force_early_return
    can_get_owned_monitor_stack_depth_info can_get_constant_pool can_set_native_method_prefix
    can_retransform_classes can_retransform_any_class can_generate_resource_exhaustion_heap_events
    can_generate_resource_exhaustion_threads_events""".split()


def expect_at_vm_init(output: Output, pattern: str, lines: list[str]) -> None:
    before, after = "VMStart comes in the start phase", "VMDeath comes in the live phase"
    output.has_just(f"^VMStart |^VMDeath |{pattern}", [before, *lines, after])


def check_lesson(lab: Lab) -> None:
    output = lab.run("", "Parts")
    output.numbers("This JVM has JVMTI #.#")
    lines = [
        "Agent_OnLoad comes in the OnLoad phase",
        "  tags: yes, breakpoints: yes, suspend: yes",
        "VMStart comes in the start phase",
        "VMInit comes in the live phase",
        "  tags: yes, breakpoints: no, suspend: no",
        "VMDeath comes in the live phase",
    ]
    output.has_just(" phase$|^  tags", lines)
    output.has_just("^Property | is not set$| is for ", [])


def check_1(lab: Lab) -> None:
    """Keep the result of GetSystemProperty in a jvmtiError. Compare it with
    JVMTI_ERROR_NOT_AVAILABLE first, and give only the other results to AGENT_OK."""
    name, value = lab.word(), lab.word()
    for flag, said in (f"-D{name}={value}", value), (f"-D{name}s={value}", "not set"):
        output = lab.run(f"property={name}", flag, "Parts")
        expect_at_vm_init(output, f"^{name} is ", [f"{name} is {said}"])


def check_2(lab: Lab) -> None:
    """The result is an array of strings. Sort it with qsort, whose comparison gets pointers to the
    elements. Deallocate every name, whether it matches or not, each value, and then the array."""
    prefix = lab.word()
    names = [f"{prefix}.{word}" for word in [*lab.words(4, 6), "Z"]] + [prefix]
    values = {name: lab.word() for name in [*names, f"not.{prefix}", prefix[:-1]]}
    flags = [f"-D{name}={value}" for name, value in values.items()]
    output = lab.run(f"properties={prefix}", *flags, "Parts")
    lines = [f"Property {name}={values[name]}" for name in sorted(names)]
    expect_at_vm_init(output, "^Property ", lines)


def check_3(lab: Lab) -> None:
    """Make a table with a name and a whole jvmtiCapabilities in each row: a macro can write a row
    from the name alone. RelinquishCapabilities gives one back. To count, try AddCapabilities in
    two new environments, without AGENT_OK, and dispose of both."""
    shared, (taken, gone) = lab.random.sample(SHARED, 2), lab.random.sample(FOR_THE_START, 2)
    watch = "can_generate_field_access_events"
    answers = [(shared[0], "many"), (gone, "none"), (taken, "many"), ("can_suspend", "none")]
    answers += [(shared[1], "many"), (watch, "one"), (watch, "one")]
    names = ";".join(name for name, _ in answers)
    output = lab.run(f"reserve={taken};{watch},share={names}", "Parts")
    output.has_just(" is for ", [f"{name} is for {answer}" for name, answer in answers])
    for half in OF_JDK_8[:20], OF_JDK_8[20:]:  # all at once would make a very long option
        lines = lab.run(f"share={';'.join(half)}", "Parts").matching(" is for (none|one|many)$")
        expect("the capabilities that get a line", half, [line.split()[0] for line in lines])
    word = f"can_{lab.word()}"
    lab.refuses(f"share=can_tag_objects;{word}", word)
    lab.refuses("reserve=can_tag", "can_tag")
