from statistics import median

from measure import CLASSES, REAL, RHINO, WORKLOADS, Command, agent, compare, java, samples, table

SHORT_RHINO = [
    *RHINO.args[:-1],
    "-e",
    (WORKLOADS / "words.js").read_text().replace("400000", "20000"),
]


def big_heap(millions: int) -> Command:
    return ["-cp", CLASSES, "BigHeap", str(250_000 * millions)]


def race(title: str, mode: str, args: Command, *more_options: str) -> None:
    """On JDK 8, where -agentlib:hprof is the original."""
    commands = {
        "the original": java(f"-agentlib:hprof={mode}", *args, version=8),
        **{
            f"hprof{more.replace(',', ', ')}": java(agent("hprof", mode + more), *args, version=8)
            for more in ("", *more_options)
        },
        "no agent": java(*args, version=8),
    }
    found = samples(commands, rounds=3)
    rows = []
    for name, runs in found.items():
        slowdown = median(a.seconds / b.seconds for a, b in zip(runs, found["no agent"]))
        gain = median(b.seconds / a.seconds for a, b in zip(runs, found["the original"]))
        time = median(run.seconds for run in runs)
        rows.append([name, f"{time:.2f} s", f"{slowdown:.1f}×", f"{gain:.1f}×"])
    table(f"`{mode}`, {title}", ["Time", "Slowdown", "Faster than the original"], rows[:-1])


def times() -> None:
    race("short Rhino", "cpu=times", SHORT_RHINO)


def sites() -> None:
    race("short Rhino", "heap=sites", SHORT_RHINO)


def long_sites() -> None:
    race("Rhino", "heap=sites", RHINO.args)


def dump() -> None:
    race("a million objects", "heap=dump,format=b", big_heap(1), ",track=n")


def sampling() -> None:
    commands = {
        "no agent": java(*RHINO.args, version=8),
        "hprof": java(agent("hprof", "cpu=samples"), *RHINO.args, version=8),
        "the original": java("-agentlib:hprof=cpu=samples", *RHINO.args, version=8),
    }
    compare("`cpu=samples`, Rhino, JDK 8", commands, rounds=15)


def sampling_on_25() -> None:
    for name, workload in REAL.items():
        commands = {
            "no agent": java(*workload.args),
            "hprof": java(agent("hprof", "cpu=samples"), *workload.args),
        }
        compare(f"`cpu=samples`, {name}", commands, rounds=15)


def growth(version: int = 8) -> None:
    """With a heap of fixed size, all of it resident, the difference in memory is native."""
    heap = ["-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch"]
    rows = []
    for millions in 1, 3, 10:
        args = [*heap, *big_heap(millions)]
        commands = {"": java(*args, version=version)}
        for track in "track=n", "track=y":
            dumping = agent("hprof", f"heap=dump,format=b,{track}")
            commands[track] = java(dumping, *args, version=version)
        plain, *dumped = samples(commands, rounds=1).values()
        row = [f"{millions},000,000"]
        for runs in dumped:
            seconds = median(a.seconds - b.seconds for a, b in zip(runs, plain))
            megabytes = median(a.megabytes - b.megabytes for a, b in zip(runs, plain))
            row += [f"{seconds:.1f} s", f"{megabytes * 2**20 / (millions * 10**6):.0f}"]
        rows.append(row)
    heads = ["Added time, `track=n`", "Bytes an object", "Added time, tracked", "Bytes an object"]
    table(f"Objects, JDK {version}", heads, rows)


def growth_on_25() -> None:
    growth(25)


PARTS = [times, sites, long_sites, dump, sampling, sampling_on_25, growth, growth_on_25]
