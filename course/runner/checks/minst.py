from runner.lab import Lab


ENTRY = "Reached method entry: Calls."


def check_1(lab: Lab) -> None:
    """In a class file a constructor is named <init>, and a static initialiser <clinit>."""
    depth = lab.number(1, 9)
    names = ["main", *["down"] * (depth + 1), "twice", "loop", "swallow"]
    output = lab.run("include=Calls,noInit", "Calls", depth, 1, 1)
    output.has_just("^Reached", [f"{ENTRY}{name}()" for name in names])


def check_2(lab: Lab) -> None:
    """classfile_push_argument counts `this` as argument 0 of a method that is not static. Add a
    method to Hook.java that takes the int, and build the text only while the thread is busy."""
    depth, number = lab.number(1, 5), lab.number(10, 999)
    names = [f"down#{n}" for n in range(depth, -1, -1)] + [f"twice#{number}", "loop"]
    output = lab.run("include=Calls,arguments", "Calls", depth, number, 1)
    output.has_just("down|twice|loop", [f"{ENTRY}{name}()" for name in names])


def check_3(lab: Lab) -> None:
    """A method ends by on_return or by on_throw, and both must lower the depth. Keep it in a
    ThreadLocal in Hook.java."""
    depth = lab.number(1, 9)
    names = ["main@1", *[f"down@{n + 2}" for n in range(depth + 1)], "twice@2", "swallow@2"]
    output = lab.run("include=Calls,depths", "Calls", depth, 1, 1)
    output.has_just("main|down|twice|swallow", [f"{ENTRY}{name}()" for name in names])
