import re
from collections import Counter

from runner.lab import Lab, Output, expect, expect_between


def parks_of(output: Output) -> list[tuple[str, float]]:
    found = re.findall(r"^Parked for ([\d.]+) ms on (\S+)$", output.text, re.M)
    return [(signature, float(millis)) for millis, signature in found]


def expect_total(output: Output, parks: int) -> None:
    totals = [int(line.split()[0]) for line in output.matching(r"^\d+ parks took [\d.]+ ms$")]
    expect("the number of parks in the line of totals", [parks], totals)


def expect_time_in_bed(output: Output, millis: int, came: float) -> None:
    (most,) = output.numbers("In bed for under # ms")
    expect_between("the milliseconds parked on LParks$Bed;", 2 * millis - 1, most, came)


def run_parks(lab: Lab, options: str) -> tuple[Output, dict[str, int], int]:
    """Also returns the number of parks on each blocker, and the least length of a park in bed."""
    (nanos, until, plain), millis = lab.numbers(3, 3, 99), lab.number(20, 50)
    counts = {"Desk": nanos, "Clock": until, "DeskLamp": plain, "Bed": 2}
    output = lab.run(options, "Parks", nanos, until, plain, millis)
    return output, {f"LParks${name};": count for name, count in counts.items()}, millis


def check_lesson(lab: Lab) -> None:
    output, counts, millis = run_parks(lab, "")
    parks = parks_of(output)
    came = Counter(name for name, _ in parks if name.startswith("LParks"))
    expect("the parks on each blocker", counts, dict(came))
    expect_time_in_bed(output, millis, sum(ms for name, ms in parks if name == "LParks$Bed;"))
    expect_total(output, len(parks))
    output.has_just(r" parks took .* ms on | woke .* times$", [])


def check_1(lab: Lab) -> None:
    """Return from the top of note_park if the option is not NULL and strcmp finds that it differs
    from the signature."""
    wanted = lab.random.choice(["LParks$Desk;", "LParks$DeskLamp;", "LParks$Clock;"])
    output, counts, _ = run_parks(lab, f"blocker={wanted}")
    came = Counter(name for name, _ in parks_of(output))
    expect("the parks on each blocker", {wanted: counts[wanted]}, dict(came))
    expect_total(output, counts[wanted])
    (total,) = output.matching(r"^\d+ parks took [\d.]+ ms$")
    millis = round(sum(ms for _, ms in parks_of(output)))
    # Each of up to 99 lines is rounded by up to 0.05 ms.
    expect_between(
        "the time in the line of totals", millis - 6, millis + 6, float(total.split()[3])
    )


def check_2(lab: Lab) -> None:
    """A row needs a copy of the signature, because the JVM's text goes to Deallocate. Threads park
    at the same time, so search and change the table under a raw monitor."""
    output, counts, millis = run_parks(lab, "table")
    rows = re.findall(r"^(\d+) parks took ([\d.]+) ms on (\S+)$", output.text, re.M)
    came = sorted((name, int(parks)) for parks, _, name in rows if name.startswith("LParks"))
    expect("the table's parks on each blocker", sorted(counts.items()), came)
    times = {name: float(ms) for _, ms, name in rows}
    expect_time_in_bed(output, millis, times["LParks$Bed;"])
    expect("the order of the times", sorted(times.values(), reverse=True), list(times.values()))


def check_3(lab: Lab) -> None:
    """Give `unpark` an entry probe of its own. Give each name a number, and leave the waker's
    number as the tag of the Thread that it unparks. At the end of a park, take the tag off the
    current thread, and count the pair of names."""
    early, late, a, b, c = lab.words(5, 5)
    one, two, three, four = lab.numbers(4, 5, 30)
    meetings = f"{a},{b},{one}", f"{b},{a},{two}", f"{a},{b},{three}", f"{c},{b},{four}"
    output = lab.run("wakes", "Wakes", early, late, *meetings)
    pairs = [(a, b, one + three), (b, a, two), (c, b, four), (late, b, 3), (late, a, 1)]
    pairs += [("nobody", b, 6), ("nobody", a, 2)]
    lines = [f"{waker} woke {sleeper} {count} times" for waker, sleeper, count in pairs]
    output.has_in_any_order(rf" woke ({a}|{b}|{c}) \d+ times$", lines)
    counts = [int(line.split()[-2]) for line in output.matching(r" woke .* \d+ times$")]
    expect("the order of the counts", sorted(counts, reverse=True), counts)
