from runner.lab import Lab, expect


def check_lesson(lab: Lab) -> None:
    name, frames = lab.word(), lab.number(4, 7)
    output = lab.run("", "Stuck", name, frames, "outer")
    output.has("main is runnable")
    output.has("Finalizer is waiting")
    output.has(f"{name} is blocked")
    methods = ["down"] * (frames - 3) + ["inner", "outer", "run"]
    lines = ["    wants LStuck$Wall;", *(f"    in {method}" for method in methods)]
    after = output.lines[output.lines.index(f"{name} is blocked") + 1 :]
    expect(f"the lines below `{name} is blocked`", lines, after[: len(lines)])
    output.has_just(" took L", [])


def check_1(lab: Lab) -> None:
    """A state is a set of bits, and JVMTI_THREAD_STATE_INTERRUPTED comes with others: test it with
    &, and not with ==. Print the line in print_thread, before the name goes to Deallocate."""
    marked = [f"{word}!" for word in lab.words(1, 3)]
    threads = [word for name in [*marked, "calm"] for word in (name, 4, "outer")]
    output = lab.run("", "Stuck", *threads)
    lines = [f"Interrupted: {name}" for name in [*marked, "main"]]
    output.has_in_any_order("^Interrupted", lines)


def check_2(lab: Lab) -> None:
    """GetOwnedMonitorStackDepthInfo has a capability of its own. It gives a depth, which may lie
    beyond MAX_FRAMES, and which GetFrameLocation turns into a method."""
    takers = {lab.word(): taker for taker in ("outer", "inner")}
    threads = [word for name in takers for word in (name, lab.number(20, 200), takers[name])]
    lines = [f"{name} took LStuck$Key; in {taker}" for name, taker in takers.items()]
    lines.append("main took LStuck$Wall; in main")
    lab.run("takers", "Stuck", *threads).has_in_any_order(r" took LStuck\$", lines)


def check_3(lab: Lab) -> None:
    """Each thread waits for at most one other, so keep one index for each thread, and compare
    threads with IsSameObject. Follow the indexes from a thread for as many steps as there are
    threads: you come back to the thread, or stop at a free thread, or circle without it."""
    # Three cycles, a chain of two behind the first, and a chain of two behind a sleeper.
    targets = [1, 2, 0, 4, 3, 6, 5, 0, 7, 10, 11, -1]
    kinds = ["monitor"] * 3 + ["lock"] * 3 + ["monitor"]
    kinds += [lab.random.choice(["monitor", "lock"]) for _ in range(5)]
    names = [f"{lab.word()}{at}" for at in range(len(targets))]
    threads = [word for thread in zip(names, kinds, targets) for word in thread]
    output = lab.run("deadlocks", "Knots", *threads)
    lines = []
    for cycle in (names[:3], names[3:5], names[5:7]):
        first = cycle.index(min(cycle))
        lines.append("Deadlock: " + " -> ".join(cycle[first:] + cycle[: first + 1]))
    output.has_in_any_order("^Deadlock", lines)
    output.has_in_any_order("^Behind", [f"Behind a deadlock: {name}" for name in names[7:9]])
