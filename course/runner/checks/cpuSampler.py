import re
from collections.abc import Iterator

from runner.lab import Lab, Output, Wrong, expect, expect_between


def millis_in(output: Output, method: str) -> float:
    return sum(float(line.split()[0]) for line in output.matching(rf"^[\d.]+ ms in {method}$"))


def lengths(lab: Lab) -> Iterator[int]:
    """On a busy machine a short run may have too few samples, and is then repeated for longer."""
    millis = lab.number(120, 160)
    yield from (millis, 4 * millis, 16 * millis)


def sampled(
    lab: Lab, options: str, methods: list[str], depth: int, *names: str, share: float = 0.5
) -> Output:
    """A run in which each of the methods was charged at least this share of one thread's time."""
    for millis in lengths(lab):
        output = lab.run(options, "Burns", millis, depth, *names)
        least = min(millis_in(output, method) for method in methods)
        if least >= millis * share:
            return output
    what = f"the time in {' and in '.join(methods)} of {output.run}"
    raise Wrong(what, f"at least {millis * share:.0f} ms", least)


def totals_of(output: Output) -> tuple[int, float]:
    """From the last line: the number of methods, and the time that no printed row shows."""
    millis, tenths, methods = output.numbers("#.# ms in all, in # methods")
    line = f"{millis}.{tenths} ms in all, in {methods} methods"
    expect(f"the last line of {output.run}", line, output.lines[-1])
    expect("the number of decimals", 1, len(str(tenths)))
    times = [float(line.split()[0]) for line in output.matching(r"^[\d.]+ ms in [^ ]+$")]
    expect("the number of rows printed", min(methods, 10), len(times))
    unlisted = (methods - len(times)) * (min(times, default=0) + 0.1)
    expect_between("the total", round(sum(times) - 2), round(sum(times) + unlisted + 1), millis)
    return methods, millis - sum(times)


def check_lesson(lab: Lab) -> None:
    output = sampled(lab, "", ["spin", "whirl"], 1, "a", "b")
    for name, method in ("a", "spin"), ("b", "whirl"):
        (clock,) = output.numbers(f"Clock of {name}: #")
        expect_between(f"the time in {method}", 0, clock + 2, millis_in(output, method))
    times = [float(line.split()[0]) for line in output.matching(r"^[\d.]+ ms in [^ ]+$")]
    expect("the times of the rows", sorted(times, reverse=True)[:10], times)


def check_1(lab: Lab) -> None:
    """Add up `nanos` over all `row_count` rows, in a loop of its own: the loop that prints stops
    after ten. A millisecond has 1e6 nanoseconds."""
    totals_of(sampled(lab, "", ["spin", "whirl"], 1, "a", "b"))
    count = lab.number(14, 17)
    for millis in 30, 90, 270:  # longer only if a busy machine has left too few samples
        output = lab.run("", "Spreads", count, millis)
        methods, unlisted = totals_of(output)
        least = (count - 10) * millis // 3
        if methods >= count and unlisted >= least:
            return
    expected = f"{count} methods or more, and {least} ms or more beyond the ten rows"
    raise Wrong(f"the last line of {output.run}", expected, output.lines[-1])


def check_2(lab: Lab) -> None:
    """GetThreadInfo gives a thread's name, which must go to Deallocate. Compare the whole name, and
    remember that the option's variable is NULL without the option."""
    name = lab.word()
    names = name, f"{name}2", name, name[:-1]
    # No single thread can reach this share, so both of that name must have been sampled.
    output = sampled(lab, f"thread={name}", ["spin"], 1, *names, share=1.2)
    output.has_just(" ms in whirl$", [])


def check_3(lab: Lab) -> None:
    """Keep a tree in which a node has a name, a time, its first child and its next sibling. Walk a
    stack from its last frame to frame 0, and find or add a child for each. Compare names and not
    jmethodIDs, since overloads share a name. At exit, print the path to each node with a time."""
    depth, path = lab.number(200, 900), lab.directory / f"{lab.word()}.txt"
    output = sampled(lab, f"stacks={path.name}", ["spin", "whirl"], depth, "a", "b")
    expect(f"whether there is a file {path.name}", True, path.exists())
    times: dict[str, int] = {}
    for line in path.read_text("utf-8", "replace").splitlines():
        match = re.fullmatch(r"([^ /]+) (\d+)", line)
        if not match or match[1] in times:
            raise Wrong("a line of the file", "a new stack, a space and a number", line[-200:])
        times[match[1]] = int(match[2])
    for method in "spin", "whirl":
        stack = ";".join(f"Burns.{name}" for name in ["run", "work", *["down"] * depth, method])
        what = f"the ms of the stack Burns.run;Burns.work;Burns.down ({depth} times);Burns.{method}"
        millis = millis_in(output, method)
        expect_between(what, millis - 0.1, millis + 0.1, times.get(stack, 0) / 1e6)
