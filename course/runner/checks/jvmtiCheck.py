from runner.lab import Lab, Output


def run(lab: Lab, names: list[str]) -> Output:
    """The other agent's leaks look like the answer's own, since its calls go through the answer."""
    lab.allows_leaks = any(name.startswith(("leak", "class")) for name in names)
    return lab.run("", "Blocks", *names)


def named(lab: Lab, mistake: str) -> list[str]:
    return [f"{mistake}-{word}" for word in lab.words(2, 5)]


def mixed(lab: Lab, names: list[str]) -> list[str]:
    """The names in their order, with those of tidy threads between them."""
    return [each for name in names for each in (lab.word(), name)]


def check_lesson(lab: Lab) -> None:
    leaks = named(lab, "leak")
    output = run(lab, mixed(lab, leaks))
    output.has_in_any_order("^(Leaked|Twice|Holding)", [f"Leaked: {name}" for name in leaks])


def check_1(lab: Lab) -> None:
    """Copy get_thread_info, with the parameters that jvmti.h gives GetClassSignature, and put the
    copy into `wrappers`. The other agent may pass NULL for either of the two results."""
    leaks = named(lab, "class")
    run(lab, mixed(lab, leaks)).has_just("^Leaked", ["Leaked: LBlocks$Gate;"] * len(leaks))


def check_2(lab: Lab) -> None:
    """The JVM soon gives a freed address out again, so the address of a freed name proves nothing.
    Keep a second array of the names that were given back, and really free them only at exit."""
    twice = named(lab, "twice")
    output = run(lab, mixed(lab, twice))
    output.has_just("^(Leaked|Twice)", [f"Twice: {name}" for name in twice])


def check_3(lab: Lab) -> None:
    """Wrap SetEventCallbacks, to give the JVM a callback of yours that calls the other agent's.
    Wrap RawMonitorEnter and RawMonitorExit, to note in a _Thread_local what each thread holds."""
    holder = f"hold-{lab.word()}"
    run(lab, [*lab.words(1, 3), holder]).has_just("^Holding", [f"Holding: {holder}"])
    holders = named(lab, "hold")
    output = run(lab, mixed(lab, holders))
    output.has_just("^(Leaked|Holding)", [f"Holding: {name}" for name in holders])
