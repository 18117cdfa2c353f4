from runner.lab import Lab, expect


def check_1(lab: Lab) -> None:
    """stack_of has the blocker's signature, and returns NULL for a park that is not to count.
    Compare all of the signature."""
    nanos, until, plain = lab.numbers(3, 1, 99)
    report = lab.run("blocker=LParks$Desk;,format=json", "Parks", nanos, until, plain).report()
    came = {row["class_name"]: row["parks"] for row in report["blockers"]}
    expect("the parks of each blocker", {"Parks$Desk": nanos}, came)


def check_2(lab: Lab) -> None:
    """probe_entry knows the method's name: parkNanos and parkUntil both have a limit. A new
    native method goes into Hook.java, and is registered in `start`."""
    nanos, until, plain = lab.numbers(3, 1, 20)
    came = lab.run("", "Parks", nanos, until, plain).lines.count("main parks with a limit")
    expect("the number of lines `main parks with a limit`", nanos + until, came)


def check_3(lab: Lab) -> None:
    """Select `unpark` too, and give it a probe of its own with no exit. Its argument may be
    null, which JVMTI takes to mean the current thread."""
    names = lab.words(2, 4)
    output = lab.run("", "Parks", 0, 0, 0, *names)
    output.has_just("^main wakes", [f"main wakes {name}" for name in names])
