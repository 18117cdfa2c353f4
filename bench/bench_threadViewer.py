from statistics import median

from measure import REAL, agent, compare, each_round, java, table
from pauses import Cost, load, running

REPORT = load("threadViewer", "file=report.txt")
HEADS = ["The JDK's time", "Time", "Ratio", "The JDK's longest pause", "Longest pause"]
HEADS += ["All pauses", "The JDK's memory", "Memory"]


def standby() -> None:
    for name, workload in REAL.items():
        standing_by = java(agent("threadViewer", "standby"), *workload.args)
        compare(name, {"no agent": java(*workload.args), "`standby`": standing_by})


def cost_in_new_jvm(version: int, count: int, kind: str, command: list[str]) -> Cost:
    """The Java heap is touched beforehand, so that the memory is what the command takes besides."""
    heap = "3g" if count > 100_000 else "600m"
    flags = [f"-Xms{heap}", f"-Xmx{heap}", "-XX:+AlwaysPreTouch"]
    flags += [agent("threadViewer", "standby")] if "standby" in kind else []
    with running(version, *flags, "IdleThreads", str(count), kind) as jvm:
        return jvm.cost_of(*command)


def row(version: int, count: int, kind: str, rounds: int) -> list[str]:
    dump = ["jcmd", "Thread.dump_to_file dump.txt"] if "virtual" in kind else ["threaddump"]
    jdks, ours = [], []
    for _ in each_round(rounds):
        jdks.append(cost_in_new_jvm(version, count, kind, dump))
        ours.append(cost_in_new_jvm(version, count, kind, REPORT))
    both = jdks, ours
    return [
        f"JDK {version}, {count:,} {kind}",
        *(f"{median(cost.seconds for cost in costs):.2f} s" for costs in both),
        f"{median(a.seconds / b.seconds for a, b in zip(ours, jdks)):.2f}×",
        *(f"{median(max(c.pauses, default=0) for c in costs) * 1000:.0f} ms" for costs in both),
        f"{median(sum(cost.pauses) for cost in ours) * 1000:.0f} ms",
        *(f"{median(cost.megabytes for cost in costs):.0f} MB" for costs in both),
    ]


def virtual_threads() -> None:
    cases = [(21, "virtual"), (25, "virtual"), (25, "virtual, thin, standby")]
    rows = [row(version, 100_000, kind, 3) for version, kind in cases]
    table("Beside `Thread.dump_to_file`", HEADS, rows)


def platform_threads() -> None:
    kinds = ["parked", "thin", "inflated", "inflated, standby", "inflated, deep"]
    cases = [(version, kind) for version in (8, 11) for kind in kinds]
    cases += [(25, "inflated"), (25, "inflated, standby")]
    table("Beside `Thread.print`", HEADS, [row(version, 2000, kind, 3) for version, kind in cases])


def ten_times() -> None:
    rows = [row(version, 1_000_000, "virtual", 1) for version in (21, 25)]
    rows += [row(version, 20_000, "inflated", 1) for version in (8, 11)]
    table("Ten times the threads", HEADS, rows)


def many_reports() -> None:
    """No collection takes place meanwhile, so nothing clears up after a report."""
    rows = []
    for version in (21, 25):
        with running(version, "-Xmx1g", "-Xmn900m", "IdleThreads", "20", "virtual") as jvm:
            times = [jvm.cost_of(*REPORT).seconds for _ in range(2000)]
        first, last = median(times[:200]), median(times[-200:])
        figures = [f"{first * 1000:.1f} ms", f"{last * 1000:.1f} ms", f"{last / first:.2f}×"]
        rows.append([f"JDK {version}", *figures])
    table("2,000 reports", ["Each of the first 200", "Each of the last 200", "Ratio"], rows)


PARTS = [standby, virtual_threads, platform_threads, ten_times, many_reports]
