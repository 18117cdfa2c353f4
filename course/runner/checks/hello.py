import re

from runner.lab import Lab, expect

BLOCKED = "A thread is blocked on LBlocks$Gate;"


def check_lesson(lab: Lab) -> None:
    names = lab.words(2, 9)
    output = lab.run("", "Blocks", *names)
    blocks = [BLOCKED] * len(names)
    output.has_just("JVM$|blocked on LBlocks| methods$", ["Hello, JVM", *blocks, "Goodbye, JVM"])


def check_1(lab: Lab) -> None:
    """Do for the thread what on_contended_enter does for the class: call the function inside ok,
    print the string, and give it to Deallocate."""
    names = lab.words(2, 5)
    lines = [line for name in names for line in (BLOCKED, f"Its name is {name}")]
    output = lab.run("", "Blocks", *names)
    output.has_just("blocked on LBlocks|^Its name is ([a-z]{7}$|Thread-)", lines)


def check_2(lab: Lab) -> None:
    """The agent has the event's capability already. The event still needs a callback, with the
    parameters of on_contended_enter, and must be enabled."""
    names = lab.words(2, 9)
    gate, door = (f"A thread has entered LBlocks${name};" for name in ("Gate", "Door"))
    output = lab.run("", "Blocks", *names, "patient!")
    output.has_just("Gate;", [BLOCKED, gate] * (len(names) + 1))
    output.has_just("entered LBlocks", [*[gate] * len(names), door, gate])


def check_3(lab: Lab) -> None:
    """Copy `args`, which may be NULL. Write one function that notes a class in a growing array,
    under a raw monitor, unless its signature is there already. Call it from ClassPrepare, and at
    VMInit for each loaded class whose GetClassStatus has JVMTI_CLASS_STATUS_PREPARED."""
    parts = lab.numbers(3, 1, 4)
    lines = [f"LParts$P{part}; has {part} methods" for part in sorted(parts, reverse=True)]
    lab.run("LParts$", "Parts", *parts).has_just(" methods$", lines)
    lab.run("[", "Parts").has_just(" methods$", [])  # the class of an array is never prepared
    lab.run("Parts$", "Parts", *parts).has_just(" methods$", [])  # each signature starts with L

    rows = re.findall(r"^(\S+) has (\d+) methods$", lab.run("L", "Parts", *parts).text, re.M)
    names = [name for name, _ in rows]
    expect("how often Ljava/lang/Object; is listed", 1, names.count("Ljava/lang/Object;"))
    expect("the number of different signatures", len(names), len(set(names)))
    for row, right in zip(rows, sorted(rows, key=lambda row: (-int(row[1]), row[0]))):
        expect("the first row that is out of order", " ".join(right), " ".join(row))
