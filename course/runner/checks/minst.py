from runner.lab import Lab

ENTERED = "Entered Calls."


def check_lesson(lab: Lab) -> None:
    depth = lab.number(1, 9)
    names = ["<clinit>", "main", "init", *["down"] * (depth + 1)]
    names += ["<init>", "twice", "loop", "swallow"]
    output = lab.run("", "-Xverify:all", "Calls", depth, 1, 1)
    output.has_just(r"^Entered (?!Kit\.)", [ENTERED + name for name in names])
    output.has(f"{len(output.matching('^Entered '))} calls in all")
    output.has_just("^Argument|^main: ", [])


def check_1(lab: Lab) -> None:
    """Return early from probe_entry: a callback that pushes and calls nothing inserts no probe.
    Compare site->method->name with both names, and do so only if the flag is set."""
    depth = lab.number(1, 9)
    names = ["main", "init", *["down"] * (depth + 1), "twice", "loop", "swallow"]
    output = lab.run("noInit", "Calls", depth, 1, 1)
    output.has_just("^Entered Calls", [ENTERED + name for name in names])
    output.has(f"{len(output.matching('^Entered '))} calls in all")


def check_2(lab: Lab) -> None:
    """The first parameter is an int if descriptor[1] is 'I'. classfile_push_argument counts `this`
    as argument 0, unless the method's `access` has JVM_ACC_STATIC of classfile_constants.h. Add a
    native method to Hook.java that takes the int."""
    depth, (number, rounds) = lab.number(1, 5), lab.numbers(2, 10, 999)
    calls = [*(("down", n) for n in range(depth, -1, -1)), ("<init>", rounds), ("twice", number)]
    lines = [line for name, n in calls for line in (ENTERED + name, f"Argument: {n}")]
    output = lab.run("arguments", "Calls", depth, number, rounds)
    pattern = "^Argument|^Entered Calls.(down|<init>|twice|loop|swallow)"
    output.has_just(pattern, [*lines, f"{ENTERED}loop", f"{ENTERED}swallow"])


def check_3(lab: Lab) -> None:
    """Keep each thread's depth and half-built line in a ThreadLocal in Hook.java. Walk along the
    descriptor, and pass each argument to an overload of one method of Hook. A method ends by
    on_return or by on_throw, where classfile_push_object gives the exception."""
    depth, number, big = lab.number(1, 6), lab.number(-999, 999), lab.number(2**40, 2**50)
    text, first, second = lab.words(3, 3)
    output = lab.run("trace", "-Xverify:all", "Traces", depth, number, big, text, first, second)
    for thread, following in (first, "Traces$Worker"), (second, "null"):
        levels = range(1, depth + 2)
        lines = ["> Traces$Worker.run()"]
        lines += [f"{'  ' * n}> Traces.down({depth + 1 - n}, {following})" for n in levels]
        failure = "! Traces.down threw java.lang.IllegalStateException"
        lines += ["  " * n + failure for n in reversed(levels)]
        lines += [f'  > Traces.show({big}, {number}, "{text}", true, c, 2.5, Traces$Shy, null)']
        lines += ["  < Traces.show", "< Traces$Worker.run"]
        output.has_just(f"^{thread}: *. Traces", [f"{thread}: {line}" for line in lines])
    output.has_just("^Entered ", [])
