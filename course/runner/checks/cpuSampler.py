import re
from collections import Counter

from runner.lab import Lab, Wrong, expect


def check_1(lab: Lab) -> None:
    """on_thread_end has the thread's whole CPU time, in nanoseconds."""
    name = lab.word()
    output = lab.run("", "Burns", name, lab.number(30, 90))
    least = int(output.matching("^Clock of")[0].split()[-1])
    came = re.findall(rf"^{name} used (\d+) ms$", output.text, re.M)
    # The thread runs a little further after it has read its own clock.
    if len(came) != 1 or not least <= int(came[0]) < 2 * least + 100:
        raise Wrong(f"the line `{name} used N ms`", f"{least}, or a little more", came)


def check_2(lab: Lab) -> None:
    """A thread that threads_add does not take is never sampled. It is called for the threads
    that start and for those that are there already. Compare the whole name."""
    name = lab.word()
    options = f"thread={name},threads,format=json"
    report = lab.run(options, "Burns", name, 20, f"{name}2", 20).report()
    expect("the threads in the report", [name], [row["name"] for row in report["threads"]])


def check_3(lab: Lab) -> None:
    """Frames run from the innermost, so search from the far end: a method that recurses is its
    own caller further in. report.c has each stack's time in add_stack."""
    options = "callers=burn,mode=wall,interval=1ms,format=json,max=9999"
    times: Counter[str] = Counter()
    millis = lab.number(20, 40)
    while not times:  # on a busy machine, a short run may have no sample
        output = lab.run(options, "Burns", "a", millis, "b", millis)
        for row in output.report()["stacks"]:
            names = [frame["method"] for frame in reversed(row["stack"])]
            if "burn" in names:
                times[names[names.index("burn") - 1]] += row["time_ns"]
        millis *= 4
        expect("whether the report has samples", True, bool(times) or millis < 10_000)
    came = {record.get("method"): record.get("time_ns") for record in output.records("caller")}
    expect("`time_ns` of each caller", dict(times), came)
