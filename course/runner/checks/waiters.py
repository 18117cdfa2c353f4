import re

from runner.lab import Lab, expect, expect_between


def check_lesson(lab: Lab) -> None:
    waves = lab.numbers(4, 1, 5)
    output = lab.run("", "Queues", "-", "owner", *waves)
    form = r"^(\w+) was blocked for ([\d.]+) ms on LQueues\$\w+;$"
    blocks = re.findall(form, output.text, re.M)
    guests = [f"guest{n}" for wave in waves for n in range(wave)]
    expect("the blocked threads", sorted(guests), sorted(name for name, _ in blocks))
    times = [float(millis) for _, millis in blocks]
    expect_between("the longest block", 0.1, output.numbers("The run took #")[0], max(times))
    began, millis, _ = output.numbers("# blocks began, and those that ended took #.# ms")
    # The JVM's own monitors can add a few blocks. The block at the Door never ends.
    expect_between("the blocks that began", len(guests) + 1, len(guests) + 50, began)
    expect("whether the total has all the blocks", True, millis + 2 >= sum(times))
    output.has_just("^Owner of |^Queue at | at once, on ", [])


def check_1(lab: Lab) -> None:
    """The new callback needs a line in `callbacks`, and a call of `enable` in on_vm_init. Print
    the limit with %lld, after a cast to long long, unless the limit is 0."""
    limits = [lab.number(10**10, 9 * 10**10), 1, *lab.numbers(2, 2, 40)]
    lines = [f"Waiting for up to {limit} ms" for limit in limits]
    # The JDK's own threads wait too, with limits of seconds or minutes.
    lab.run("", "Waits", *limits).has_just(r"^Waiting for up to (\d\d?|\d{11}) ms", lines)


def check_2(lab: Lab) -> None:
    """Ask in begin_block, while the other thread still owns the monitor. GetObjectMonitorUsage
    needs can_get_monitor_info. Its `owner` may be NULL, and its two arrays go to Deallocate."""
    owner, count = lab.word(), lab.number(1, 4)
    output = lab.run("owners", "Queues", "Owner of LQueues", owner, count)
    lines = [f"Owner of LQueues${name};: {owner}" for name in ["Door"] + ["Gate"] * count]
    output.has_just("^Owner of LQueues", lines)


def check_3(lab: Lab) -> None:
    """Give each monitor a record, with the record's address as the tag and a copy of the class's
    signature inside. GetTag and SetTag need one lock around both. ObjectFree must not wait for that
    lock, so let it only mark the record, and add the marked records up elsewhere."""
    a, b, c, d = sorted(lab.numbers(4, 2, 7))
    steps = [b, "drop", a, "keep", c, 1, "drop", 1, d, a, "keep", 1, 1, 1, "drop"]
    output = lab.run("top=999", "Queues", "Queue at LQueues", "owner", *steps, d, d, d)
    waves = [step for step in steps if isinstance(step, int)] + [d] * 3
    lines = [f"Queue at LQueues$Gate;: {n + 1}" for wave in waves for n in range(wave)]
    output.has_just("^Queue at LQueues", ["Queue at LQueues$Door;: 1", *lines])
    rows = [(3 * d, d, "one"), (b + c + 4, c, "3 dead"), (1 + d + a, d, "one"), (a, a, "one")]
    lines = [f"{n} blocks, at most {most} at once, on {of} LQueues$Gate;" for n, most, of in rows]
    lines.append("1 blocks, at most 1 at once, on one LQueues$Door;")
    output.has_in_any_order(" at once, on .* LQueues", lines)
    counts = [int(line.split()[0]) for line in output.matching(" at once, on ")]
    expect("the blocks of the table's rows", sorted(counts, reverse=True), counts)
    output = lab.run("top=1", "Queues", "Queue at LQueues", "owner", 2, "keep", 7, 7)
    output.has_just(" at once, on ", ["14 blocks, at most 7 at once, on one LQueues$Gate;"])
