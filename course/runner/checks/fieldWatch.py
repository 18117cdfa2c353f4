from typing import NamedTuple

from runner.lab import Lab, Output


class Step(NamedTuple):
    thread: int
    gauge: str
    held: str
    method: str
    value: int


def run(lab: Lab, options: str, steps: list[Step]) -> Output:
    words = [word for step in steps for word in step]
    return lab.run(f"class=Writes$Gauge,{options}", "Writes", *words)


def some_steps(lab: Lab) -> list[Step]:
    methods = ["set"] * lab.number(2, 5) + ["put"] * lab.number(6, 9)
    lab.random.shuffle(methods)
    threads = [1, 2, *(lab.number(1, 2) for _ in methods[2:])]
    return [Step(at, "a", "-", name, lab.number(-99, 99)) for at, name in zip(threads, methods)]


def check_lesson(lab: Lab) -> None:
    steps = some_steps(lab)
    for field in "level", "latest":
        output = run(lab, f"field={field}", steps)
        output.has_just(" sets ", [f"{s.method} sets {field} to {s.value}" for s in steps])
        output.has(f"{len(steps)} writes")
        output.has_just("^Race", [])
    lab.run("", "Writes", *steps[0]).has("0 writes")


def check_1(lab: Lab) -> None:
    """In on_write, read the old value, and call print_write only if the flag is off or the values
    differ. Every path must still reach agent_leave."""
    x, y = lab.numbers(2, 1, 999)
    writes = [("a", x), ("a", x), ("b", x), ("c", 0), ("b", y), ("a", x)]
    steps = [Step(1, gauge, "-", "set", value) for gauge, value in writes]
    for field, values in ("level", [x, x, y]), ("latest", [x, 0, y, x]):
        output = run(lab, f"field={field},changes", steps)
        output.has_just(" sets ", [f"set sets {field} to {value}" for value in values])
        output.has(f"{len(values)} writes")
    run(lab, "field=level", steps).has(f"{len(steps)} writes")


def check_2(lab: Lab) -> None:
    """Keep a list with a jmethodID, a copy of the name and a count in each entry. Several threads
    can write at once, so guard the list with a raw monitor."""
    steps = some_steps(lab)
    methods = [step.method for step in steps]
    lines = [f"{method} wrote {methods.count(method)} times" for method in ("set", "put")]
    run(lab, "field=level", steps).has_in_any_order(" wrote ", lines)


def races(steps: list[Step], is_static: bool) -> list[str]:
    first_writers: dict[str, int] = {}
    candidates: dict[str, set[str]] = {}
    lines = []
    for step in steps:
        key, held = "" if is_static else step.gauge, set(step.held) - {"-"}
        if key in candidates:
            is_race = bool(candidates[key]) and not candidates[key] & held
            candidates[key] &= held
        elif first_writers.setdefault(key, step.thread) != step.thread:
            is_race, candidates[key] = not held, held
        else:
            is_race = False
        lines += [f"Race at the write of {step.value}"] if is_race else []
    return lines


def check_3(lab: Lab) -> None:
    """Tag each object that you meet, whether it is written, a monitor or a thread, with the address
    of a record that has a unique number. The record of a written object also holds the number of
    the first writer and the numbers of the candidates. For a static field, use the class."""
    script = """1a- 1a- 1b- 2bbz 1bzb 2bb  1c- 2cxy 1cyz 2cxz 1c-  1dx 2dx 1d-  1ex 2e- 2e-
        1f- 2fx 2fy  1g- 2gx 3gx""".split()
    script += [
        f"{lab.number(1, 3)}{lab.random.choice('hijk')}{''.join(lab.random.sample('hixy', 3))}"
        for _ in range(24)
    ]
    values = lab.numbers(len(script), 1, 9999)
    steps = [Step(int(s[0]), s[1], s[2:], "set", value) for s, value in zip(script, values)]
    run(lab, "field=level,races", steps).has_just("^Race", races(steps, is_static=False))
    run(lab, "field=latest,races", steps).has_just("^Race", races(steps, is_static=True))
