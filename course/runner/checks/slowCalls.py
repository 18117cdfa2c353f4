import re
from typing import NamedTuple

from runner.lab import PATIENCE, Lab, Output, expect, expect_between

SUMMARY = "# calls, p50 # us, p99 # us, max # us"


class Call(NamedTuple):
    """What the program says of a call that has ended. The bounds are in nanoseconds."""

    way: str
    least: int
    most: int


class Report(NamedTuple):
    """What the agent says of a call."""

    millis: int
    remark: str
    stacks: str


def calls_of(output: Output) -> dict[int, Call]:
    found = re.findall(r"^(\d+) (\w+): (\d+) to (\d+) ns$", output.text, re.M)
    return {int(number): Call(way, int(least), int(most)) for number, way, least, most in found}


def reports_of(output: Output, verb: str) -> dict[int, Report]:
    pattern = rf"^Call (\d+) {verb} (\d+) ms(.*)\n((?:  \d+ samples in .*\n)*)"
    found = re.findall(pattern, output.text, re.M)
    reports = {int(n): Report(int(ms), remark, stacks) for n, ms, remark, stacks in found}
    expect(f"the number of reports from {output.run}", len(reports), len(found))
    return reports


def run_mix(lab: Lab, options: str, slow: int) -> tuple[Output, int]:
    """Checks the reports of the calls that end. Also returns the number of those that do not."""
    stuck = lab.number(3, 6)
    output = lab.run(options, "-Xverify:all", "Delays", "mix", stuck, slow)
    reports = reports_of(output, "took")
    for number, call in calls_of(output).items():
        least, most = call.least // 10**6, call.most // 10**6
        if least >= slow or most < slow:
            what = f"a report of call {number}, which took {least} ms in {output.run}"
            expect(what, least >= slow, number in reports)
        if number in reports:
            expect_between(f"the time of call {number}", least, most, reports[number].millis)
            ways = set(re.findall(r"\b(?:hang|hurry|dawdle|stumble)\b", reports[number].stacks))
            expect(f"the methods of other calls under call {number}", set(), ways - {call.way})
    return output, stuck


def check_lesson(lab: Lab) -> None:
    output, _ = run_mix(lab, "", 100)
    output.has_just("has not ended| calls, p50 ", [])


def check_1(lab: Lab) -> None:
    """Give on_throw a probe of its own, which begins with classfile_push_object. Let a new method
    of Hook store the name of the exception's class in the Call, and then call `end`."""
    output, _ = run_mix(lab, "slow=30", 30)
    calls = calls_of(output)
    for number, report in reports_of(output, "took").items():
        has_thrown = calls[number].way == "stumble"
        remark = " and threw java.lang.IllegalStateException" if has_thrown else ""
        start = f"Call {number} took {report.millis} ms"
        expect(f"a line from {output.run}", start + remark, start + report.remark)


def check_2(lab: Lab) -> None:
    """The calls are in OPEN, in no order. In on_vm_death, after agent_sections_close, call a new
    method of Hook as run_sampler does. That method sorts the calls, and passes each to `report`."""
    output, stuck = run_mix(lab, "slow=30,open", 30)
    reports = reports_of(output, "has not ended after")
    expect("the calls that have not ended", list(range(1, stuck + 1)), list(reports))
    least = sum(call.least for call in calls_of(output).values()) // 10**6
    for number, report in reports.items():
        expect_between(f"the time of call {number}", least, 1000 * PATIENCE, report.millis)
        if "hang < quote" not in report.stacks:
            expect(f"a stack of call {number}", "... hang < quote ...", report.stacks or "none")


def check_3(lab: Lab) -> None:
    """Count the calls in buckets whose bounds grow by a fixed factor, such as 1.01. A few thousand
    buckets then cover every length. For a percentile, add up the buckets from the shortest on,
    until the sum reaches the rank. An AtomicLongArray needs no lock."""
    lengths = [*lab.numbers(197, 20, 400), *(lab.number(n, n + 999) for n in (2000, 5000, 9000))]
    lab.random.shuffle(lengths)
    output = lab.run("summary", "Delays", "spread", *lengths)
    count, *came = output.numbers(SUMMARY)
    expect("the number of calls", 200, count)
    calls = calls_of(output).values()
    least, most = sorted(call.least for call in calls), sorted(call.most for call in calls)
    for name, rank, micros in zip(["p50", "p99", "max"], [100, 198, 200], came):
        bounds = least[rank - 1] * 98 // 10**5, most[rank - 1] * 102 // 10**5 + 1
        expect_between(f"the microseconds of {name}", *bounds, micros)

    many = lab.number(1_000_000, 1_100_000)
    output = lab.run("summary", "-Xmx8m", "-Xmn2m", "Delays", "many", many)
    expect("the number of calls", many, output.numbers(SUMMARY)[0])
