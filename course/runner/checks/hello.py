import re

from runner.lab import Lab, expect


def check_lesson(lab: Lab) -> None:
    names = lab.words(2, 9)
    output = lab.run("", "Blocks", *names)
    blocks = ["A thread is blocked on LBlocks$Gate;"] * len(names)
    output.has_just("JVM$|blocked on LBlocks| methods$", ["Hello, JVM", *blocks, "Goodbye, JVM"])


def check_1(lab: Lab) -> None:
    """Do for the thread what on_contended_enter does for the class: call the function inside ok,
    print the string, and give it to Deallocate."""
    names = lab.words(2, 5)
    lines = [f"Its name is {name}" for name in names]
    lab.run("", "Blocks", *names).has_just("^Its name is ([a-z]{7}$|Thread-)", lines)


def check_2(lab: Lab) -> None:
    """The agent has the event's capability already. The event still needs a callback, with the
    parameters of on_contended_enter, and must be enabled."""
    names = lab.words(2, 9)
    lines = ["A thread is blocked on LBlocks$Gate;", "A thread has entered LBlocks$Gate;"]
    lab.run("", "Blocks", *names).has_just("Gate;", lines * len(names))


def check_3(lab: Lab) -> None:
    """Copy `args`, which may be NULL. Write one function that notes a class in a growing array,
    under a raw monitor, unless its signature is there already. Call it from ClassPrepare, and at
    VMInit for each loaded class whose GetClassStatus has JVMTI_CLASS_STATUS_PREPARED."""
    parts = lab.numbers(3, 1, 4)
    lines = [f"LParts$P{part}; has {part} methods" for part in sorted(parts, reverse=True)]
    lab.run("LParts$", "Parts", *parts).has_just(" methods$", lines)
    lab.run("[", "Parts").has_just(" methods$", [])  # the class of an array is never prepared

    rows = re.findall(r"^(\S+) has (\d+) methods$", lab.run("L", "Parts", *parts).text, re.M)
    names = [name for name, _ in rows]
    expect("how often Ljava/lang/Object; is listed", 1, names.count("Ljava/lang/Object;"))
    expect("the number of different signatures", len(names), len(set(names)))
    for row, right in zip(rows, sorted(rows, key=lambda row: (-int(row[1]), row[0]))):
        expect("the first row that is out of order", " ".join(right), " ".join(row))
