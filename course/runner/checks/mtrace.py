from runner.lab import Lab, expect


def check_lesson(lab: Lab) -> None:
    threads, rounds, depth = lab.number(3, 5), lab.number(200_000, 300_000), lab.number(5, 99)
    output = lab.run("", "Shares", threads, rounds, depth)
    calls = {"leaf": rounds + 1, "visit": rounds, "fail": depth + 1, "work": 1}
    lines = [f"{threads * n} calls of Shares.{name}" for name, n in calls.items()]
    output.has_just(r"^\d+ calls of Shares\.(leaf|visit|fail|work)$", lines)
    output.has_just(" branches in | calls from ", [])


def check_1(lab: Lab) -> None:
    """Return from probe_entry before the method takes a number, if the flag is set and
    `method->access & JVM_ACC_STATIC` is 0."""
    depth = lab.number(1, 99)
    calls = {"down": depth + 1, "<clinit>": 1, "init": 1, "loop": 1, "main": 1, "swallow": 1}
    lines = [f"{n} calls of Calls.{name}" for name, n in calls.items()]
    lab.run("static", "Calls", depth, 1, 1).has_in_any_order(" calls of Calls", lines)


def check_2(lab: Lab) -> None:
    """The conditional jumps are JVM_OPC_ifeq to JVM_OPC_if_acmpne, and also ifnull and ifnonnull,
    which lie elsewhere. Point the probes' `context` at a local int, in which probe_entry leaves the
    method's number. Fetch the counters before qsort moves the rows."""
    depth, rounds = lab.number(1, 99), lab.number(100, 9999)
    lines = [f"{depth + 1} branches in Calls.down", f"{2 * rounds + 1} branches in Calls.loop"]
    output = lab.run("branches", "-Xverify:all", "Calls", depth, 1, rounds)
    output.has_in_any_order(" branches in Calls", lines)
    lines = [f"{16 * rounds} branches in Jumps.compare", f"{rounds + 1} branches in Jumps.main"]
    lab.run("branches", "Jumps", rounds).has_in_any_order(" branches in Jumps", lines)


def check_3(lab: Lab) -> None:
    """Keep a stack of method numbers for each thread, in a ThreadLocal: push at on_entry, and pop
    at on_return and at on_throw. Count each pair of numbers in a hash table that threads can share.
    A table in C is easy to read at exit, before qsort moves the rows."""
    threads, rounds, depth = lab.number(3, 5), lab.number(50_000, 99_000), lab.number(300, 900)
    output = lab.run("graph", "-Xverify:all", "Shares", threads, rounds, depth)
    pairs = [("run", "work", 1), ("work", "fail", 1), ("fail", "fail", depth), ("work", "leaf", 1)]
    pairs += [("work", "visit", rounds), ("visit", "leaf", rounds)]
    lines = [f"{threads * n} calls from Shares.{a} to Shares.{b}" for a, b, n in pairs]
    lines += [f"{threads} calls from outside to Shares.run"]
    output.has_in_any_order(r" calls from .* to Shares\.(run|work|fail|visit|leaf)$", lines)
    counts = [int(line.split()[0]) for line in output.matching(r"^\d+ calls from ")]
    expect("the order of the graph's counts", sorted(counts, reverse=True), counts)
