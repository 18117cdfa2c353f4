from exercises.lab import Lab


def check_1(lab: Lab) -> None:
    """GetThreadInfo fills in a jvmtiThreadInfo for the callback's `thread`. Deallocate its name."""
    names = lab.words(2, 5)
    lines = [f"Its name is {name}" for name in names]
    lab.run("", "Blocks", *names).has_just("^Its name is ([a-z]{7}$|Thread-)", lines)


def check_2(lab: Lab) -> None:
    """The event has the capability already. It still needs a callback, and to be enabled."""
    names = lab.words(2, 9)
    lines = ["A thread is blocked on LBlocks$Gate;", "A thread has entered LBlocks$Gate;"]
    lab.run("", "Blocks", *names).has_just("Gate;", lines * len(names))


def check_3(lab: Lab) -> None:
    """A class has no methods yet at ClassLoad: wait for ClassPrepare. Copy `args`, which may be
    NULL, and compare only as many characters as it has."""
    parts = lab.numbers(3, 1, 4)
    lines = [f"LParts$P{part}; has {part} methods" for part in parts]
    lab.run("LParts$", "Parts", *parts).has_just(" methods$", lines)
    lab.run("", "Parts", *parts).has_just(" methods$", [])
