from runner.lab import Lab, expect

GREETER = "Greeter", "Greeter.patch"


def results(lab: Lab) -> list[list[str]]:
    """The program writes to a file, since the agent's thread may be printing."""
    return [line.split() for line in (lab.directory / "results.txt").read_text().splitlines()]


def check_lesson(lab: Lab) -> None:
    first, second, file = lab.words(3, 3)
    for options, name, path in ("", *GREETER), (f"class=Greeter2,file={file}", "Greeter2", file):
        output = lab.run(options, "Swaps", name, path, 0, first, "-", second)
        swapped, refused = f"Swapped {name}", f"The JVM refused the new {name} with error 60"
        output.has_just("^Swapped|^The JVM", [swapped] * 2 + [refused] * 2 + [swapped] * 2)
        words = [[word] * 2 for word in (first, first, second)]
        expect("what both copies of the class return", words, [row[1:] for row in results(lab)])


def check_1(lab: Lab) -> None:
    """`swap` has the size. Print it only if RedefineClasses has succeeded: the `if` needs braces
    for a second statement."""
    short, long = sorted(lab.numbers(2, 2, 99))
    output = lab.run("", "Swaps", *GREETER, 0, "w" * short, "-", "w" * long)
    first, _, last = (f"New bytes: {row[0]}" for row in results(lab))
    lines = ["Swapped Greeter", first] * 2 + ["Swapped Greeter", last] * 2
    output.has_just("^Swapped|^New bytes", lines)


def check_2(lab: Lab) -> None:
    """Take GetAllStackTraces after the swap, with room for 1,000 frames each, and ask
    IsMethodObsolete about every frame. One Deallocate frees all the stacks."""
    depth = lab.number(300, 900)
    output = lab.run("", "Swaps", *GREETER, depth, "-", lab.word())
    lines = ["Swapped Greeter", f"{depth + 7} frames run old code"]
    output.has_just("^Swapped| run old code", lines)


def check_3(lab: Lab) -> None:
    """One call of RedefineClasses is all or nothing, but trying the classes one by one is not.
    HotSpot returns the first error that it meets. So try each class followed by bytes that are sure
    to fail with another error: nothing can change, and the error tells which of the two failed."""
    faults = lab.random.sample(["cut", "future", "method", "missing", "unknown"], 5)
    parts = ["P10", "P100", "P1", "P100", "P10"]
    first, bad, last, path = lab.words(4, 4)
    offers = [f"{bad},{part},{fault}" for part, fault in zip(parts, faults)]
    output = lab.run(f"set={path}", "SwapsSets", path, f"{first},-,-", *offers, f"{last},-,-")
    words = [[word] * 4 for word in [first] * 6 + [last]]
    expect("what the classes return after each set", words, results(lab))
    names = [part + "x" * (fault == "unknown") for part, fault in zip(parts, faults)]
    refusals = [f"Swapped nothing because of SwapsSets${name}" for name in names]
    output.has_just("^Swapped", ["Swapped 4 classes", *refusals, "Swapped 4 classes"])
