from runner.lab import Lab

SHARED = """can_tag_objects can_get_bytecodes can_get_line_numbers can_signal_thread
    can_get_thread_cpu_time can_generate_monitor_events can_get_constant_pool""".split()
FOR_THE_START = """can_generate_frame_pop_events can_access_local_variables can_pop_frame
    can_generate_method_entry_events can_generate_exception_events""".split()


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


def check_1(lab: Lab) -> None:
    """Keep the result of GetSystemProperty in a jvmtiError. Compare it with
    JVMTI_ERROR_NOT_AVAILABLE first, and give only the other results to AGENT_OK."""
    name, value = lab.word(), lab.word()
    lab.run(f"property={name}", f"-D{name}={value}", "Parts").has(f"{name} is {value}")
    lab.run(f"property={name}", "Parts").has(f"{name} is not set")


def check_2(lab: Lab) -> None:
    """The result is an array of strings. Sort it with qsort, whose comparison gets pointers to the
    elements. Deallocate every name, whether it matches or not, each value, and then the array."""
    prefix = lab.word()
    pairs = [f"{prefix}.{word}={lab.word()}" for word in lab.words(4, 6)]
    flags = [f"-D{pair}" for pair in [*pairs, f"not.{prefix}=1"]]
    output = lab.run(f"properties={prefix}", *flags, "Parts")
    output.has_just("^Property ", [f"Property {pair}" for pair in sorted(pairs)])


def check_3(lab: Lab) -> None:
    """Make a table with a name and a whole jvmtiCapabilities in each row: a macro can write a row
    from the name alone. RelinquishCapabilities gives one back. To count, try AddCapabilities in two new environments, without AGENT_OK,
    and dispose of both."""
    shared, (taken, gone) = lab.random.sample(SHARED, 2), lab.random.sample(FOR_THE_START, 2)
    watch = "can_generate_field_access_events"
    answers = [(shared[0], "many"), (gone, "none"), (taken, "many"), ("can_suspend", "none")]
    answers += [(shared[1], "many"), (watch, "one"), (watch, "one")]
    names = ";".join(name for name, _ in answers)
    output = lab.run(f"reserve={taken};{watch},share={names}", "Parts")
    output.has_just(" is for ", [f"{name} is for {answer}" for name, answer in answers])
    word = f"can_{lab.word()}"
    lab.refuses(f"share=can_tag_objects;{word}", word)
    lab.refuses("reserve=can_tag", "can_tag")
